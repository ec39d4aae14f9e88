package bridge

import "github.com/sayso/sayso/internal/platform"

// What a platform implements, and what it is given.
type (
	// A Platform is one chat service: it receives, renders and sends.
	Platform = platform.Platform
	// A Drafter is a Platform that can show an answer while it is being written.
	Drafter = platform.Drafter
	// Traits are a platform's fixed facts.
	Traits = platform.Traits
	// A Pace limits how often a platform is called.
	Pace = platform.Pace
	// An Inbox is the bridge as a platform sees it.
	Inbox = platform.Inbox
	// A Command is a chat command as a menu shows it.
	Command = platform.Command
)

// What a platform hands over.
type (
	// An Address is a place where messages go.
	Address = platform.Address
	// A User is a person on a platform.
	User = platform.User
	// An Event is a message, a command or a tap.
	Event = platform.Event
	// A Quote is text from another message.
	Quote = platform.Quote
	// A Tap is a press on a Button.
	Tap = platform.Tap
	// An Attachment is a file that a user sent.
	Attachment = platform.Attachment
	// A FileKind says how an Attachment reaches the model.
	FileKind = platform.FileKind
)

// The kinds of Attachment.
const (
	Document = platform.Document
	Photo    = platform.Photo
	Voice    = platform.Voice
	Paste    = platform.Paste
)

// What a platform sends.
type (
	// A Message is one thing that the bot says.
	Message = platform.Message
	// A Button is something to tap under a Message.
	Button = platform.Button
	// A Style colours a Button.
	Style = platform.Style
)

// The styles. The zero Style is neutral.
const (
	Positive = platform.Positive
	Negative = platform.Negative
)

// What a Platform's calls wrap to steer the outbox. Any other error is tried again.
var (
	// ErrRefused means that the platform will never take this message.
	ErrRefused = platform.ErrRefused
	// ErrUnreachable is an ErrRefused that holds for the whole chat, as when the bot is blocked.
	ErrUnreachable = platform.ErrUnreachable
	// ErrGone means that the message to edit or delete is out of reach.
	ErrGone = platform.ErrGone
)

// A FloodError tells the outbox to leave the chat alone for a while.
type FloodError = platform.FloodError
