package schedule

import (
	"regexp"
	"time"

	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/digest"
)

const (
	turnScope = "turns:" // followed by a chat's key
	// driftPause is how often the model hears of a failing check whose output differs only in its figures.
	driftPause = time.Hour
)

var figures = regexp.MustCompile(`\d+`)

// A pastTurn is how a task or trigger went when it last ran.
type pastTurn struct {
	Time    time.Time `json:"time"`
	Outcome string    `json:"outcome"` // in a few words, for /reminders
	// Report is what the chat was last told. Of a task with a check, it is "" while all is well.
	Report string `json:"report,omitempty"`

	// Of a failing check: hashes of its output with and without figures, and when the model last read it.
	Output string    `json:"output,omitempty"`
	Shape  string    `json:"shape,omitempty"`
	Heard  time.Time `json:"heard,omitzero"`
}

// turns returns the last turn of each of a chat's alarms that has had one.
func (s *scheduler) turns(chat string) (map[string]pastTurn, error) {
	return record.JSONValues[pastTurn](s.Store, turnScope+chat)
}

// lastTurn returns the zero pastTurn for a first turn. It does so too if the store fails,
// since repeating an alert does less harm than missing one.
func (s *scheduler) lastTurn(a record.Alarm) pastTurn {
	turns, _ := s.turns(a.Chat)
	return turns[a.ID]
}

// noteTurn returns what stores a turn that has just ended, unless the alarm will have no other.
func (s *scheduler) noteTurn(a record.Alarm, t pastTurn) []record.Value {
	if !repeats(a) || s.WasCancelled(a) {
		return nil
	}
	t.Time = time.Now()
	return []record.Value{record.JSONValue(turnScope+a.Chat, a.ID, t)}
}

// isNews reports whether what a failing check found is worth a model call.
func (t pastTurn) isNews(found string) bool {
	now := t.withFinding(found)
	return now.Shape != t.Shape || now.Output != t.Output && time.Since(t.Heard).Abs() >= driftPause
}

// withFinding returns the turn as it is once the model has dealt with what a check found.
func (t pastTurn) withFinding(found string) pastTurn {
	t.Output = digest.Of(found)
	t.Shape = digest.Of(figures.ReplaceAllString(found, "0"))
	t.Heard = time.Now()
	return t
}
