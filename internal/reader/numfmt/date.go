package numfmt

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	// pastLastDay is the number of 1 January 10000.
	pastLastDay = 2958466
	// Excel takes 1900 for a leap year, so its days before 1 March are off by one.
	firstOfMarch1900 = 61
	secondsInDay     = 24 * 60 * 60
)

// A moment is a date, a time of day or a length of time, with the tokens that show it.
type moment struct {
	tokens  []token
	time    time.Time
	day     int    // of the month
	seconds int64  // since day zero
	decimal string // the digits after the seconds' point
}

func newMoment(days float64, tokens []token, from1904 bool) moment {
	places := min(countDigits(tokens), 3) // Excel keeps milliseconds.
	perSecond := int64(math.Pow10(places))
	ticks := int64(math.Round(days * secondsInDay * float64(perSecond)))
	m := moment{tokens: tokens, seconds: ticks / perSecond, decimal: fmt.Sprintf("%0*d", places, ticks%perSecond)}
	dayZero := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		dayZero = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if m.seconds < firstOfMarch1900*secondsInDay {
		dayZero = dayZero.AddDate(0, 0, 1)
	}
	m.time = time.Unix(dayZero.Unix()+m.seconds, 0).UTC()
	if m.day = m.time.Day(); m.time.Year() < 1900 {
		// Zero stands for a missing date. Excel shows it as 0 January 1900, which nobody takes for a real one.
		m.time, m.day = m.time.AddDate(0, 0, 1), 0
	}
	return m
}

func (m moment) show() string {
	var out strings.Builder
	decimal := m.decimal
	for i, t := range m.tokens {
		text := t.text
		switch t.kind {
		case kindDate:
			text = m.field(i)
		case kindElapsed:
			unit := map[byte]int64{'h': 3600, 'm': 60, 's': 1}[text[0]]
			text = fmt.Sprintf("%0*d", len(text), m.seconds/unit)
		case kindHalfDay:
			am, pm, _ := strings.Cut(text, "/")
			text = []string{am, pm}[m.time.Hour()/12]
		case kindDigit:
			text, decimal = cutRune(decimal)
		default:
		}
		out.WriteString(text)
	}
	return out.String()
}

// field shows the run of letters at index i.
func (m moment) field(i int) string {
	letter, count := m.tokens[i].text[0], len(m.tokens[i].text)
	number := func(n int) string { return fmt.Sprintf("%0*d", min(count, 2), n) }
	name := func(full string) string {
		if count == 3 {
			return full[:3]
		}
		return full
	}
	switch {
	case letter == 'g': // the name of an era, which a Gregorian year does without
		return ""
	case letter == 'y' && count <= 2:
		return m.time.Format("06")
	case letter == 'y', letter == 'e', letter == 'b':
		return m.time.Format("2006")
	case letter == 'm' && count <= 2 && m.meansMinutes(i):
		return number(m.time.Minute())
	case letter == 'm' && count <= 2:
		return number(int(m.time.Month()))
	case letter == 'm' && count == 5:
		return m.time.Month().String()[:1]
	case letter == 'm':
		return name(m.time.Month().String())
	case letter == 'd' && count <= 2:
		return number(m.day)
	case letter == 'd', letter == 'a':
		return name(m.time.Weekday().String())
	case letter == 'h' && section{tokens: m.tokens}.has(kindHalfDay):
		return number((m.time.Hour()+11)%12 + 1)
	case letter == 'h':
		return number(m.time.Hour())
	}
	return number(m.time.Second())
}

// meansMinutes reports whether the m at index i follows hours or comes before seconds.
func (m moment) meansMinutes(i int) bool {
	nearest := func(tokens []token) byte {
		for _, t := range tokens {
			if t.kind == kindDate || t.kind == kindElapsed {
				return t.text[0]
			}
		}
		return 0
	}
	before := slices.Clone(m.tokens[:i])
	slices.Reverse(before)
	return nearest(before) == 'h' || nearest(m.tokens[i+1:]) == 's'
}
