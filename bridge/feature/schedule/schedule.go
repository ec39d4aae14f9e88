// Package schedule keeps what happens later: reminders, tasks and triggers.
// It reads times, gives the agent its tools for these, and moves what is due
// into the chats' inboxes. Waiting costs a row, and no goroutine.
package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/time/rate"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/internal/pool"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/tools"
)

const (
	maxAlarms = 50   // of one chat
	maxText   = 1000 // characters
)

// A scheduler serves the alarms of all chats.
type scheduler struct {
	*hub.Core
	changed pool.Signal
	now     func() time.Time // what the clock goes by

	mu    sync.Mutex
	calls map[string]*rate.Limiter // by trigger
}

func newScheduler(core *hub.Core) *scheduler {
	return &scheduler{Core: core, changed: pool.NewSignal(), now: time.Now, calls: map[string]*rate.Limiter{}}
}

// inChat returns a chat's reminders, tasks and triggers, soonest first.
func (s *scheduler) inChat(chat string) ([]record.Alarm, error) {
	alarms, err := s.Store.Alarms(chat)
	return slices.DeleteFunc(alarms, func(a record.Alarm) bool { return a.Expiry }), err
}

// draft checks an alarm's text, and that its chat has room for it. The caller gives it its time, and stores it.
func (s *scheduler) draft(chat record.Chat, by bridge.User, text, zone string) (record.Alarm, error) {
	existing, err := s.inChat(chat.Key)
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		err = errors.New("it needs a text, after the time")
	case utf8.RuneCountInString(text) > maxText:
		err = fmt.Errorf("its text is over %d characters; shorten it", maxText)
	case len(existing) >= maxAlarms:
		err = fmt.Errorf("this chat has its %d reminders; cancel some with /reminders", maxAlarms)
	}
	a := record.Alarm{ID: record.NewID(), Chat: chat.Key, At: chat.At, By: by,
		Text: text, Zone: zone, Armed: time.Now()}
	return a, err
}

// cancellation returns what drops an alarm. It also tells the alarm's chat, which may have a run of it to end.
func cancellation(a record.Alarm) record.Writes {
	notice := record.Internal(record.AlarmCancelled, a.Chat, a.At, a.ID)
	notice.Cancelled = a.ID
	return record.Writes{Disarmed: []string{a.ID}, Arrivals: []record.Arrival{notice},
		Values: []record.Value{{Scope: turnScope + a.Chat, Key: a.ID}}}
}

func repeats(a record.Alarm) bool { return a.Cron != "" || a.Trigger != "" }

// WasCancelled reports whether a repeating alarm or a trigger has been dropped since it fell due.
// Any other leaves the store when it falls due, and cannot be cancelled after that.
func (s *scheduler) WasCancelled(a record.Alarm) bool {
	if !repeats(a) {
		return false
	}
	alarms, err := s.Store.Alarms(a.Chat)
	return err == nil && !slices.ContainsFunc(alarms, func(stored record.Alarm) bool { return stored.ID == a.ID })
}

// timing words when an alarm is due, as plain text.
func timing(a record.Alarm, zone string) string {
	if a.Trigger != "" {
		return "Whenever its address is called"
	}
	text := withZone(a.Due, tools.Location(zone))
	if a.Cron != "" {
		text += ". " + describeCron(a.Cron)
	}
	return text
}

func withZone(t time.Time, zone *time.Location) string {
	return human.Time(t, zone) + t.In(zone).Format(" MST")
}
