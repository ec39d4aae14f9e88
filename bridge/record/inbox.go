package record

import (
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/clip"
)

// An ArrivalKind says what an Arrival is.
type ArrivalKind string

// The kinds of Arrival, each with the fields that it sets.
const (
	FromPerson     ArrivalKind = "person"      // Event, Relayed
	AlarmDue       ArrivalKind = "alarm"       // Alarm, and for a trigger Payload
	AlarmCancelled ArrivalKind = "cancelled"   // Cancelled
	CardDelivered  ArrivalKind = "delivery"    // Delivery
	JobEnded       ArrivalKind = "job-end"     // JobEnd
	SignedIn       ArrivalKind = "signed-in"   // Server
	ServerGone     ArrivalKind = "server-gone" // Server
)

// An Arrival is an event in a chat's inbox.
type Arrival struct {
	ID       int64        `json:"-"` // rises in order of arrival
	Chat     string       `json:"-"`
	Kind     ArrivalKind  `json:"kind"`
	Received time.Time    `json:"received"`
	Event    bridge.Event `json:"event"`
	// Relayed says that a command passed the event's text on to the model.
	Relayed bool `json:"relayed,omitempty"`

	Alarm   *Alarm `json:"alarm,omitempty"`
	Payload string `json:"payload,omitempty"`
	// Cancelled is the id of the alarm.
	Cancelled string    `json:"cancelled,omitempty"`
	Delivery  *Delivery `json:"delivery,omitempty"`
	JobEnd    *JobEnd   `json:"job_end,omitempty"`
	// Server is the one to which an owner has signed in, or whose grants must end.
	Server string `json:"signed_in,omitempty"`
}

// Internal returns an arrival that Sayso sends to a chat itself. The id tells it from all others of its kind.
func Internal(kind ArrivalKind, chat string, at bridge.Address, id string) Arrival {
	event := bridge.Event{ID: string(kind) + ":" + id, At: at}
	return Arrival{Kind: kind, Chat: chat, Received: time.Now(), Event: event}
}

// A Delivery says what became of a card's message.
type Delivery struct {
	Card    string `json:"card"`
	Refused bool   `json:"refused,omitempty"`
}

// A JobEnd says how a background job ended.
type JobEnd struct {
	Job    string `json:"job"`
	Status string `json:"status"`
	Output string `json:"output,omitempty"`
	// Stopped says that somebody stopped the job, and so needs no report.
	Stopped bool `json:"stopped,omitempty"`
}

// An Alarm is something due at a time: a reminder, a scheduled task, or a
// card's expiry. A trigger is an alarm that is due whenever its address is called.
type Alarm struct {
	ID   string         `json:"id"`
	Chat string         `json:"chat"`
	At   bridge.Address `json:"at"`
	By   bridge.User    `json:"by"`
	Due  time.Time      `json:"due"`
	// Armed is what the clock said when Due was worked out. It lies ahead once the clock has been put back.
	Armed time.Time `json:"armed,omitzero"`
	// Restored says that the alarm came out of a backup, so that a turn which is overdue may have had its run.
	Restored bool `json:"restored,omitempty"`
	// Expiry says that ID is a card's.
	Expiry bool   `json:"expiry,omitempty"`
	Text   string `json:"text,omitempty"`
	// Prompt says that Text is for the agent, not for the chat.
	Prompt bool `json:"prompt,omitempty"`
	// Cron repeats the alarm by the clocks of Zone.
	Cron string `json:"cron,omitempty"`
	Zone string `json:"zone,omitempty"`
	// Floating says that Due was worked out by the server's clock, because its author had set no zone.
	// Once they do, it is worked out again from Words, the time as they wrote it at Written.
	Floating bool      `json:"floating,omitempty"`
	Words    string    `json:"words,omitempty"`
	Written  time.Time `json:"written,omitzero"`

	// Exposed says that Text may be a stranger's doing, as the agent wrote it after reading what others wrote.
	// Named then holds the places and words in a task's Text that the user had written too.
	Exposed bool     `json:"exposed,omitempty"`
	Named   []string `json:"named,omitempty"`

	// Check is a command that decides whether the model is needed.
	Check   string `json:"check,omitempty"`
	Profile string `json:"profile,omitempty"`
	Folder  string `json:"folder,omitempty"`
	// Trigger is a trigger's name, and TokenSum the hash of the secret in its address.
	Trigger  string `json:"trigger,omitempty"`
	TokenSum string `json:"token_sum,omitempty"`
}

// Title says in a line what an alarm is about.
func (a Alarm) Title() string {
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

// DueBefore reports whether the alarm fell due before a moment of this process.
// It goes by how long ago that moment was, since the clock may have been wrong then.
func (a Alarm) DueBefore(moment time.Time) bool { return time.Since(a.Due) > time.Since(moment) }
