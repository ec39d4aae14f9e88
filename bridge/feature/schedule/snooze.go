package schedule

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/chat"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/human"
)

const (
	rungScope = "rung:" // followed by a chat's key
	maxRung   = 20      // reminders of one chat that can still be snoozed
)

// Ring returns what a chat says and stores when a reminder falls due.
func (s *scheduler) Ring(c *record.Chat, a record.Alarm) chat.Notice {
	key, values := s.noteRung(a)
	button := func(label, pause string) bridge.Button {
		return card.CommandButton(c.Key, label, "snooze", key+" "+pause)
	}
	return chat.Notice{
		Message: bridge.Message{Text: "⏰ " + card.Prose(a.Text+s.lateness(c, a)), Ring: true, Notify: a.By,
			Buttons: [][]bridge.Button{{
				button("Snooze 10 min", "10m"), button("Snooze 1 h", "1h"), button("Done", ""),
			}}},
		News: record.News{Text: "A reminder rang at " + human.Time(time.Now(), zoneOf(c, a)) + ": " + a.Text,
			Outside: a.Exposed},
		Values: values,
	}
}

// noteRung returns the values that keep a reminder for its Snooze buttons, under a new key.
func (s *scheduler) noteRung(a record.Alarm) (key string, values []record.Value) {
	key, a.Due = record.NewID(), time.Now()
	values = []record.Value{record.JSONValue(rungScope+a.Chat, key, a)}
	rung, _ := record.JSONValues[record.Alarm](s.Store, rungScope+a.Chat) // old ones can be dropped next time
	newestFirst := slices.SortedFunc(maps.Keys(rung), func(a, b string) int { return rung[b].Due.Compare(rung[a].Due) })
	for _, old := range newestFirst[min(len(rung), maxRung-1):] {
		values = append(values, record.Value{Scope: rungScope + a.Chat, Key: old})
	}
	return key, values
}

// takeRung returns what noteRung kept, and the change that forgets it. The alarm has no ID if it is gone.
func (s *scheduler) takeRung(chat, key string) (record.Alarm, record.Writes, error) {
	rung, err := record.JSONValues[record.Alarm](s.Store, rungScope+chat)
	return rung[key], record.Writes{Values: []record.Value{{Scope: rungScope + chat, Key: key}}}, err
}

func (s *scheduler) snooze(_ context.Context, c command.Call) (command.Reply, error) {
	key, pauseText, _ := strings.Cut(c.Arg, " ")
	rung, change, err := s.takeRung(c.Chat.Key, key)
	if err != nil || rung.ID == "" {
		return command.Reply{Note: "That reminder has been dealt with."}, err
	}
	r := command.Say("⏰ %s\n✅ Done", card.Prose(rung.Text))
	r.Writes, r.News.Text = change, "The user marked that reminder as done: "+rung.Text
	r.News.Outside = rung.Exposed
	if pause, _ := time.ParseDuration(pauseText); pause > 0 && pause <= time.Hour {
		again, err := s.draft(c.Chat, rung.By, rung.Text, rung.Zone)
		if err != nil {
			//nolint:nilerr // The reply explains it.
			return command.Reply{Note: "It was not snoozed: " + err.Error() + "."}, nil
		}
		again.Exposed = rung.Exposed
		again.Due = time.Now().Add(pause)
		until := human.Time(again.Due, c.Zone())
		r.Text = "⏰ " + card.Prose(rung.Text) + "\n💤 Snoozed until " + until
		r.News.Text = "The user snoozed that reminder until " + until + ": " + rung.Text
		r.Writes.Alarms = []record.Alarm{again}
	}
	return r, nil
}
