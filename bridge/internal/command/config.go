package command

import (
	"context"
	"io"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/feature/jobs"
	"github.com/sayso/sayso/bridge/feature/schedule"
	"github.com/sayso/sayso/bridge/internal/access"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/mcp"
	"github.com/sayso/sayso/tools/memory"
	"github.com/sayso/sayso/tools/skills"
)

// Config is what commands work with, beside their chat.
type Config struct {
	Store     Store
	Models    Models
	Agent     Agent
	Files     Files
	Scheduler *schedule.Scheduler
	Jobs      *jobs.Jobs
	Talk      *intake.Talk
	Undo      *undo.Store
	Secrets   secret.Set
	// Servers and Skills are nil in a program that has none.
	Servers *mcp.Servers
	Skills  *skills.Library
	// People and Platforms are keyed by the platform's name.
	People    map[string]*access.List
	Platforms map[string]bridge.Platform

	// Profile is the agent profile of a chat that has chosen none.
	Profile    string
	DailyCap   *float64
	Allowances access.Allowances
	// Confinement says why commands cannot be confined, if they cannot.
	Confinement func() error
	// Volatile says that the store lives in memory.
	Volatile bool
}

// A Store holds the records that commands show.
type Store interface {
	Entries(conversation string, from int, visit func(journal.Entry) bool) error
	Usage(since time.Time, visit func(agent.Usage)) error
	Audit(chat string, limit int) ([]record.Audited, error)
	Notes(user string) ([]memory.Note, error)
	DeleteNote(user string, id int64) error
}

// Models lists and opens models.
type Models interface {
	agent.Models
	Providers(ctx context.Context) []string
	Models(ctx context.Context, provider string) ([]providers.Info, error)
}

// An Agent can say what it would be given.
type Agent interface {
	Measure(ctx context.Context, job agent.Assignment, s agent.Settings, model providers.Info) (int, error)
	Profiles() (good []agent.Profile, broken []error)
}

// Files keeps a file until it is sent.
type Files interface {
	Keep(ctx context.Context, to bridge.Address, name string, content io.Reader, size int64) (tools.File, error)
	MaxFile(to bridge.Address) int64
}
