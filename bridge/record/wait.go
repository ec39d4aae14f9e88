package record

import (
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
)

// A Wait is something that a chat waits for. It holds no goroutine, slot or
// lock. Exactly one of Card, SubAgent and Job is set.
type Wait struct {
	ID string `json:"id"`
	// Run is the run that cannot go on meanwhile. A job has none, as it outlives its run.
	Run string `json:"run,omitempty"`

	Card *Card `json:"card,omitempty"`
	// SubAgent is the id of the run whose end is awaited.
	SubAgent string `json:"subagent,omitempty"`
	Job      *Job   `json:"job,omitempty"`
}

// A CardKind says what a card asks of a person.
type CardKind string

// The kinds of Card.
const (
	Approval CardKind = "approval"
	Question CardKind = "question"
	SignIn   CardKind = "sign-in"
)

// A Card is a message that waits for a person.
type Card struct {
	Kind CardKind `json:"kind"`
	// Calls is empty when a tool asks a question while it runs.
	Calls []Call `json:"calls,omitempty"`
	Text  string `json:"text"` // as shown
	// Always holds what that button grants, and Task says that "Allow for this task" is offered.
	Always  []approval.Grant `json:"always,omitempty"`
	Task    bool             `json:"task,omitempty"`
	Options []string         `json:"options,omitempty"` // of a question
	Server  string           `json:"server,omitempty"`  // of a sign-in

	Asked   time.Time `json:"asked"`
	Expires time.Time `json:"expires"`
	// Delivered is zero until the platform has taken the message. Nobody can have answered it before.
	Delivered time.Time `json:"delivered,omitzero"`
}

// A Call locates a proposal in the journal of its card's run.
type Call struct {
	ID       string `json:"id"`
	Seq      int    `json:"seq"`
	Headline string `json:"headline"`
}

// A Job is a command that runs in the background.
type Job struct {
	Command string      `json:"command"`
	By      bridge.User `json:"by"`
	Started time.Time   `json:"started"`
}
