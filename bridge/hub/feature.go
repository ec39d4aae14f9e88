package hub

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/access"
	"github.com/sayso/sayso/bridge/internal/chat"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/internal/delivery"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/doctor"
	"github.com/sayso/sayso/internal/setting"
	"github.com/sayso/sayso/tools"
)

// A Feature is something that Sayso can do, with all that it needs. It is one line in cmd/sayso/features.go.
type Feature struct {
	// Settings are read before Open is called.
	Settings []setting.Setting
	// Open does not fail: a feature that cannot work says so in its Doctor, and leaves the others working.
	Open func(*Core) Parts
}

// Parts is what a feature adds. Any of them may be left out.
type Parts struct {
	Tools []tools.Tool
	// Groups lists tools that come and go. It must be quick.
	Groups   func() []tools.Group
	Commands []command.Command
	// Routes are served at SAYSO_HTTP_ADDR. The keys are patterns of http.ServeMux.
	Routes map[string]http.Handler
	// Run is a loop in the background, which returns when ctx ends.
	Run    func(ctx context.Context)
	Doctor func(context.Context, *doctor.Report)
	// Wait returns once the work that the chats had the feature start has ended. Its context has ended by then.
	Wait func()
	// Close is called once every feature's Run and Wait have returned, while the store is still open.
	Close func()

	// Agent and Chats fill in what the agent and the chats' loops ask a feature for.
	Agent func(*agent.Config)
	Chats func(*chat.Config)
	// Screen may change an event before it is stored.
	Screen func(bridge.Event) bridge.Event
	// Committed is told of all that anyone stores once every feature is open. It must not wait.
	Committed func(record.Writes)
	// Removed is told of a person who has lost their access, as record.UserKey names them.
	Removed func(user string)
	// Undoable is the folders, beside the workspace, that the feature's tools change.
	Undoable Folders
}

// Folders are changed by tools, and so by /undo.
type Folders interface {
	Roots() []string
	// Rescan is called once /undo or /redo has changed them.
	Rescan()
}

// A Core is what each feature works with.
type Core struct {
	Site
	Store Storage
	Talk  *intake.Talk
	// Platforms is keyed by name. It is empty where there are no chats, as in sayso run.
	Platforms map[string]bridge.Platform
	// Started is when this process began.
	Started time.Time

	// These two are made from the features' parts, so Open cannot use them yet. Tools, commands and loops can.
	Agent  *agent.Agent
	Sender *delivery.Sender

	people map[string]*access.List // by platform
	parts  []Parts
}

// HasChats reports whether any platform is served. Without one, a tool that needs a chat is left out.
func (c *Core) HasChats() bool { return len(c.Platforms) > 0 }

// Person returns the owner or member whom record.UserKey names so, and the zero Person for anyone else.
func (c *Core) Person(user string) access.Person {
	platform, id, _ := strings.Cut(user, ":")
	if people := c.people[platform]; people != nil {
		return people.Person(id)
	}
	return access.Person{}
}

// Removed tells all features that a person has lost their access.
func (c *Core) Removed(user string) {
	for _, p := range c.parts {
		if p.Removed != nil {
			p.Removed(user)
		}
	}
}

// Undoable lists the features' folders that /undo covers.
func (c *Core) Undoable() (all []Folders) {
	for _, p := range c.parts {
		if p.Undoable != nil {
			all = append(all, p.Undoable)
		}
	}
	return all
}
