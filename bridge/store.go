package bridge

import (
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/tools/memory"
)

// A Store keeps the bridge's state. Commit is its one way to write, so that
// what belongs together is stored together.
type Store interface {
	// Commit stores all of a change, durably, or none of it.
	Commit(Change) error
	inboxStore
	outboxStore
	alarmStore
	recordStore
	noteStore
}

type inboxStore interface {
	// Chat returns a chat with only its Key set if it is new.
	Chat(key string) (Chat, error)
	// Arrivals returns a chat's unconsumed arrivals after an id, in order.
	Arrivals(chat string, after int64, limit int) ([]Arrival, error)
	// Unfinished lists the chats with an unconsumed arrival or a runnable run.
	Unfinished(platform string) ([]string, error)
	Values(scope string) (map[string]string, error)
}

type outboxStore interface {
	Lanes(platform string) ([]string, error)
	// NextPost returns a lane's oldest post, or nil.
	NextPost(lane string) (*Post, error)
	// Tagged returns the id of the message with this tag, or "".
	Tagged(tag string) (string, error)
}

type alarmStore interface {
	// NextAlarms returns a platform's alarms, and Alarms a chat's, soonest first.
	NextAlarms(platform string, limit int) ([]Alarm, error)
	Alarms(chat string) ([]Alarm, error)
}

type recordStore interface {
	// Entries visits a conversation's entries from a Seq on, until visit returns false.
	Entries(conversation string, from int, visit func(journal.Entry) bool) error
	Usage(since time.Time, visit func(agent.Usage)) error
	// Audit returns a chat's gated actions, newest first.
	Audit(chat string, limit int) ([]Audited, error)
	// LastUndo returns a chat's newest undo record; its id is 0 if there is none.
	LastUndo(chat string) (id int64, record []byte, err error)
}

type noteStore interface {
	Notes(user string) ([]memory.Note, error)
	DeleteNote(user string, id int64) error
}

// A Change is one transaction.
type Change struct {
	// Arrivals join the inbox, unless their event has been there before.
	Arrivals []Arrival
	Consumed []int64

	// Key is the chat whose steps these are. Chat is its new state, if that changed.
	Key    string
	Chat   *Chat
	Steps  []agent.Step
	Undone int64 // an undo record to drop

	Posts []Post
	Sent  int64 // a post to drop
	// Withdrawn drops the posts with this tag.
	Withdrawn string
	// Tags maps tags to message ids; "" forgets one.
	Tags map[string]string

	// Alarms are new. Rearmed ones are changed if they still exist. Disarmed ones are dropped.
	Alarms, Rearmed []Alarm
	Disarmed        []string

	Values []Value
}

// A Value is a stored string. An empty one is deleted.
type Value struct{ Scope, Key, Value string }

// Audited is a gated action, and when it took place.
type Audited struct {
	Time time.Time
	agent.Action
}
