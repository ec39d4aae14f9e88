package schedule

import (
	"maps"
	"slices"
	"time"

	"github.com/sayso/sayso/bridge/record"
)

const (
	rungScope = "rung:" // followed by a chat's key
	maxRung   = 20      // reminders of one chat that can still be snoozed
)

// NoteRung returns the values that keep a reminder for its Snooze buttons, under a new key.
func (s *Scheduler) NoteRung(a record.Alarm) (key string, values []record.Value) {
	key, a.Due = record.NewID(), time.Now()
	values = []record.Value{record.JSONValue(rungScope+a.Chat, key, a)}
	rung, _ := record.JSONValues[record.Alarm](s.cfg.Store, rungScope+a.Chat) // old ones can be dropped next time
	newestFirst := slices.SortedFunc(maps.Keys(rung), func(a, b string) int { return rung[b].Due.Compare(rung[a].Due) })
	for _, old := range newestFirst[min(len(rung), maxRung-1):] {
		values = append(values, record.Value{Scope: rungScope + a.Chat, Key: old})
	}
	return key, values
}

// TakeRung returns what NoteRung kept, and the change that forgets it. The alarm has no ID if it is gone.
func (s *Scheduler) TakeRung(chat, key string) (record.Alarm, record.Change, error) {
	rung, err := record.JSONValues[record.Alarm](s.cfg.Store, rungScope+chat)
	return rung[key], record.Change{Values: []record.Value{{Scope: rungScope + chat, Key: key}}}, err
}
