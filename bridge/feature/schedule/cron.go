package schedule

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// nextDue is the first moment after now that a cron line names.
func nextDue(line string, now time.Time, zone *time.Location) (time.Time, error) {
	fields := strings.Fields(line)
	if len(fields) != 5 || strings.Contains(line, "TZ=") {
		return time.Time{}, errors.New("cron takes five fields: minute, hour, day, month, weekday")
	}
	fields[4] = withoutSeven(fields[4])
	schedule, err := cron.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		return time.Time{}, fmt.Errorf("bad cron line: %w", err)
	}
	for wall := schedule.Next(wallTime(now.In(zone))); !wall.IsZero(); wall = schedule.Next(wall) {
		if due := onClocks(wall, zone); due.After(now) {
			return due, nil
		}
	}
	return time.Time{}, errors.New("that cron line never comes due")
}

// withoutSeven rewrites the weekdays that call Sunday 7, which most crons accept and our library does not.
func withoutSeven(weekdays string) string {
	parts := strings.Split(weekdays, ",")
	for i, part := range parts {
		span, every, stepped := strings.Cut(part, "/")
		from, isRange := strings.CutSuffix(span, "-7")
		first, err := strconv.Atoi(from)
		step, _ := strconv.Atoi(every)
		if err != nil || first < 0 || first > 7 || !isRange && first != 7 || stepped && (step < 1 || step > 7) {
			continue
		}
		var days []string
		for day := first; day <= 7; day += max(step, 1) {
			days = append(days, strconv.Itoa(day%7))
		}
		parts[i] = strings.Join(days, ",")
	}
	return strings.Join(parts, ",")
}
