package agent

import (
	"context"
	"time"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

// An Assignment says which conversation to run, and for whom.
type Assignment struct {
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
	// Member is someone whom an owner invited. They get cards, but only the tools that are marked for members.
	Member bool
	// Profile names the agent profile, if there is one.
	Profile string
	// Quiet is a scheduled run, which is told to answer Silence when it has nothing to say.
	Quiet bool

	// Delegates says that the host runs the sub-agents of Step.Spawned, and can show a card with several calls.
	Delegates bool
	// Parent marks a sub-agent's run, and names its parent's conversation. All else but Conversation is the parent's.
	Parent string
	// Ending, if it has an outcome, makes Run end the run and do nothing else.
	// A host that delegates ends the sub-agents first, in the same way.
	Ending Ending
}

func (j Assignment) owner() bool { return !j.Guest && !j.Member }

// An Ending is how and why a run is ended from outside.
type Ending struct {
	Outcome journal.Outcome
	Why     string
}

// Silence is the answer of a quiet run that has nothing to say.
const Silence = "NOTHING_TO_REPORT"

// A Host is the world around one run. If it also has the method
// Background(tools.Job) (id string, err error), tools can leave jobs running;
// with Ask(context.Context, tools.Question) (string, error), they can ask while they run.
type Host interface {
	// Settings is asked at each step, so that a change takes effect at the next.
	Settings(ctx context.Context) (Settings, error)
	// Inputs returns the messages that should join the run. The same ones
	// return until a Step has consumed them.
	Receive(ctx context.Context) []Input
	// Commit stores a step, and all that follows from it, in one transaction.
	Commit(ctx context.Context, step Step) error
	// Observe reports progress. It must not block, and may be called concurrently.
	Observe(Event)
}

// extras are the methods that a Host may lack.
type extras struct {
	background func(tools.Job) (string, error)
	ask        func(context.Context, tools.Question) (string, error)
}

func extrasOf(host Host) (e extras) {
	if h, ok := host.(interface {
		Background(tools.Job) (string, error)
	}); ok {
		e.background = h.Background
	}
	if h, ok := host.(interface {
		Ask(context.Context, tools.Question) (string, error)
	}); ok {
		e.ask = h.Ask
	}
	return e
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
	// Folder is where work starts, as in tools.Env.
	Folder string
	// Strict says that a profile may lower Gate.Policy, but not raise it. Guests and members are always held to that.
	Strict bool
}

// An Input is one message from a user.
type Input struct {
	// Refs are the host's handles for the message; they return in Step.Consumed.
	Refs   []int64
	Text   string
	Images []providers.Image
	// Outside says that it carries what others wrote.
	Outside bool
	// Time is when it was sent. The zero time is now.
	Time time.Time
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

	Notices    []string // plain text for the chat
	Remembered []string // as in tools.Result
	Files      []tools.File
	Audit      *Action
	// Denied lists the headlines of calls that were refused because nobody could be asked.
	Denied []string
	// Spawned lists the sub-agents that the run now waits for. The host runs
	// each, and then this run again once all have ended. One may be listed again after a restart.
	Spawned []SubAgent
}

// A SubAgent is a run that works for another.
type SubAgent struct{ Conversation, Task, Profile string }

// An Action is a gated call and its verdict, such as "approved by Sam".
type Action struct{ What, Verdict string }

// An EventType says what an Event reports.
type EventType string

// The types of Event.
const (
	ModelCall        EventType = "model_call" // an attempt begins; text so far is void
	TextChunk        EventType = "text"
	TextDiscard      EventType = "text_discard" // the text so far is no part of the answer
	ThinkingStart    EventType = "thinking_start"
	ThinkingChunk    EventType = "thinking_chunk"
	ThinkingComplete EventType = "thinking_complete"
	ToolStart        EventType = "tool_start"
	ToolProgress     EventType = "tool_progress" // the latest line of a slow call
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
	// Conversation says whose event it is, and Call pairs the events of one tool call there.
	Conversation string `json:"conversation,omitempty"`
	Call         string `json:"call,omitempty"`
}
