package hub

import (
	"context"
	"io"
	"log/slog"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/memory"
)

// A Store keeps the hub's state. What belongs together is stored together, by Commit.
type Store interface {
	// Commit stores all of a change, durably, or none of it.
	Commit(record.Change) error
	inboxStore
	outboxStore
	alarmStore
	recordStore
	valueStore
	agent.Store
	memory.Store
	undo.ReleasedRecords
}

type inboxStore interface {
	// Chat returns a chat with only its Key set if it is new.
	Chat(key string) (record.Chat, error)
	// Arrivals returns a chat's unconsumed arrivals after an id, in order.
	Arrivals(chat string, after int64, limit int) ([]record.Arrival, error)
	// ChatsWithGrants lists the chats that have a grant, or a card that may offer one.
	ChatsWithGrants() ([]string, error)
	// Unfinished lists the chats with an unconsumed arrival or a runnable run.
	Unfinished(platform string) ([]string, error)
}

type outboxStore interface {
	Lanes(platform string) ([]string, error)
	// NextPost returns a lane's oldest post, or nil.
	NextPost(lane string) (*record.Post, error)
	// Tagged returns the id of the message with this tag, or "".
	Tagged(tag string) (string, error)
	Spool(name string, size int64, fill func(io.Writer) error) (tools.File, error)
}

type alarmStore interface {
	// NextAlarms returns a platform's alarms, and Alarms a chat's, soonest first.
	NextAlarms(platform string, limit int) ([]record.Alarm, error)
	Alarms(chat string) ([]record.Alarm, error)
	// Trigger returns the zero Alarm if no trigger's token has the hash.
	Trigger(tokenSum string) (record.Alarm, error)
}

type recordStore interface {
	// Entries visits a conversation's entries from a Seq on, until visit returns false.
	Entries(conversation string, from int, visit func(journal.Entry) bool) error
	Usage(since time.Time, visit func(agent.Usage)) error
	// Audit returns a chat's gated actions, newest first.
	Audit(chat string, limit int) ([]record.Audited, error)
}

type valueStore interface {
	Values(scope string) (map[string]string, error)
	// Value returns "" for a key that has none.
	Value(scope, key string) (string, error)
}

// Storage is the Store as the hub's parts and the features use it.
type Storage struct {
	Store
	Log *slog.Logger
	// Committed wakes whoever has work from a change.
	Committed func(record.Writes)
}

// Write stores all of w, or none of it.
func (s Storage) Write(w record.Writes) error { return s.Commit(record.Change{Writes: w}) }

// Commit is for the chats' loops and the lanes. A feature must not change a chat, and uses Write.
func (s Storage) Commit(c record.Change) error {
	err := s.Store.Commit(c)
	if err == nil {
		s.Committed(c.Writes)
	}
	return err
}

// Retry repeats a call to the store until it works or ctx ends. It always tries once.
func (s Storage) Retry(ctx context.Context, call func() error) error {
	return wait.Retry{First: 200 * time.Millisecond, Ceiling: 30 * time.Second}.Do(ctx, func() error {
		err := call()
		if err != nil {
			s.Log.Error("the store is failing; check the disk of the data folder", "error", err)
		}
		return err
	})
}
