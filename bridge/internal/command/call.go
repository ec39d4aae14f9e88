package command

import (
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/access"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/tools"
)

// A Call is one use of a command, typed or tapped, with all that it may see of its chat.
type Call struct {
	Event    bridge.Event
	Role     record.Role
	Chat     record.Chat
	Platform bridge.Platform
	People   *access.List
	// Jobs counts the chat's background jobs.
	Jobs int
	// Settings and Assignment are what a run that began now would get. They are empty for Control.
	Settings   agent.Settings
	Assignment agent.Assignment

	// The Set fills in the rest.
	Arg    string
	Tapped bool
	set    *Set
}

// User names the caller across platforms.
func (c Call) User() string { return record.UserKey(c.Chat.At, c.Event.From) }

// Zone is the caller's time zone.
func (c Call) Zone() *time.Location { return tools.Location(c.Settings.Zone) }

// Profile is the chat's agent profile, or the zero one.
func (c Call) Profile() agent.Profile {
	if c.Assignment.Profile == "" {
		return agent.Profile{}
	}
	profiles, _ := c.set.profiles.Profiles()
	for _, p := range profiles {
		if strings.EqualFold(p.Name, c.Assignment.Profile) {
			return p
		}
	}
	return agent.Profile{}
}

// Offered lists the commands that the caller can type, group by group.
func (c Call) Offered() []Command {
	return slices.DeleteFunc(slices.Clone(c.set.list), func(cmd Command) bool { return cmd.Group == "" || !c.may(cmd) })
}

func (c Call) may(cmd Command) bool {
	switch c.Role {
	case record.Owner:
		return true
	case record.Member:
		return cmd.Users >= Members || cmd.Users == PrivateMembers && c.Chat.At.Private
	}
	return cmd.Users == Everyone
}
