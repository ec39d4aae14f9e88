// Package command says what a chat command is, and dispatches them for all platforms. The commands themselves
// belong to features. A command sees a copy of its chat, and returns what should change.
package command

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
)

// TimeLimit ends a command that waits for a provider or a server. Its chat's next messages wait for it.
const TimeLimit = 20 * time.Second

// A Command has either Run, which may take a while, or Control, which acts on the chat's runs at once.
type Command struct {
	Name string
	// Argument names, in a word, what may follow the name.
	Argument    string
	Description string
	// Group is the command's heading in /help. Without one, only a button can give the command, unless it is Unlisted.
	Group    Group
	Unlisted bool
	Users    Users
	// Personal shows the reply to the caller alone, where the platform can.
	Personal bool

	Run     func(ctx context.Context, c Call) (Reply, error)
	Control func(runs Runs, c Call) (Reply, error)
	// Suggest completes the argument that an owner is typing.
	Suggest func(ctx context.Context, typed string) []string
	// TimeLimit replaces the usual limit, if it is longer.
	TimeLimit time.Duration
}

// Users says who may use a command, beside owners.
type Users int

// Each of these admits more people than the one before.
const (
	OwnersOnly Users = iota
	PrivateMembers
	Members
	Everyone
)

// A Group is a heading in /help.
type Group string

// The groups.
const (
	Talking  Group = "Conversation"
	Working  Group = "Work"
	Later    Group = "Reminders and notes"
	Settings Group = "Settings"
	Bot      Group = "The bot"
)

// position is where the group stands in /help.
func (g Group) position() int {
	return slices.Index([]Group{Talking, Working, Later, Settings, Bot}, g)
}

// The names of the commands for which a chat's loop makes buttons.
const (
	Stop      = "stop"
	Retry     = "retry"
	RetryTask = "retrytask"
	GoOn      = "goon"
	ShowCard  = "card"
	Diff      = "diff"
)

// Runs is what the commands that start and end runs may do to a chat.
type Runs interface {
	// Stop ends one run with its sub-agents, or all runs if id is "". It reports whether there was any.
	Stop(id string, by bridge.User) bool
	// Renew stops the run in the foreground, if there is one, and begins a new conversation.
	Renew(by bridge.User) (stopped bool)
	// Begin starts a run that needs no message.
	Begin(by bridge.User, role record.Role, compact bool)
	// ShowCards moves the open cards to the end of the chat.
	ShowCards() error
}

// A Reply is all that a command does. Its chat stores it in one transaction.
type Reply struct {
	// Message answers a typed command, and replaces the menu of a tapped one. A file goes before the text.
	bridge.Message
	// Apart sends the message as a new one even after a tap.
	Apart bool
	// Note is a brief answer in plain text, for when there is no Message.
	Note string

	Edit   func(*record.Chat)
	Writes record.Writes
	// News is for the model to read with the next request, and Request is a message to it from the caller.
	News    record.News
	Request string
}

// Say returns a reply in Markdown.
func Say(format string, args ...any) Reply {
	return Reply{Message: bridge.Message{Text: fmt.Sprintf(format, args...)}}
}

// With adds a change to the chat. The edit must replace any slice that it changes.
func (r Reply) With(edit func(*record.Chat)) Reply {
	r.Edit = edit
	return r
}
