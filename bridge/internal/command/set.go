package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
)

// Profiles lists the agent's profiles.
type Profiles interface {
	Profiles() (good []agent.Profile, broken []error)
}

// A Set is all commands.
type Set struct {
	list     []Command
	profiles Profiles
	files    Files
}

// New returns a Set. It fails if two commands have one name.
func New(list []Command, profiles Profiles, files Files) (*Set, error) {
	s := &Set{profiles: profiles, files: files}
	for _, c := range list {
		if _, taken := s.find(c.Name); taken {
			return nil, fmt.Errorf("two commands are named %s", c.Name)
		}
		s.list = append(s.list, c)
	}
	slices.SortStableFunc(s.list, func(a, b Command) int { return a.Group.position() - b.Group.position() })
	return s, nil
}

func (s *Set) find(name string) (Command, bool) {
	if i := slices.IndexFunc(s.list, func(c Command) bool { return c.Name == name }); i >= 0 {
		return s.list[i], true
	}
	return Command{}, false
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
	return c.Run == nil
}

// Control carries out a command that acts on the chat's runs, or is not known. It waits for nothing.
func (s *Set) Control(runs Runs, c Call) Reply {
	return s.dispatch(c, func(cmd Command, c Call) (Reply, error) { return cmd.Control(runs, c) })
}

// Run carries out any other command, which may take a while.
func (s *Set) Run(ctx context.Context, c Call) Reply {
	return s.dispatch(c, func(cmd Command, c Call) (Reply, error) {
		ctx, cancel := context.WithTimeout(ctx, max(TimeLimit, cmd.TimeLimit))
		defer cancel()
		return cmd.Run(ctx, c)
	})
}

func (s *Set) dispatch(c Call, do func(Command, Call) (Reply, error)) Reply {
	name, arg := parse(c.Event)
	c.Arg, c.Tapped, c.set = arg, c.Event.Tap != nil, s
	if c.Role == record.Owner && record.ForGuests(c.Chat.Key) {
		c.Role = record.Member // An owner's tap there must not give the guests' chat an owner's settings.
	}
	cmd, known := s.find(name)
	switch {
	case !known || cmd.Group == "" && !cmd.Unlisted && !c.Tapped:
		return Reply{Note: fmt.Sprintf("I do not know /%s. /help lists the commands.", clip.Line(name, 32))}
	case cmd.Users == PrivateMembers && c.Role == record.Member && !c.may(cmd):
		return Reply{Note: "Send me /" + name + " in a private chat."}
	case !c.may(cmd) && cmd.Users != OwnersOnly:
		return Reply{Note: "Only an owner of this bot, or someone invited, can use /" + name + "."}
	case !c.may(cmd):
		return Reply{Note: "Only an owner of this bot can use /" + name + "."}
	}
	r, err := do(cmd, c)
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("it took too long; try again")
	}
	if err != nil {
		r = Say("⚠️ /%s failed: %s", name, card.Prose(err.Error()))
	}
	r.Personal = cmd.Personal
	return r
}

// Menu lists the commands that can be typed.
func (s *Set) Menu() (menu []bridge.Command) {
	for _, c := range s.list {
		if c.Group != "" {
			menu = append(menu, bridge.Command{Name: c.Name, Argument: c.Argument, Description: c.Description,
				Personal: c.Personal, Suggests: c.Suggest != nil})
		}
	}
	return menu
}

// Suggest completes the argument of the command that an owner is typing.
func (s *Set) Suggest(ctx context.Context, e bridge.Event) []string {
	if c, _ := s.find(e.Command); c.Suggest != nil {
		return c.Suggest(ctx, e.Text)
	}
	return nil
}
