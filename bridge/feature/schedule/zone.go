package schedule

import (
	"fmt"
	"math"
	"time"

	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/tools"
)

// These start tags, which a person's key ends.
const (
	zoneTag      = "zone:"
	zoneAskedTag = "zone-asked:"
)

// ZoneOf returns the time zone that a person has set, or "".
func (s *Scheduler) ZoneOf(user string) (string, error) { return s.cfg.Store.Tagged(zoneTag + user) }

// ZoneTag returns the tags that store a person's zone.
func (*Scheduler) ZoneTag(user, zone string) map[string]string {
	return map[string]string{zoneTag + user: zone}
}

// SetZone returns the change that gives a person a time zone. Two kinds of their alarms move to
// fit it: those that were set without a zone, in any chat, and those that repeat in this chat.
func (s *Scheduler) SetZone(chat, user string, zone *time.Location) (record.Change, error) {
	c := record.Change{Tags: s.ZoneTag(user, zone.String())}
	alarms, err := s.cfg.Store.NextAlarms(record.PlatformOf(user), math.MaxInt32)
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

// ZoneAsked tells the model of AskZone's question, as people may answer it in words.
const ZoneAsked = "The user was asked for their time zone. Only they can set it, by sending /tz CITY."

// AskZone returns the question for a person's zone, and the tags that note it as asked.
// If they have been asked before, it returns neither.
func (s *Scheduler) AskZone(user string) (question string, tags map[string]string) {
	if asked, err := s.cfg.Store.Tagged(zoneAskedTag + user); asked != "" || err != nil {
		return "", nil
	}
	return fmt.Sprintf("That is by my server's clock, where it is now %s. What is your time zone? Send it like /tz Berlin, and I will move this to fit.",
		time.Now().Format("15:04")), map[string]string{zoneAskedTag + user: "yes"}
}
