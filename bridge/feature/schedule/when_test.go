package schedule

import (
	"errors"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

const stamp = "2006-01-02 15:04 MST"

func zoneNamed(t testing.TB, name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func TestParseWhen(t *testing.T) {
	friday := time.Date(2027, 3, 12, 12, 0, 0, 0, zoneNamed(t, "America/New_York"))
	for text, want := range map[string]string{
		"1h30m tea":                  "2027-03-12 13:30 EST tea",
		"1h 30m tea":                 "2027-03-12 13:30 EST tea",
		"me in 10 minutes to Go Out": "2027-03-12 12:10 EST Go Out",
		"1.5h 3 eggs":                "2027-03-12 13:30 EST 3 eggs",
		"2d tea":                     "2027-03-14 13:00 EDT tea", // 48 hours
		"18:00 two\nlines":           "2027-03-12 18:00 EST two\nlines",
		"12:00 tea":                  "2027-03-13 12:00 EST tea",
		"at 6 PM tea":                "2027-03-12 18:00 EST tea",
		"tomorrow tea":               "2027-03-13 09:00 EST tea",
		"Tomorrow at 7:15am, tea":    "2027-03-13 07:15 EST tea",
		"20:00 tomorrow tea":         "2027-03-13 20:00 EST tea",
		"fri 20:00 tea":              "2027-03-12 20:00 EST tea",
		"on Friday 9:00 tea":         "2027-03-19 09:00 EDT tea",
		"sun 2:30 skipped":           "2027-03-14 03:30 EDT skipped",
		"2027-11-07 1:30 repeated":   "2027-11-07 01:30 EDT repeated",
		"1 jan tea":                  "2028-01-01 09:00 EST tea",
		"March 20, 2029 8pm tea":     "2029-03-20 20:00 EDT tea",
		"29 Feb tea":                 "2028-02-29 09:00 EST tea",

		"":                    "unclear",
		"soon":                "unclear",
		"-1h tea":             "unclear",
		"25:00 tea":           "unclear",
		"tomorrow 25:00 tea":  "unclear",
		"tomorrow at 7 tea":   "unclear",
		"tomorrow 18.30 tea":  "unclear",
		"2027-02-30 9:00 tea": "unclear",
		"0s tea":              "has passed",
		"today 9:00 tea":      "has passed",
		"2020-01-01 tea":      "has passed",
		"99999999999999w tea": "ten years",
	} {
		when, err := parseWhen(text, friday)
		got := when.Due.Format(stamp) + " " + when.Rest
		if err != nil {
			got = err.Error()
		}
		if got != want && (err == nil || !strings.Contains(got, want)) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestReadReminderIsSureOrSaysSo(t *testing.T) {
	friday := time.Date(2027, 3, 12, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"10m tea": "Fri 12 12:10", "18:00 call Sam about rent": "Fri 12 18:00",
		"tomorrow 9:00 take B12": "Sat 13 09:00", "me in 2 hours to stretch": "Fri 12 14:00",
		"fri 8pm film": "Fri 12 20:00", "12 April 7:30 dentist": "Mon 12 07:30",
		"5:30 pm pick up Tom": "Fri 12 17:30", "5:30am airport": "Sat 13 05:30", "05:30 airport": "Sat 13 05:30",
		"1 hour 30 min roast": "Fri 12 13:30", "9:00 Frida calls": "Sat 13 09:00",
		"thurs 9:00 bins": "Thu 18 09:00", "18:00 Mama anrufen": "Fri 12 18:00", "1.5h tea 🍵": "Fri 12 13:30",
		"in 18h tea": "Sat 13 06:00", "8h tea": "Fri 12 20:00", "24h tea": "Sat 13 12:00",
		"1 hour tea": "Fri 12 13:00", "in 10 minute tea": "Fri 12 12:10", "12:30 lunch": "Fri 12 12:30",
		"9:00 MOT for the car": "Sat 13 09:00", "10m look at the oven": "Fri 12 12:10",
	} {
		if when, err := readReminder(text, friday); err != nil || when.Due.Format("Mon 2 15:04") != want {
			t.Errorf("%q: got %s (%v), want %s", text, when.Due, err, want)
		}
	}
	for _, text := range []string{
		"tomorrow rent", "tomorrow evening bins", "tomorrow call mum at 5pm", "monday", "next week taxes",
		"at 7 tea", "noon lunch", "9:00 every day pills", "8:00 daily pills", "9:00 call Sam tomorrow",
		"7:00 tonight film", "9:00 on weekdays standup", "9:00 sun cream", "1h and a half tea",
		"2d at 9:00 rent", "10m before the 3pm call", "15:00 EST call", "9:00 Berlin time call",
		"fri 9:00 next week review", "9:00 12/04 dentist", "7:00 p.m. call", "7:00 P.M call",
		"5:30 pick up the kids", "tomorrow 3:00 dentist", "tomorrow 3:00, pay", "in 1:30 oven", "in 10:30 oven",
		"30m 5 min plank", "9:00 tomorow bread", "9:00 tomoz bread", "8:00 tonite film", "10:00 PT standup",
		"9:00 on the first rent", "8:00 pills, twice", "8:00 everynight pills", "9:00 London call",
		"1800 hrs parade", "9:00 weds bins", "9:00 to 10:00 gym", "18:00 jeden Tag Tee", "9:00 morgen Zahnarzt",
		"in einer halben Stunde Tee", "18.30h Tee", "8:00 wochentags Brot", "7:00 morgenabend Kino",
		"9:00 mañana pan", "8:00 de la noche cine", "18h30 dentiste", "9:00 demain pain", "8:00 di sera cena",
		"9:00 amanha pao", "8:00 elke dag pil", "9:00 huomenna leipa", "9:00 maanantaina sali",
		"9:00 yarin ekmek", "9:00 w poniedzialek", "9:00 завтра хлеб", "9:00 明天", "9:00 غدا خبز", "18h dentiste",
		"10 minute walk", "2 hour meeting with Sam", "9:00 ET standup", "9:00 SAST call", "18:00 MESZ Anruf",
		"9:00 M-F standup", "7:00 Mo-Fr Brot", "7:00 MWF gym", "9:00 rent on the fifth",
		"9:00 rent on the twentieth", "30 min run at lunch", "20m nap during the break",
	} {
		if when, err := readReminder(text, friday); !errors.Is(err, errUnclear) {
			t.Errorf("%q: got %s, %v", text, when.Due, err)
		}
	}
}

func TestDescribeCron(t *testing.T) {
	for line, want := range map[string]string{
		"0 9 1-7 * 1":       "Repeats at 09:00, on Mon, and also on day 1-7 of the month",
		"0 9 ? * 7":         "Repeats at 09:00, on Sun",
		"*/5 * * * *":       "Repeats every 5 minutes",
		"*/7 * * * *":       "Repeats every hour, at minute */7 (* is every)",
		"30 * * 6 *":        "Repeats every hour, at minute 30, in Jun",
		"0 8,20 * * *":      "Repeats at 08:00 and 20:00",
		"0,30 7 * * 1,3,5":  "Repeats at 07:00 and 07:30, on Mon, Wed, Fri",
		"0 */2 * * *":       "Repeats every 2 hours, at minute 0",
		"0 */5 * * *":       "Repeats at minute 0 of hour */5 (* is every)",
		"*/15 9-17 * * 1-5": "Repeats every 15 minutes, from 09:00 to 17:59, on Mon-Fri",
		"0 9 1 1,10-12 *":   "Repeats at 09:00, on day 1 of the month, in Jan, Oct-Dec",
	} {
		if got := describeCron(line); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestFindZone(t *testing.T) {
	for typed, want := range map[string]string{
		"berlin": "Europe/Berlin", "america/new york": "America/New_York", "utc": "UTC",
		"São Paulo": "America/Sao_Paulo", "Zürich": "Europe/Zurich", "EST": "America/New_York",
		"pst": "America/Los_Angeles", "Pacific": "America/Los_Angeles", "CEST": "CET",
		"Beijing": "Asia/Shanghai", "New Delhi": "Asia/Kolkata", "Washington": "America/New_York", "Mars": "",
		"Local": "", "UTC+2": "", "../etc/passwd": "",
	} {
		got := ""
		if zone := findZone(typed); zone != nil {
			got = zone.String()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
	for typed, name := range zoneAliases() {
		if zone := findZone(typed); zone == nil || zone.String() != name {
			t.Errorf("%q: got %v, want %s", typed, zone, name)
		}
	}
}

func TestNextDue(t *testing.T) {
	for _, c := range []struct {
		line, zone, from string
		want             []string
	}{
		{"0 9 * * *", "America/New_York", "2027-03-12 12:00",
			[]string{"2027-03-13 09:00 EST", "2027-03-14 09:00 EDT"}},
		{"30 2 * * *", "America/New_York", "2027-03-13 12:00",
			[]string{"2027-03-14 03:30 EDT", "2027-03-15 02:30 EDT"}},
		{"30 1 * * *", "America/New_York", "2027-11-06 12:00",
			[]string{"2027-11-07 01:30 EDT", "2027-11-08 01:30 EST"}},
		{"0 * * * *", "Europe/Berlin", "2027-03-28 00:30",
			[]string{"2027-03-28 01:00 CET", "2027-03-28 03:00 CEST", "2027-03-28 04:00 CEST"}},
		{"0 * * * *", "Europe/Berlin", "2027-10-31 01:30", []string{"2027-10-31 02:00 CEST", "2027-10-31 03:00 CET"}},
		{"0 8 * * 1-5", "Asia/Kolkata", "2027-03-12 08:00", []string{"2027-03-15 08:00 IST"}},
		{"0 9 * * 7", "UTC", "2027-03-12 08:00", []string{"2027-03-14 09:00 UTC", "2027-03-21 09:00 UTC"}},
		{"0 9 * * 6-7", "UTC", "2027-03-12 08:00",
			[]string{"2027-03-13 09:00 UTC", "2027-03-14 09:00 UTC", "2027-03-20 09:00 UTC"}},
		{"0 9 * * 1,3-7/4", "UTC", "2027-03-12 08:00",
			[]string{"2027-03-14 09:00 UTC", "2027-03-15 09:00 UTC", "2027-03-17 09:00 UTC"}},
		{"0 0 29 2 *", "UTC", "2027-03-12 08:00", []string{"2028-02-29 00:00 UTC", "2032-02-29 00:00 UTC"}},
	} {
		zone := zoneNamed(t, c.zone)
		now, err := time.ParseInLocation("2006-01-02 15:04", c.from, zone)
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range c.want {
			if now, err = nextDue(c.line, now, zone); err != nil || now.Format(stamp) != want {
				t.Errorf("%q in %s: got %s (%v), want %s", c.line, c.zone, now.Format(stamp), err, want)
			}
		}
	}
	for _, line := range []string{
		"", "@daily", "* * * *", "61 * * * *", "0 0 30 2 *", "TZ=UTC * * * *", "0 0 * * * *", ", * * * *",
	} {
		if due, err := nextDue(line, time.Now(), time.UTC); err == nil {
			t.Errorf("%q is due at %s", line, due)
		}
	}
}

func FuzzWhen(f *testing.F) {
	for _, text := range []string{
		"1h30m tea", "me in 2 days to go", "sun 2:30 x", "29 Feb at 6 pm", "30 2 * * *", "*/7 1-3 * * sun",
	} {
		f.Add(text, uint32(1_805_000_000))
	}
	zones := []*time.Location{zoneNamed(f, "America/New_York"), zoneNamed(f, "Australia/Lord_Howe"),
		zoneNamed(f, "Pacific/Apia")}
	f.Fuzz(func(t *testing.T, text string, seconds uint32) {
		zone := zones[seconds%3]
		now := time.Unix(int64(seconds), 0).In(zone)
		when, err := parseWhen(text, now)
		due, rest := when.Due, when.Rest
		if err == nil && (!due.After(now) || due.Sub(now) > furthestDue ||
			!strings.HasSuffix(strings.TrimSpace(text), rest)) {
			t.Errorf("parseWhen at %s: %s, with %q left", now, due, rest)
		}
		if sure, err := readReminder(text, now); err == nil && sure != when {
			t.Errorf("readReminder at %s: %v, and parseWhen %v", now, sure, when)
		}
		if due, err = nextDue(text, now, zone); err == nil && (!due.After(now) || describeCron(text) == "") {
			t.Errorf("nextDue at %s: %s", now, due)
		}
	})
}
