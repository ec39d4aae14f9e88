package bridge

import "github.com/sayso/sayso/tools"

// A Message is one thing that the bot says. It pings nobody but Notify, and shows no link preview.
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
	// ReplyTo is the Event.Message that this is shown as a reply to, in a shared place and if that still exists.
	ReplyTo string `json:"reply_to,omitempty"`
	// Notify is the one person in a shared place whose attention this needs.
	Notify User `json:"notify,omitzero"`
	// Question says that a typed answer is expected, which must reach the bot in a group too.
	Question bool `json:"question,omitempty"`
	// Progress says that this shows a run at work, and that its one button does what /stop does.
	Progress bool `json:"progress,omitempty"`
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
