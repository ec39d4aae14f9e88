package agent

import (
	"context"
	"time"

	"github.com/sayso/sayso/agent/internal/owntools"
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

	// Parent marks a sub-agent's run, and names its parent's conversation. All else but Conversation is the parent's.
	Parent string
	// Ending, if it has an outcome, makes Run end the run and do nothing else.
	// The host ends the sub-agents first, in the same way.
	Ending Ending
}

func (a Assignment) owner() bool { return !a.Guest && !a.Member }

// An Ending is how and why a run is ended from outside.
type Ending struct {
	Outcome journal.Outcome
	Why     string
}

// Silence is the answer of a quiet run that has nothing to say.
const Silence = "NOTHING_TO_REPORT"

// A Host is the world around a run. It also runs the sub-agents that a Step lists, each as a run of its own.
type Host interface {
	// Settings is asked at each step, so that a change takes effect at the next.
	Settings(ctx context.Context) (Settings, error)
	// Receive returns the messages that should join the run. The same ones
	// return until a Step has consumed them.
	Receive(ctx context.Context) []Input
	// Commit stores a step, and all that follows from it, in one transaction.
	Commit(ctx context.Context, step Step) error
	// Observe reports progress. It must not block, and may be called concurrently.
	Observe(Event)
	// Background starts a job that outlives its call, and returns the job's id.
	// It is never called in an unattended run, and neither is Ask.
	Background(tools.Job) (id string, err error)
	// Ask puts the question of a tool that is at work to the user, and waits for the answer.
	Ask(context.Context, tools.Question) (answer string, err error)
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
	// Outside says that it carries what others wrote. Authors says which parts of it are whose.
	Outside bool
	Authors journal.Authors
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
	Audit      []Action
	// Denied lists the headlines of calls that were refused because nobody could be asked.
	Denied []string
	// Spawned lists the sub-agents that the run now waits for. The host runs
	// each, and then this run again once all have ended. One may be listed again after a restart.
	Spawned []SubAgent
}

// A SubAgent is a run that works for another.
type SubAgent struct {
	Conversation string
	// Brief is all that its parent has told it.
	Brief   string
	Profile string
}

// Event shows the sub-agent's start or end as that of a tool call in its parent's conversation.
func (s SubAgent) Event(as EventType, parent string) Event {
	headline := owntools.SpawnRequest(s.Brief).Headline()
	return Event{Type: as, Text: headline, Tool: owntools.Spawn, Conversation: parent, Call: s.Conversation}
}

// An Action is a gated call and its verdict, such as "approved by Sam".
type Action struct{ What, Verdict string }

// An EventType says what an Event reports.
type EventType string

// The types of Event.
const (
	ModelCall        EventType = "model_call" // An attempt begins, so the text so far is void.
	TextChunk        EventType = "text"
	TextDiscard      EventType = "text_discard" // The text so far is no part of the answer.
	ThinkingStart    EventType = "thinking_start"
	ThinkingChunk    EventType = "thinking_chunk"
	ThinkingComplete EventType = "thinking_complete"
	ToolStart        EventType = "tool_start"
	ToolProgress     EventType = "tool_progress" // A slow call has written another line.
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
