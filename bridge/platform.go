// Package bridge is the port to chat services: what a platform implements, the events that
// it hands over and the messages that it sends. The packages below it hold the platforms, and
// all that is written once for them. Events and messages are stored as JSON, so a field keeps its name for good.
package bridge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// A Platform is one chat service: it receives, renders and sends. The hub
// paces and retries, so a Platform makes one attempt at each call. Every call
// has a time limit, or for a file a limit on making no progress. No error holds a token.
type Platform interface {
	Traits() Traits
	// Run hands what arrives to in until ctx ends, and then returns nil. It
	// keeps trying through outages, and fails only on what the operator must fix.
	Run(ctx context.Context, in Inbox) error
	// Health fails while the platform cannot receive.
	Health() error
	// Split cuts Markdown into Markdown parts that each fit one message.
	Split(markdown string) []string
	// Send posts m and returns its id. It reads a file through its Open method.
	Send(ctx context.Context, to Address, m Message) (id string, err error)
	// Edit replaces a message's text and buttons.
	Edit(ctx context.Context, to Address, id string, m Message) error
	Delete(ctx context.Context, to Address, id string) error
	Typing(ctx context.Context, to Address) error
	// Acknowledge answers a tap. A note, if any, is plain text for that user alone.
	Acknowledge(ctx context.Context, tap Event, note string) error
	// Download opens an attachment by its Ref, also after a restart. Only ctx limits the time.
	Download(ctx context.Context, ref string) (io.ReadCloser, error)
}

// A Drafter is a Platform that can show an answer while it is being written.
type Drafter interface {
	// Draft shows Markdown that fits one message until the next real one. It
	// returns errors.ErrUnsupported where the chat or the server has no drafts.
	Draft(ctx context.Context, to Address, markdown string) error
}

// An Inviter is a Platform where a newcomer can present a code.
type Inviter interface {
	// Invitation says at once, in a sentence of Markdown, what the holder of code should open or type.
	Invitation(code string) string
}

// A Limited Platform may not be sent all that is said in a group.
type Limited interface {
	// HearingLimit says at once, in Markdown, what the bot misses in groups
	// and how to change that. It is "" when the bot hears everything.
	HearingLimit() string
}

// Traits are a platform's fixed facts.
type Traits struct {
	Name string // as in Address.Platform
	// Private and Shared pace the messages of one chat; Overall paces all of them.
	Private, Shared, Overall Pace
	// MaxUpload and MaxDownload limit a file, in bytes.
	MaxUpload, MaxDownload int64
}

// A Pace allows Burst calls at once, then one in Every. The zero Pace allows all.
type Pace struct {
	Every time.Duration
	Burst int
}

// CursorPrefix starts each key under which a platform remembers how far it has read. Restoring a backup
// may drop those, since an old cursor would have all later messages handed over, and carried out, again.
const CursorPrefix = "cursor/"

// An Inbox is the hub as a platform sees it. It is safe for concurrent use.
type Inbox interface {
	// Accept stores events in one transaction, and drops repeats and those that
	// it does not admit. Only after it returns nil may their arrival be confirmed.
	Accept(events ...Event) error
	// Admits reports at once, from memory, whether Accept would act on e.
	Admits(e Event) bool
	// Listens reports at once, from memory, whether the talk at a place is wanted, though it is not meant for the bot.
	Listens(at Address) bool
	// Commands lists the chat commands, for the platform's menu.
	Commands() []Command
	// Suggest completes the argument of the command being typed in e.
	Suggest(ctx context.Context, e Event) []string
	// PairingCode is the code that makes its first user the owner, or "" when there is one.
	PairingCode() string
	// Remember stores a value of the platform's own across restarts; "" deletes it.
	Remember(key, value string) error
	// Recall returns all that the platform has stored.
	Recall() (map[string]string, error)
}

// A Command is a chat command as a menu shows it.
type Command struct {
	Name, Description string
	// Argument names the one argument, if the command takes any.
	Argument string
	// Suggests says that Inbox.Suggest can complete the argument.
	Suggests bool
	// Personal says that the reply is for the asking user alone, where the platform can hide it.
	Personal bool
}

// What a Platform's calls wrap to steer the outbox. Any other error is tried again.
var (
	// ErrRefused means that the platform will never take this message.
	ErrRefused = errors.New("refused for good")
	// ErrUnreachable is an ErrRefused that holds for the whole chat, as when the bot is blocked.
	ErrUnreachable = fmt.Errorf("the chat cannot be reached: %w", ErrRefused)
	// ErrGone means that the message to edit or delete is out of reach.
	ErrGone = errors.New("the message is gone")
)

// A FloodError tells the outbox to leave the chat alone for a while.
type FloodError struct{ Wait time.Duration }

func (e *FloodError) Error() string { return "rate limited for " + e.Wait.String() }
