package schedule

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/human"
)

const maxListedTimes = 6 // of one day

// describeCron spells a valid cron line out for someone who does not read them.
func describeCron(line string) string {
	fields := strings.Fields(line)
	for i, field := range fields {
		if field == "?" || field == "*/1" {
			fields[i] = "*"
		}
	}
	minute, hour, day, month, weekday := fields[0], fields[1], fields[2], fields[3], fields[4]
	text := "Repeats " + describeTimes(minute, hour)
	var days []string
	if weekday != "*" {
		days = append(days, "on "+withNames(weekday, func(n int) string { return time.Weekday(n % 7).String() }))
	}
	if day != "*" {
		days = append(days, "on day "+day+" of the month")
	}
	if len(days) > 0 {
		text += ", " + strings.Join(days, ", and also ") // cron runs when either field matches
	}
	if strings.Contains(month, "/") {
		text += ", in month " + month
	} else if month != "*" {
		text += ", in " + withNames(month, func(n int) string { return time.Month(n).String() })
	}
	if strings.Contains(text, "*") {
		text += " (* is every)"
	}
	return text
}

// withNames writes the numbers in a field's lists and ranges as short names. What has a step stays as it is.
func withNames(field string, name func(int) string) string {
	items := strings.Split(field, ",")
	for i, item := range items {
		if strings.Contains(item, "/") {
			continue
		}
		ends := strings.Split(item, "-")
		for j, end := range ends {
			if n, err := strconv.Atoi(end); err == nil {
				ends[j] = name(n)[:3]
			}
		}
		items[i] = strings.Join(ends, "-")
	}
	return strings.Join(items, ", ")
}

func describeTimes(minute, hour string) string {
	if times := timesOfDay(minute, hour); len(times) > 0 && len(times) <= maxListedTimes {
		return "at " + human.List(times, maxListedTimes)
	}
	often := "every hour, at minute " + minute
	if minute == "*" {
		often = "every minute"
	} else if step := evenStep(minute, 60); step > 0 {
		often = fmt.Sprintf("every %d minutes", step)
	}
	first, last, _ := strings.Cut(hour, "-")
	switch step := evenStep(hour, 24); {
	case hour == "*":
		return often
	case isNumber(first) && isNumber(last):
		return fmt.Sprintf("%s, from %02s:00 to %02s:59", often, first, last)
	case step > 0 && isNumber(minute):
		return fmt.Sprintf("every %d hours, at minute %s", step, minute)
	}
	return "at minute " + minute + " of hour " + hour
}

// timesOfDay lists the times that two fields name, if both are plain lists of numbers.
func timesOfDay(minutes, hours string) (times []string) {
	for hour := range strings.SplitSeq(hours, ",") {
		for minute := range strings.SplitSeq(minutes, ",") {
			if !isNumber(hour) || !isNumber(minute) {
				return nil
			}
			times = append(times, fmt.Sprintf("%02s:%02s", hour, minute))
		}
	}
	return times
}

// evenStep returns the n of a field "*/n" if that divides its cycle, and otherwise 0.
// Cron counts anew in each cycle, so "*/7" is not every 7 minutes.
func evenStep(field string, cycle int) int {
	text, stepped := strings.CutPrefix(field, "*/")
	if step, _ := strconv.Atoi(text); stepped && step > 0 && cycle%step == 0 {
		return step
	}
	return 0
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
