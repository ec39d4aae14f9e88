// Package bridge connects chat platforms to the agent. It owns access,
// sessions, chat commands, cards, schedules and the outbox, each written once
// for every platform.
package bridge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/sayso/sayso/tools"
)

// A Platform is one chat service: it receives, renders and sends. The bridge
// paces and retries, so a Platform makes one attempt at each call. Every call
// has a time limit, and no error holds a token.
type Platform interface {
	Traits() Traits
	// Run hands what arrives to in until ctx ends, and then returns nil. It
	// rides out outages; an error is a fault that only the operator can mend.
	Run(ctx context.Context, in Inbox) error
	// Health fails while the platform cannot hear.
	Health() error
	// Split cuts Markdown into Markdown parts that each fit one message.
	Split(markdown string) []string
	// Send posts m and returns its id.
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

// An Inbox is the bridge as a platform sees it. It is safe for concurrent use.
type Inbox interface {
	// Accept stores events in one transaction, and drops repeats and those that
	// it does not admit. Only after it returns nil may their arrival be confirmed.
	Accept(events ...Event) error
	// Admits reports at once, from memory, whether Accept would act on e.
	Admits(e Event) bool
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

// An Address is a place where messages go.
type Address struct {
	Platform string `json:"platform"`
	// Chat is what the platform rate-limits: a Telegram chat, a Discord channel or thread.
	Chat    string `json:"chat"`
	Topic   string `json:"topic,omitempty"`
	Private bool   `json:"private,omitempty"`
}

// A User is a person on a platform.
type User struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
}

// An Event is a message, a command or a tap that is meant for the bot.
// A platform leaves out the rest of a group's talk.
type Event struct {
	// ID is the same each time that the platform delivers this event, and no other has it.
	ID   string  `json:"id"`
	At   Address `json:"at"`
	From User    `json:"from"`
	// Within lists further ids whose access the chat inherits: its parent
	// channel, its server, or a newer id of the same group.
	Within []string `json:"within,omitempty"`

	// Command is a command's name in lower case, without the slash. Text is then its argument.
	Command string `json:"command,omitempty"`
	// Text is what the user wrote, without the bot's mention.
	Text string `json:"text,omitempty"`
	// Quote is the message that the user replied to or forwarded.
	Quote *Quote       `json:"quote,omitempty"`
	Files []Attachment `json:"files,omitempty"`
	// Unsupported names content that cannot be passed on, such as "a poll".
	Unsupported string `json:"unsupported,omitempty"`
	// Partial says that more of this message may follow at once: it is a piece
	// of a long paste, of an album or of a forwarded batch.
	Partial bool `json:"partial,omitempty"`

	Tap *Tap `json:"tap,omitempty"`
}

// A Quote is text from another message.
type Quote struct {
	Author    string `json:"author,omitempty"`
	Text      string `json:"text"`
	Forwarded bool   `json:"forwarded,omitempty"`
}

// A Tap is a press on a Button.
type Tap struct {
	Data    string `json:"data"`
	Message string `json:"message,omitempty"` // the id of the message with the button
	Ref     string `json:"ref,omitempty"`     // the platform's handle for Acknowledge; no secret
}

// A FileKind says how an Attachment reaches the model.
type FileKind string

// The kinds of Attachment.
const (
	Document FileKind = "document" // saved in the workspace
	Photo    FileKind = "photo"    // shown
	Voice    FileKind = "voice"    // transcribed
	Paste    FileKind = "paste"    // long text that the client turned into a file
)

// An Attachment is a file that a user sent.
type Attachment struct {
	Kind FileKind `json:"kind"`
	Ref  string   `json:"ref"`  // for Platform.Download; no secret
	Name string   `json:"name"` // with an extension that fits the content
	Size int64    `json:"size,omitempty"`
}

// A Message is one thing that the bot says. It never pings anyone and shows no link preview.
type Message struct {
	// Text is Markdown that fits one message. It is empty when there is a File.
	Text string `json:"text,omitempty"`
	// File is shown as a picture if it is one.
	File *tools.File `json:"file,omitempty"`
	// Choices is a list to pick from, at most 20 long. Buttons follow it, in at most 4 rows of 5.
	Choices []Button   `json:"choices,omitempty"`
	Buttons [][]Button `json:"buttons,omitempty"`
	// Ring makes the phone ring; all else arrives silently.
	Ring bool `json:"ring,omitempty"`
	// Answers is the ID of the command or tap that this replies to. Every admitted command gets a reply.
	Answers string `json:"answers,omitempty"`
	// Personal asks that only the user of that event sees the reply, where the platform can do so.
	Personal bool `json:"personal,omitempty"`
	// Nonce, at most 25 characters, is the same in each attempt to send this message.
	Nonce string `json:"nonce,omitempty"`
}

// A Style colours a Button.
type Style string

// The styles. The zero Style is neutral.
const (
	Positive Style = "positive"
	Negative Style = "negative"
)

// A Button has a Label of at most 80 characters and Data of at most 64 bytes,
// unique in its message.
type Button struct {
	Label string `json:"label"`
	Data  string `json:"data"`
	Style Style  `json:"style,omitempty"`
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
