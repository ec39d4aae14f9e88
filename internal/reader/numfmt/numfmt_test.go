package numfmt

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

const (
	accounting = `_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`
	afternoon  = 46085 + 14.5/24 // 4 March 2026, 14:30
)

var examples = []struct {
	code  string
	value float64
	want  string
}{
	{"", 0.1 + 0.2, "0.3"},
	{"General", 4006381333931, "4006381333931"},
	{"General", math.Copysign(0, -1), "0"},
	{"General", -1.5e-20, "-1.5E-20"},
	{`General" kg"`, -2.5, "-2.5 kg"},
	{"@", 7, "7"},
	{"0", 2.5, "3"},
	{"0.00", 1.005, "1.01"},
	{"0.00", -0.004, "0.00"},
	{"#.0#", 0.5, ".5"},
	{".00", 12.5, "12.50"},
	{"00000", 501, "00501"},
	{"0,000", 5, "0,005"},
	{"#,##0.00", -1234567.891, "-1,234,567.89"},
	{"#,##0%", 1.37, "137%"},
	{`0.0,,"M"`, 1250000, "1.3M"},
	{"0.0,,,B", 2e9, "2.0B"},
	{"[$€-407] #,##0;[Red](0)", 1234, "€ 1,234"},
	{"[$€-407] #,##0;[Red](0)", -12, "(12)"},
	{accounting, -7, "$ (7.00)"},
	{accounting, 0, "$ -"},
	{";;;", 5, ""},
	{`"a;b"0\;`, 1, "a;b1;"},
	{"[<=9999999]###-####;(###) ###-####", 5551234, "555-1234"},
	{"[<=9999999]###-####;(###) ###-####", 2125551234, "(212) 555-1234"},
	{`[>=1000000]0,,"M";[>=1000]0,"K";0`, -5, "-5"},
	{`[=1]"one";[=2]"two"`, 3, "3"},
	{`[>=1000000]0.0,,"M";[>=1000]0.0,"K";0`, 5000, "5.0K"},
	{"+0.0;-0.0;0", 0, "0"},
	{"0.00E+00", 99960, "1.00E+05"},
	{"0.0E-0", 0.00012, "1.2E-4"},
	{"##0.0E+0", 12345, "12.3E+3"},
	{"# ?/?", 1.5, "1 1/2"},
	{"# ?/?", 1.99, "2"},
	{"# ??/??", math.Pi, "3 14/99"},
	{"?/8", 1.25, "10/8"},
	{`# ?/16\"`, -0.25, `-4/16"`},
	{BuiltIn(14), afternoon, "2026-03-04"},
	{"DD.MM.YY HH:MM", afternoon, "04.03.26 14:30"},
	{`[$-F800]dddd\,\ mmmm\ d`, afternoon, "Wednesday, March 4"},
	{"ddd mmm mmmmm h:mm AM/PM", afternoon, "Wed Mar M 2:30 PM"},
	{`[$-411]ggge"年"m"月"`, afternoon, "2026年3月"},
	{"h AM/PM", 0, "12 AM"},
	{"yyyy-mm-dd h:mm:ss", 46085.9999999, "2026-03-05 0:00:00"},
	{"mm:ss.00", 61.257 / secondsInDay, "01:01.26"},
	{"[h]:mm", 1.5, "36:00"},
	{"[mm]:ss", -0.0625, "-90:00"},
	{"yyyy-mm-dd", 0, "1900-01-00"},
	{"yyyy-mm-dd", 59, "1900-02-28"},
	{"yyyy-mm-dd", 61, "1900-03-01"},
	{"yyyy-mm-dd", -1, "-1"},
	{"yyyy-mm-dd", 20260304, "20260304"},
	{strings.Repeat("0", maxCode+1), 1, "1"},
}

func TestNumbers(t *testing.T) {
	for _, e := range examples {
		if got := strings.TrimSpace(Parse(e.code, false).Number(e.value)); got != e.want {
			t.Errorf("%v as %s is %q; want %q", e.value, e.code, got, e.want)
		}
	}
}

func TestText(t *testing.T) {
	for code, want := range map[string]string{
		"": "Ann", "0.00": "Ann", ";;;": "Ann", `"Dr "@`: "Dr Ann", `0;0;0;@"!"`: "Ann!",
	} {
		if got := Parse(code, false).Text("Ann"); got != want {
			t.Errorf("%s gives %q; want %q", code, got, want)
		}
	}
}

func TestMoneyReadsBackToTheCent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cents := rapid.Int64Range(-1e14, 1e14).Draw(t, "cents")
		shown := Parse("#,##0.00", false).Number(float64(cents) / 100)
		digits := strings.NewReplacer(",", "", ".", "").Replace(shown)
		if back, err := strconv.ParseInt(digits, 10, 64); back != cents || err != nil {
			t.Fatalf("%d cents are shown as %s", cents, shown)
		}
	})
}

func TestTimesReadBackToTheSecond(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		when := time.Unix(rapid.Int64Range(-2e9, 1e10).Draw(t, "unix time"), 0).UTC()
		from1904 := rapid.Bool().Draw(t, "from 1904")
		unixDay := map[bool]float64{false: 25569, true: 24107}[from1904]
		serial := unixDay + float64(when.Unix())/secondsInDay
		if got := Parse("yyyy-mm-dd hh:mm:ss", from1904).Number(serial); got != when.Format(time.DateTime) {
			t.Fatalf("%v is shown as %s", when, got)
		}
	})
}

func FuzzNumber(f *testing.F) {
	for _, e := range examples {
		f.Add(e.code, e.value)
	}
	f.Fuzz(func(t *testing.T, code string, value float64) {
		got := Parse(code, false).Number(value)
		if utf8.ValidString(code) && !utf8.ValidString(got) || len(got) > 100*maxCode {
			t.Errorf("%v as %q is %q", value, code, got)
		}
	})
}
