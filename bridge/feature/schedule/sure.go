package schedule

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

// timeWords may move a reminder or repeat it, in English and in other languages that are written in ASCII letters.
const timeWords = `
every each daily weekly monthly yearly annually hourly nightly fortnightly biweekly everyday repeat repeating
repeatedly recurring again until till always weekday weekdays weekend weekends workdays today tonight tomorrow tmr
tmrw yesterday morning mornings afternoon afternoons evening evenings night nights noon midday midnight am pm clock
oclock time utc gmt est edt cst cdt mst mdt pst pdt cet cest bst ist aest eastern pacific next later before after
ago earlier from half quarter one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty
second seconds minute minutes hour hours day days week weeks month months year years monday tuesday wednesday
thursday friday saturday sunday mondays tuesdays wednesdays thursdays fridays saturdays sundays mon tue tues wed thu
thur thurs fri sat sun january february march april may june july august september october november december jan feb
mar apr jun jul aug sep sept oct nov dec christmas easter
jeden jede jedes alle taeglich immer heute morgen uebermorgen morgens abend
abends nachts mittags nachmittags uhr woche monat werktags
montag dienstag mittwoch donnerstag freitag samstag sonntag montags
dienstags mittwochs donnerstags freitags samstags sonntags
chaque tous toutes quotidien aujourd demain matin soir semaine mois
lundi mardi mercredi jeudi vendredi samedi dimanche
cada todos todas diario diariamente hoy manana tarde noche semana mes
lunes martes miercoles jueves viernes sabado domingo
todo toda hoje amanha manha noite segunda terca quarta quinta sexta
ogni tutti tutte oggi domani dopodomani mattina sera stasera settimana mese
lunedi martedi mercoledi giovedi venerdi sabato domenica
elke iedere dagelijks vandaag vanavond overmorgen maandag dinsdag woensdag donderdag vrijdag zaterdag zondag
varje hver idag imorgon imorgen morgon dagligen codziennie co jutro
dzisiaj rano wieczorem setiap besok malam pagi
first third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth
sixteenth seventeenth eighteenth nineteenth twentieth thirtieth tonite nite arvo eve weds wkday wkdays workday
schooldays fortnight quarterly monthend often regularly constantly forever twice thrice mwf tth during within
between past ahead prior early late dawn dusk sunrise sunset bedtime lunchtime dinnertime eod eow hr hrs min
mins sec secs forty fifty sixty ninety plus minus couple except unless et pt ct mt mez mesz hst akst sast wib
pht pkt jst kst hkt sgt nzt nzst nzdt aedt acst awst msk eet eest brt zulu central mountain local timezone
zone uk london paris berlin york nyc tokyo sydney
jeder taglich ubermorgen frueh fruh vormittags stuendlich woechentlich monatlich stunde stunden minuten tage
tagen halb viertel naechste naechsten jours jour heure heures demie prochain prochaine midi minuit dias dia
horas hora media meia proximo proxima pasado madrugada giorno giorni mezza pomeriggio prossimo prossima ochtend
avond middag uur volgende dag dage dagar morn kveld ikvall aften mandag tirsdag onsdag torsdag fredag lordag
sondag tisdag joka huomenna illalla yarin hergun sabah aksam zitra zajtra sutra maine diseara zilnic holnap
minden naponta pojutrze lusa esok kesho kila bukas kal roz zavtra`

// timeStems start words of that kind, with their endings and the usual slips of the finger.
const timeStems = `
tomor tomoz tommor tmrr tmro tonig everyd everye everym everyn everyw dail weekl monthl morg wochen
montag dienstag mittwoch donnerstag freitag samstag sonntag quotidi diari poniedzial wtor czwart piat
sobot niedziel maanantai tiistai keskiviik torstai perjantai lauantai sunnuntai`

// looseTimes matches the times that people also write when they mean something else.
var looseTimes = anyOf(
	`(^|\s)[1-5]:\d\d,?($|\s+[^ap\s]|\s+[ap][^m])`,            // 5:30, for the afternoon
	`(\d\.\d\d|\d{4})\s*h`,                                    // 18.30h or 1800 hrs, for a time of day
	`^(me\s+)?(1[3-9]|2[0-3])h,?$`,                            // 18h, likewise
	`^(me\s+)?([2-9]|\d\d+)\s+(second|minute|hour|day|week)$`, // the length of a "10 minute walk"
)

// timePhrases matches what bears on a time although none of its words does alone.
var timePhrases = anyOf(
	`\b(at|by|with|around)\s+(breakfast|lunch|dinner|supper)\b`,
	`\b(m|mo|di|tu|mi|sa)\s*[-/]\s*(f|fr|th|do|sa|so|su)\b`, // M-F, Mo-Fr
)

// anyOf joins the patterns into one that ignores case.
func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile("(?i)" + strings.Join(patterns, "|"))
}

// readReminder reads a time and then a reminder's text. Unless it has surely
// understood all that bears on the time, it returns errUnclear.
func readReminder(text string, now time.Time) (readTime, error) {
	when, err := parseWhen(text, now)
	if when.hourGuessed || looseTimes.MatchString(when.words) || mayBearOnTime(when.Rest) {
		return readTime{}, errUnclear
	}
	return when, err
}

// mayBearOnTime errs towards true, as the cost of that is only a model call.
func mayBearOnTime(text string) bool {
	known, stems := strings.Fields(timeWords), strings.Fields(timeStems)
	foreign := func(r rune) bool { return r > unicode.MaxASCII }
	text = strings.NewReplacer("a.m", " am ", "p.m", " pm ").Replace(strings.ToLower(text))
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	for word := range strings.FieldsFuncSeq(text, separates) {
		starts := func(stem string) bool { return strings.HasPrefix(word, stem) }
		unreadable := unicode.IsDigit(rune(word[0])) || strings.ContainsFunc(word, foreign)
		if unreadable || slices.Contains(known, word) || slices.ContainsFunc(stems, starts) {
			return true
		}
	}
	return timePhrases.MatchString(text)
}
