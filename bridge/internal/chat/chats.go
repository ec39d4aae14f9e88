// Package chat gives each chat one event loop, which alone changes that chat.
//
// The loop takes an event from the inbox, works out a change, commits it, and
// only then starts or wakes anything. It waits for nothing but the store:
// runs, slow commands and downloads are routines that report back to it. Runs
// and what they wait for are stored data, so a chat that only waits has no loop.
package chat

import (
	"context"
	"log/slog"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/access"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/internal/delivery"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/internal/pool"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/providers"
)

// A Store holds chats and their inboxes.
type Store interface {
	Chat(key string) (record.Chat, error)
	Arrivals(chat string, after int64, limit int) ([]record.Arrival, error)
	NextPost(lane string) (*record.Post, error)
	Tagged(tag string) (string, error)
	Value(scope, key string) (string, error)
	Entries(conversation string, from int, visit func(journal.Entry) bool) error
	Commit(record.Change) error
	// Retry repeats a call to the store until it works or ctx ends.
	Retry(ctx context.Context, call func() error) error
}

// An Agent does the runs. It alone writes the journal.
type Agent interface {
	Run(ctx context.Context, a agent.Assignment, host agent.Host) error
	Decide(conversation string, calls []string, d journal.Decision, text string) (agent.Step, error)
	ModelOf(a agent.Assignment, s agent.Settings) (string, error)
	Charge(ctx context.Context, a agent.Assignment, service string, purpose agent.Purpose, usd float64) error
	Abandon(a agent.Assignment, how agent.Abandonment) (agent.Step, error)
}

// A Meter counts what happens, for metrics.
type Meter interface {
	ModelCalled(agent.Usage)
	RunEnded(outcome string)
	CardSettled(outcome string)
}

// Defaults are the operator's settings, which a chat follows until it sets its own.
type Defaults struct {
	Model       string
	Reasoning   providers.Reasoning
	Policy      approval.Tier
	Profile     string
	AutoApprove []string
	Transcriber string
}

// Config is what the chats work with.
type Config struct {
	Defaults        Defaults
	ApprovalTimeout time.Duration
	// Workspace gives the folder of a chat's runs for a role, or "" if there is none.
	Workspace func(chat string, role record.Role) string

	Store    Store
	Agent    Agent
	Models   agent.Models
	Slots    *Slots
	Commands *command.Set
	Sender   *delivery.Sender
	Speech   Speech
	Talk     *intake.Talk
	// People and Platforms are keyed by the platform's name.
	People    map[string]*access.List
	Platforms map[string]bridge.Platform

	// Features fill in these four.
	Schedules Schedules
	Jobs      Jobs
	Undo      *undo.Store
	// Notes gives the prompt's lines for the notes about a person that were saved before a time.
	Notes func(user string, before time.Time) ([]string, error)

	// Started is when this process began. What arrived before may be why the last one ended.
	Started time.Time
	Secrets secret.Set
	Meter   Meter
	Log     *slog.Logger
}

// Loops is the event loops of the chats that have something to do.
type Loops struct{ pool *pool.Pool[*loop] }

// Start returns Loops that work until ctx ends.
func Start(ctx context.Context, cfg Config) Loops {
	return Loops{pool.New(ctx, func(key string) *loop { return newLoop(&cfg, key) })}
}

// Arrived tells a chat that its inbox holds something, or that it has work left from before the start.
func (ls Loops) Arrived(key string) {
	ls.pool.Wake(key, func(l *loop) { l.backlog.arrived.Store(true) })
}

// Idle reports whether no chat is at work.
func (ls Loops) Idle() bool { return ls.pool.Idle() }

// Wait returns once every loop has ended. Their context must have ended.
func (ls Loops) Wait() { ls.pool.Wait() }
