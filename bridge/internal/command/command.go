// Package command holds the chat commands, each written once for all
// platforms. A command sees a copy of its chat, and returns what should change.
package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

// timeLimit ends a command that waits for a provider or a server. Its chat's next messages wait for it.
const timeLimit = 20 * time.Second

// A Call is one use of a command, typed or tapped, with all that it may see of its chat.
type Call struct {
	Event bridge.Event
	Role  record.Role
	Chat  record.Chat
	// Settings and Assignment are what a run that began now would get. Control leaves them empty.
	Settings   agent.Settings
	Assignment agent.Assignment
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
	Change record.Change
	// News is for the model to read with the next request. Request is a message to it, from the caller.
	News, Request string
}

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

// A Set is all commands.
type Set struct {
	cfg  Config
	list []command
}

// New returns the commands.
func New(cfg Config) *Set { return &Set{cfg, table()} }

// A call is a Call as a command's function gets it.
type call struct {
	Call
	cfg    *Config
	list   []command
	arg    string
	tapped bool
}

func (s *Set) find(name string) (command, bool) {
	if i := slices.IndexFunc(s.list, func(c command) bool { return c.Name == name }); i >= 0 {
		return s.list[i], true
	}
	return command{}, false
}

// Name returns the command that an event types or taps, or "".
func Name(e bridge.Event) string {
	name, _ := parse(e)
	return name
}

func parse(e bridge.Event) (name, argument string) {
	if e.Tap == nil {
		return e.Command, strings.TrimSpace(e.Text)
	}
	tap := card.ReadTap(e.Tap.Data)
	return tap.Command, tap.Argument
}

// Controls reports whether e is for Control, and not for Run.
func (s *Set) Controls(e bridge.Event) bool {
	c, _ := s.find(Name(e))
	return c.run == nil
}

// Control carries out a command that acts on the chat's runs, or is not known. It waits for nothing.
func (s *Set) Control(runs Runs, c Call) Reply {
	return s.dispatch(c, func(cmd command, c call) (Reply, error) { return cmd.control(runs, c) })
}

// Run carries out any other command, which may take a while.
func (s *Set) Run(ctx context.Context, c Call) Reply {
	return s.dispatch(c, func(cmd command, c call) (Reply, error) {
		ctx, cancel := context.WithTimeout(ctx, max(timeLimit, cmd.timeLimit))
		defer cancel()
		return cmd.run(ctx, c)
	})
}

func (s *Set) dispatch(from Call, do func(command, call) (Reply, error)) Reply {
	name, arg := parse(from.Event)
	c := call{Call: from, cfg: &s.cfg, list: s.list, arg: arg, tapped: from.Event.Tap != nil}
	if c.Role == record.Owner && record.ForGuests(c.Chat.Key) {
		c.Role = record.Member // an owner's tap there must not give the guests' chat an owner's settings
	}
	cmd, known := s.find(name)
	switch {
	case !known || cmd.onlyForButtons() && !c.tapped:
		return Reply{Note: fmt.Sprintf("I do not know /%s. /help lists the commands.", clip.Line(name, 32))}
	case cmd.users == privateMembers && c.Role == record.Member && !c.may(cmd):
		return Reply{Note: "Send me /" + name + " in a private chat."}
	case !c.may(cmd) && cmd.users != ownersOnly:
		return Reply{Note: "Only an owner of this bot, or someone invited, can use /" + name + "."}
	case !c.may(cmd):
		return Reply{Note: "Only an owner of this bot can use /" + name + "."}
	}
	r, err := do(cmd, c)
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("it took too long; try again")
	}
	if err != nil {
		r = say("⚠️ /%s failed: %s", name, card.Prose(err.Error()))
	}
	r.Personal = cmd.Personal
	return r
}

// Menu lists the commands that can be typed.
func (s *Set) Menu() (menu []bridge.Command) {
	for _, c := range s.list {
		if c.group != "" {
			menu = append(menu, c.Command)
		}
	}
	return menu
}

// Suggest completes the argument of the command that an owner is typing.
func (s *Set) Suggest(ctx context.Context, e bridge.Event) []string {
	if c, _ := s.find(e.Command); c.suggest != nil {
		return c.suggest(ctx, &s.cfg, e.Text)
	}
	return nil
}

func say(format string, args ...any) Reply {
	return Reply{Message: bridge.Message{Text: fmt.Sprintf(format, args...)}}
}

func (r Reply) with(edit func(*record.Chat)) Reply {
	r.Edit = edit
	return r
}

func (c call) button(label, command, arg string) bridge.Button {
	return card.CommandButton(c.Chat.Key, markup.Printable(label), command, arg)
}

func (c call) user() string { return record.UserKey(c.Chat.At, c.Event.From) }

func (c call) zone() *time.Location { return tools.Location(c.Settings.Zone) }
