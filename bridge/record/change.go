package record

import (
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge"
)

// A Change is one transaction.
type Change struct {
	Writes

	// Key is the chat whose loop makes the change. Chat is its new state, if that changed.
	Key      string
	Chat     *Chat
	Steps    []agent.Step
	Consumed []int64

	Sent int64 // a post to drop
	// Withdrawn drops the posts with this tag.
	Withdrawn string
	// Tags maps tags to message ids; "" forgets one.
	Tags map[string]string
}

// Writes is the part of a Change that anyone may make, since it touches no chat's state or journal.
type Writes struct {
	// Arrivals join the inbox, unless their event has been there before.
	Arrivals []Arrival
	Posts    []Post
	Values   []Value
	// Alarms are new. Rearmed ones are changed if they still exist. Disarmed ones are dropped.
	Alarms, Rearmed []Alarm
	Disarmed        []string
}

// Add appends more to w.
func (w *Writes) Add(more Writes) {
	w.Arrivals = append(w.Arrivals, more.Arrivals...)
	w.Posts = append(w.Posts, more.Posts...)
	w.Values = append(w.Values, more.Values...)
	w.Alarms = append(w.Alarms, more.Alarms...)
	w.Rearmed = append(w.Rearmed, more.Rearmed...)
	w.Disarmed = append(w.Disarmed, more.Disarmed...)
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

// Audited is a gated action, and when it took place.
type Audited struct {
	Time time.Time
	agent.Action
}
