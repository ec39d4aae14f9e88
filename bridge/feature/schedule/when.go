package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/human"
)

const (
	furthestDue = 10 * 365 * 24 * time.Hour
	defaultHour = 9 // of a day given without a time
	whenForms   = "1h30m, 18:00, tomorrow 9:00, fri 20:00 or 2027-03-12 9:00"
)

// errUnclear means that a text does not surely start with a time.
var errUnclear = errors.New("the time is unclear; write it like " + whenForms)

// A readTime is a time that was read from the start of a text.
type readTime struct {
	Due  time.Time
	Rest string // of the text

	words string // that named the time
	// byClock says that a day or a time of day was named, so that the zone matters.
	byClock bool
	// hourGuessed says that only a day was named.
	hourGuessed bool
}

// set makes an alarm due at this time.
func (w readTime) set(a *record.Alarm) {
	a.Due, a.Words = w.Due, w.words
	if w.byClock && a.Zone == "" {
		a.Floating, a.Written = true, time.Now()
	}
}

// parseWhen reads a time from the start of text, by the clocks of now's zone.
func parseWhen(text string, now time.Time) (when readTime, err error) {
	text = strings.TrimSpace(text)
	in := words(text)
	in.skip("me")
	relative := in.skip("in")
	if span, ok := in.span(); ok {
		when.Due = now.Add(span)
	} else if relative { // "in 1:30" is no time of day
		return readTime{}, errUnclear
	} else if when, err = in.moment(now); err != nil {
		return readTime{}, err
	}
	when.words = strings.TrimSpace(strings.TrimSuffix(text, string(in)))
	in.skip("to")
	when.Rest = string(in)
	switch passed := !when.Due.After(now); {
	case passed && when.byClock && now.Location() == time.Local:
		return when, fmt.Errorf("%s has passed by the server's clock; /tz sets your own time zone",
			human.Time(when.Due, now.Location()))
	case passed:
		return when, fmt.Errorf("%s has passed", human.Time(when.Due, now.Location()))
	case when.Due.Sub(now) > furthestDue:
		return when, errors.New("that is over ten years away")
	}
	return when, nil
}

// words is the text that is left to read.
type words string

// peek returns the next n words in lower case, and what follows them.
func (w words) peek(n int) (string, words) {
	var taken []string
	rest := string(w)
	for range n {
		end := strings.IndexAny(rest+" ", " \t\r\n")
		taken, rest = append(taken, strings.TrimSuffix(rest[:end], ",")), strings.TrimSpace(rest[end:])
	}
	return strings.ToLower(strings.Join(taken, " ")), words(rest)
}

func (w *words) skip(word string) (found bool) {
	next, rest := w.peek(1)
	if next == word {
		*w = rest
	}
	return next == word
}

// span reads "1h30m", "2d", "1h 30m" or "10 minutes". Its units must fall, as "30m 5 min plank" is not for 35 minutes.
func (w *words) span() (total time.Duration, found bool) {
	below := furthestDue
	for {
		text, rest := w.peek(1)
		d, unit := parseSpan(text, below)
		if unit == 0 { // the amount and its unit may be two words
			text, rest = w.peek(2)
			d, unit = parseSpan(text, below)
		}
		if unit == 0 {
			return total, found
		}
		*w = rest
		total, below, found = total+d, unit, true
	}
}

// parseSpan returns the length of a span such as "1h30m", and its last unit. Each unit must be
// smaller than the one before it, and the first smaller than below. For any other text the unit is 0.
func parseSpan(text string, below time.Duration) (total, last time.Duration) {
	for text != "" {
		digits := strings.TrimLeft(text, "0123456789.")
		amount, err := strconv.ParseFloat(text[:len(text)-len(digits)], 64)
		letters := strings.TrimLeft(digits, " ")
		text = strings.TrimLeft(letters, "abcdefghijklmnopqrstuvwxyz")
		var unit time.Duration
		switch letters[:len(letters)-len(text)] {
		case "s", "sec", "secs", "second", "seconds":
			unit = time.Second
		case "m", "min", "mins", "minute", "minutes":
			unit = time.Minute
		case "h", "hr", "hrs", "hour", "hours":
			unit = time.Hour
		case "d", "day", "days":
			unit = 24 * time.Hour
		case "w", "week", "weeks":
			unit = 7 * 24 * time.Hour
		}
		if err != nil || unit == 0 || unit >= below {
			return 0, 0
		}
		// A huge amount must not overflow.
		total = time.Duration(min(float64(total)+amount*float64(unit), float64(2*furthestDue)))
		last, below = unit, unit
	}
	return total, last
}

// moment reads a day, a time of day, or both in either order.
func (w *words) moment(now time.Time) (readTime, error) {
	clock, timed := w.clock()
	if next, _ := w.peek(1); timed && slices.Contains([]string{"sun", "sat", "wed", "mon"}, next) {
		return readTime{}, errUnclear // "9:00 sun cream" is not for Sunday
	}
	day, again, dated := w.day(now)
	if !timed {
		clock, timed = w.clock()
	}
	after := *w
	after.skip("at")
	switch {
	case !timed && (!dated || after != "" && after[0] >= '0' && after[0] <= '9'): // "tomorrow at 7" is not for 9:00
		return readTime{}, errUnclear
	case !timed:
		clock = defaultHour * time.Hour
	}
	due := onClocks(day.Add(clock), now.Location())
	if !due.After(now) {
		due = onClocks(again.Add(clock), now.Location())
	}
	return readTime{Due: due, byClock: true, hourGuessed: !timed}, nil
}

// day returns the midnight, as a wall time, of the day that is named (else of
// today), and of the one that is meant if the time has passed on that one.
func (w *words) day(now time.Time) (day, again time.Time, ok bool) {
	today := wallTime(now).Truncate(24 * time.Hour)
	in := *w
	in.skip("on")
	word, rest := in.peek(1)
	if ahead, ok := map[string]int{"today": 0, "tomorrow": 1}[word]; ok {
		*w, day = rest, today.AddDate(0, 0, ahead)
		return day, day, true
	}
	for ahead := range 7 {
		day = today.AddDate(0, 0, ahead)
		if namesWeekday(word, day.Weekday()) {
			*w = rest
			return day, day.AddDate(0, 0, 7), true
		}
	}
	layouts := []string{
		"2006-1-2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006",
		"2 Jan", "2 January", "Jan 2", "January 2",
	}
	for _, layout := range layouts {
		text, rest := in.peek(len(strings.Fields(layout)))
		day, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		*w = rest
		if day.Year() != 0 {
			return day, day, true
		}
		return onDate(day, today.Year()), onDate(day, today.Year()+1), true
	}
	return today, today.AddDate(0, 0, 1), false
}

func namesWeekday(word string, day time.Weekday) bool {
	name := strings.ToLower(day.String())
	shortened := slices.Contains([]string{"tues", "thur", "thurs"}, word) && strings.HasPrefix(name, word)
	return word == name || word == name[:3] || shortened
}

// onDate returns day's date in the given year or, for 29 February, in the next year that has one.
func onDate(day time.Time, year int) time.Time {
	for day.AddDate(year, 0, 0).Day() != day.Day() {
		year++
	}
	return day.AddDate(year, 0, 0)
}

func (w *words) clock() (sinceMidnight time.Duration, ok bool) {
	in := *w
	in.skip("at")
	for _, layout := range []string{"3:04 pm", "3 pm", "3:04pm", "3pm", "15:04"} {
		text, rest := in.peek(len(strings.Fields(layout)))
		if t, err := time.Parse(layout, text); err == nil {
			*w = rest
			return time.Duration(t.Hour())*time.Hour + time.Duration(t.Minute())*time.Minute, true
		}
	}
	return 0, false
}

// wallTime is what t's clocks show, held in UTC, where every day has 24 hours.
func wallTime(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// onClocks is the moment when a zone's clocks show wall. A time that daylight
// saving skips comes as much later as the clocks jumped; one that it repeats, the first time.
func onClocks(wall time.Time, zone *time.Location) time.Time {
	by := func(day time.Duration) time.Time {
		_, offset := wall.Add(day).In(zone).Zone()
		return wall.Add(-time.Duration(offset) * time.Second).In(zone)
	}
	before, after := by(-24*time.Hour), by(24*time.Hour)
	if !wallTime(before).Equal(wall) && wallTime(after).Equal(wall) {
		return after
	}
	return before
}
