// Package schedule keeps what happens later: reminders, tasks and triggers.
// It reads times, gives the agent its tools for these, and moves what is due
// into the chats' inboxes. Waiting costs a row, and no goroutine.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/time/rate"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/pool"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools"
)

const (
	maxAlarms = 50   // of one chat
	maxText   = 1000 // characters
)

// A Store holds alarms, and the inboxes that they go to.
type Store interface {
	record.ValueStore
	Chat(key string) (record.Chat, error)
	Arrivals(chat string, after int64, limit int) ([]record.Arrival, error)
	NextAlarms(platform string, limit int) ([]record.Alarm, error)
	Alarms(chat string) ([]record.Alarm, error)
	Tagged(tag string) (string, error)
	Commit(record.Change) error
	// Retry repeats a call to the store until it works or ctx ends.
	Retry(ctx context.Context, call func() error) error
}

// Config is what a Scheduler works with.
type Config struct {
	Store     Store
	Platforms []string
	Secrets   secret.Set
	// RoleOf gives the role of a person, named as platform:id.
	RoleOf func(user string) record.Role
	// DescribeCheck says what a card must add about a check command. If it is nil, there are no checks.
	DescribeCheck func(env tools.Env, command string) (string, error)
	// HasProfile fails for a name that no agent profile has.
	HasProfile func(name string) error
	// TriggerURL is where others reach ServeHTTP. If it is "", there are no triggers.
	TriggerURL string
}

// A Scheduler serves the alarms of all chats.
type Scheduler struct {
	cfg     Config
	changed pool.Signal
	now     func() time.Time // what the clock goes by

	mu    sync.Mutex
	calls map[string]*rate.Limiter // by trigger
}

// New returns a Scheduler whose clock does not run yet.
func New(cfg Config) *Scheduler {
	return &Scheduler{cfg: cfg, changed: pool.NewSignal(), now: time.Now, calls: map[string]*rate.Limiter{}}
}

// List returns a chat's reminders, tasks and triggers, soonest first.
func (s *Scheduler) List(chat string) ([]record.Alarm, error) {
	alarms, err := s.cfg.Store.Alarms(chat)
	return slices.DeleteFunc(alarms, func(a record.Alarm) bool { return a.Expiry }), err
}

// Draft checks an alarm's text, and that its chat has room for it. The caller gives it its time, and stores it.
func (s *Scheduler) Draft(chat record.Chat, by bridge.User, text, zone string) (record.Alarm, error) {
	existing, err := s.List(chat.Key)
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		err = errors.New("it needs a text, after the time")
	case utf8.RuneCountInString(text) > maxText:
		err = fmt.Errorf("its text is over %d characters; shorten it", maxText)
	case len(existing) >= maxAlarms:
		err = fmt.Errorf("this chat has its %d reminders; cancel some with /reminders", maxAlarms)
	}
	return record.Alarm{ID: record.NewID(), Chat: chat.Key, At: chat.At, By: by, Text: text, Zone: zone, Armed: time.Now()}, err
}

// Cancel returns the change that drops an alarm. It also tells the alarm's chat, which may have a run of it to end.
func Cancel(a record.Alarm) record.Change {
	notice := record.Internal(a.Chat, a.At, "cancelled:"+a.ID)
	notice.Cancelled = a.ID
	c := record.Change{Disarmed: []string{a.ID}, Arrivals: []record.Arrival{notice}, Values: []record.Value{{Scope: turnScope + a.Chat, Key: a.ID}}}
	if a.Trigger != "" {
		c.Tags = map[string]string{triggerTag + a.TokenSum: ""}
	}
	return c
}

func repeats(a record.Alarm) bool { return a.Cron != "" || a.Trigger != "" }

// WasCancelled reports whether a repeating alarm or a trigger has been dropped since it fell due.
// Any other leaves the store when it falls due, and cannot be cancelled after that.
func (s *Scheduler) WasCancelled(a record.Alarm) bool {
	if !repeats(a) {
		return false
	}
	alarms, err := s.cfg.Store.Alarms(a.Chat)
	return err == nil && !slices.ContainsFunc(alarms, func(stored record.Alarm) bool { return stored.ID == a.ID })
}

// Title says in a line what an alarm is about.
func Title(a record.Alarm) string {
	text := clip.Line(a.Text, 150)
	switch {
	case a.Trigger != "":
		return "Trigger " + a.Trigger + ": " + text
	case a.Check != "":
		return "Watch: " + text
	case a.Prompt:
		return "Task: " + text
	}
	return text
}

// Timing words when an alarm is due, as plain text.
func Timing(a record.Alarm, zone string) string {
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
	return Format(t, zone) + t.In(zone).Format(" MST")
}
