package schedule

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/tools"
)

const (
	// smallStep is how far the clock may be put back, or an alarm be late, without anything being amiss.
	smallStep = 2 * time.Minute
	// sameTurn is how far the clock may be put back without a turn at a set hour coming twice.
	sameTurn = 3 * time.Hour

	overdueScope = "overdue:" // followed by a platform's name
	maxOverdue   = 1000       // of one platform
)

// noteOverdue returns what keeps a reminder that rings late. If that is only because the clock has jumped
// ahead, it can then ring at its real time too. A task is not kept, since it must not run twice.
func noteOverdue(a record.Alarm, now time.Time) []record.Value {
	if a.Prompt || a.Expiry || now.Sub(a.Due) <= smallStep {
		return nil
	}
	return []record.Value{record.JSONValue(overdueScope+a.At.Platform, a.ID, a)}
}

// rewind mends what a clock that was ahead has done to a platform's alarms.
func (s *scheduler) rewind(name string, now time.Time) error {
	alarms, err := s.Store.NextAlarms(name, math.MaxInt32)
	if err != nil {
		return err
	}
	var change record.Writes
	for _, a := range alarms {
		if due := rewound(a, now); due.Before(a.Due) {
			a.Due, a.Armed = due, now
			change.Rearmed = append(change.Rearmed, a)
		}
	}
	overdue, err := record.JSONValues[record.Alarm](s.Store, overdueScope+name)
	if err != nil {
		return err
	}
	newestFirst := slices.SortedFunc(maps.Values(overdue), func(a, b record.Alarm) int { return b.Due.Compare(a.Due) })
	for i, a := range newestFirst {
		early := a.Due.After(now)
		// A restore can bring back a reminder that is noted here.
		if early && !slices.ContainsFunc(alarms, func(armed record.Alarm) bool { return armed.ID == a.ID }) {
			a.Due, a.Armed = rewound(a, now), now
			change.Alarms = append(change.Alarms, a)
		}
		if early || i >= maxOverdue {
			change.Values = append(change.Values, record.Value{Scope: overdueScope + name, Key: a.ID})
		}
	}
	if len(change.Rearmed)+len(change.Values) == 0 {
		return nil
	}
	return s.Store.Write(change)
}

// rewound returns when an alarm is due, given that the clock may have been ahead when that was worked out.
func rewound(a record.Alarm, now time.Time) time.Time {
	ahead, zone := a.Armed.Sub(now), tools.Location(a.Zone)
	if a.Cron != "" {
		from, tolerated := now, sameTurn
		if fields := strings.Fields(a.Cron); len(fields) > 1 && fields[1] == "*" {
			tolerated = smallStep
		}
		if a.Armed.IsZero() { // Formats 1 and 2 did not store it.
			from = now.Add(smallStep)
		} else if ahead <= tolerated {
			return a.Due
		}
		if due, err := nextDue(a.Cron, from, zone); err == nil {
			return due
		}
		return a.Due
	}
	if ahead <= smallStep || a.Trigger != "" {
		return a.Due
	}
	if a.Words == "" { // It is a card's time to expire, or a snooze.
		return now.Add(a.Due.Sub(a.Armed))
	}
	if when, err := parseWhen(a.Words, now.In(zone)); err == nil {
		return when.Due
	}
	return a.Due
}
