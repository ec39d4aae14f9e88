package record

import (
	"encoding/json"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge"
)

// A Change is one transaction.
type Change struct {
	// Arrivals join the inbox, unless their event has been there before.
	Arrivals []Arrival
	Consumed []int64

	// Key is the chat whose steps these are. Chat is its new state, if that changed.
	Key   string
	Chat  *Chat
	Steps []agent.Step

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

// A Post is a row of the outbox.
type Post struct {
	ID      int64          `json:"-"`
	To      bridge.Address `json:"to"`
	Op      Op             `json:"op,omitempty"`
	Message bridge.Message `json:"message"`
	// Tag names the message for a later edit or deletion, which Target does by the platform's id.
	// On a file, it names the card that must not go out without it.
	Tag    string `json:"tag,omitempty"`
	Target string `json:"target,omitempty"`
	// Asker is set on a card and its file. It is the chat that must learn what became of them.
	Asker string `json:"asker,omitempty"`
	// Droppable says that /stop may withdraw the post. Its Tag then serves only for that.
	Droppable bool `json:"droppable,omitempty"`
	// Otherwise is posted instead if the platform refuses this post.
	Otherwise *Post `json:"otherwise,omitempty"`
}

// An Op is what a Post does.
type Op string

// The operations.
const (
	Send   Op = ""
	Edit   Op = "edit"  // or send, if the message is gone
	Amend  Op = "amend" // edit, or do nothing if the message is gone
	Delete Op = "delete"
)

// A Value is a stored string. An empty one is deleted.
type Value struct{ Scope, Key, Value string }

// TalkScope starts the scopes of overheard messages, each of which is JSON with a "time".
const TalkScope = "talk:"

// KeepTalk is how long an overheard message is kept.
const KeepTalk = bridge.KeepTalk

// JSONValue returns the Value that holds v.
func JSONValue[T any](scope, key string, v T) Value {
	data, _ := json.Marshal(v) // the types that are stored have no field that can fail
	return Value{scope, key, string(data)}
}

// A ValueStore reads the values of a scope.
type ValueStore interface {
	Values(scope string) (map[string]string, error)
}

// JSONValues reads what JSONValue has stored in a scope.
func JSONValues[T any](store ValueStore, scope string) (map[string]T, error) {
	stored, err := store.Values(scope)
	if err != nil {
		return nil, err
	}
	all := map[string]T{}
	for key, text := range stored {
		var v T
		if err := json.Unmarshal([]byte(text), &v); err != nil {
			return nil, err
		}
		all[key] = v
	}
	return all, nil
}

// Audited is a gated action, and when it took place.
type Audited struct {
	Time time.Time
	agent.Action
}
