package bridge

import "time"

// KeepTalk is how long an overheard message is kept. A platform need not hand over an older one.
const KeepTalk = 24 * time.Hour

// An Address is a place where messages go.
type Address struct {
	Platform string `json:"platform"`
	// Chat is what the platform rate-limits: a chat, a channel or a thread.
	Chat    string `json:"chat"`
	Topic   string `json:"topic,omitempty"`
	Private bool   `json:"private,omitempty"`
	// Person says that Chat is a user's id, and stands for the bot's private chat with them. It serves only for Send.
	Person bool `json:"person,omitempty"`
}

// Lane names the queue of all posts to a chat, whatever their topic.
func (a Address) Lane() string { return a.Platform + ":" + a.Chat }

// A User is a person on a platform.
type User struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
}

// An Event is a message, a command or a tap that is meant for the bot.
type Event struct {
	// ID is the same each time that the platform delivers this event, and no other has it.
	ID   string  `json:"id"`
	At   Address `json:"at"`
	From User    `json:"from"`
	// Within lists further ids whose access the chat inherits: its parent
	// channel, its server, or a newer id of the same group.
	Within []string `json:"within,omitempty"`

	// Message is the platform's id of the user's message, which an answer can reply to.
	Message string `json:"message,omitempty"`

	// Edited says that this is a new version of that message.
	Edited bool `json:"edited,omitempty"`
	// Overheard marks a group's talk that is not meant for the bot.
	Overheard bool `json:"overheard,omitempty"`
	// Joined says that From added the bot to this group. The event has no content.
	Joined bool `json:"joined,omitempty"`
	// Anonymous says that an anonymous admin or a channel addressed the bot.
	// The event has no content and From has no ID, so nothing can run on its word.
	Anonymous bool `json:"anonymous,omitempty"`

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
	// Message is the platform's id of the message that is replied to, if it is known.
	Message string `json:"message,omitempty"`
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
	// Quoted says that the file is from the message that the user replied to, so its words are another's.
	Quoted bool `json:"quoted,omitempty"`
}
