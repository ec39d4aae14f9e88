package agent

import (
	"context"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

// A Job says which conversation to run, and for whom.
type Job struct {
	Conversation string
	Run          string // the id that its model calls are recorded under
	Chat, User   string // as in tools.Env
	Workspace    string
	// Guest is a stranger in a shared place. Private is an owner whom nobody reads along with.
	Guest, Private bool
	// Unattended says that nobody can answer a card, so that what would need one is denied.
	Unattended bool
	// Compact makes the run summarise the conversation, and nothing else.
	Compact bool
}

// A Host is the world around one run.
type Host interface {
	// Settings is asked at each step, so that a change takes effect at the next.
	Settings(ctx context.Context) (Settings, error)
	// Inputs returns the messages that should join the run. The same ones
	// return until a Step has consumed them.
	Inputs(ctx context.Context) []Input
	// Commit stores a step, and all that follows from it, in one transaction.
	Commit(ctx context.Context, step Step) error
	// Observe reports progress. It must not block, and may be called concurrently.
	Observe(Event)
}

// Settings are the choices that a chat has made.
type Settings struct {
	Model     string
	Reasoning providers.Reasoning
	Gate      approval.Gate
	Zone      string
	Persona   string
	// Notes is what is remembered about the user.
	Notes []string
}

// An Input is one message from a user.
type Input struct {
	// Refs are the host's handles for the message; they return in Step.Consumed.
	Refs   []int64
	Text   string
	Images []providers.Image
	// Outside says that it carries what others wrote.
	Outside bool
}

// A Step is what a run did since its last one.
type Step struct {
	Conversation string
	// Child marks a sub-agent's step: its answer goes to its parent, not to the chat.
	Child    bool
	Entries  []journal.Entry
	Consumed []int64
	Usage    []Usage
	// Forget lists entries whose text is no longer needed.
	Forget []int

	Notices []string // plain text for the chat
	Files   []tools.File
	Undo    []byte
	Audit   *Action
}

// An Action is a gated call and its verdict, such as "approved by Sam".
type Action struct{ What, Verdict string }

// An EventType says what an Event reports.
type EventType string

// The types of Event.
const (
	ModelCall        EventType = "model_call" // an attempt begins; text so far is void
	TextChunk        EventType = "text"
	ThinkingStart    EventType = "thinking_start"
	ThinkingChunk    EventType = "thinking_chunk"
	ThinkingComplete EventType = "thinking_complete"
	ToolStart        EventType = "tool_start"
	ToolEnd          EventType = "tool_end"
	TodoList         EventType = "todos"
)

// An Event is a sign of progress. None is stored.
type Event struct {
	Type  EventType      `json:"type"`
	Text  string         `json:"text,omitempty"`
	Tool  string         `json:"tool,omitempty"`
	Todos []journal.Todo `json:"todos,omitempty"`
	Child bool           `json:"subagent,omitempty"`
}
