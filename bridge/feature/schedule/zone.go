package schedule

import (
	"math"
	"time"

	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/tools"
)

const (
	askedScope = "zone-asked" // the people who have been asked for their zone
	zoneNews   = "zone"       // marks the news that they have
)

// setZone returns what gives a person a time zone. Two kinds of their alarms move to
// fit it: those that were set without a zone, in any chat, and those that repeat in this chat.
func (s *scheduler) setZone(chat, user string, zone *time.Location) (record.Writes, error) {
	c := record.Set(record.Value{Scope: record.ZoneScope, Key: user, Value: zone.String()})
	alarms, err := s.Store.NextAlarms(record.PlatformOf(user), math.MaxInt32)
	for _, a := range alarms {
		if record.UserKey(a.At, a.By) != user || a.Zone != "" && a.Chat != chat {
			continue
		}
		if due, moves := dueIn(zone, a); moves {
			a.Zone, a.Due = zone.String(), due
			a.Floating, a.Written, a.Armed = false, time.Time{}, time.Now()
			c.Rearmed = append(c.Rearmed, a)
		}
	}
	return c, err
}

// dueIn returns when an alarm is next due by another zone's clocks, unless it is tied to a moment.
func dueIn(zone *time.Location, a record.Alarm) (due time.Time, moves bool) {
	now := time.Now()
	if !a.Floating {
		due, err := nextDue(a.Cron, now, zone)
		return due, err == nil
	}
	// The words are read again, because "tomorrow" may be another day there than on the server.
	if when, err := parseWhen(a.Words, a.Written.In(zone)); err == nil && when.Due.After(now) {
		return when.Due, true
	}
	// That time has passed where they are, so the alarm rings when their clocks next show it.
	wall := wallTime(a.Due.In(tools.Location(a.Zone)))
	for !onClocks(wall, zone).After(now) {
		wall = wall.AddDate(0, 0, 1)
	}
	return onClocks(wall, zone), true
}

// zoneAsked tells the model of askZone's question, as people may answer it in words.
const zoneAsked = "The user was asked for their time zone. Only they can set it, by sending /tz CITY."

// askZone returns the question for a person's zone, and the values that note it as asked.
// If they have been asked before, it returns neither.
func (s *scheduler) askZone(user string) (question string, values []record.Value) {
	if asked, err := s.Store.Value(askedScope, user); asked != "" || err != nil {
		return "", nil
	}
	return "That is by my server's clock, where it is now " + time.Now().Format("15:04") +
			". What is your time zone? Send it like /tz Berlin, and I will move this to fit.",
		[]record.Value{{Scope: askedScope, Key: user, Value: "yes"}}
}
