package hub

import (
	"context"
	"log/slog"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/chat"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/mcp"
	"github.com/sayso/sayso/tools/skills"
)

// Models is the bridge's view of the providers.
type Models interface {
	agent.Models
	// Providers lists those that are set up, and Models one's models, newest first.
	Providers(ctx context.Context) []string
	Models(ctx context.Context, provider string) ([]providers.Info, error)
	chat.Speech
}

// A Meter counts what happens, for metrics.
type Meter interface {
	ModelCalled(agent.Usage)
	RunEnded(outcome string)
	CardSettled(outcome string)
	SendFailed(platform string)
}

// A Link is a platform with the people who may use it.
type Link struct {
	Platform bridge.Platform
	// Owners are user ids. Without any, the first to give the pairing code is the owner.
	Owners []string
	// Places are the ids of chats, channels and servers where guests may talk.
	Places []string
}

// Config is what a Hub works with.
type Config struct {
	Links   []Link
	Store   Store
	Models  Models
	Meter   Meter
	Undo    *undo.Store // The agent must have the same one.
	Secrets secret.Set
	Log     *slog.Logger

	// The operator's settings, which a chat follows until it sets its own.
	Model     string
	Reasoning providers.Reasoning
	Policy    approval.Tier
	Profile   string

	AutoApprove     []string
	ApprovalTimeout time.Duration
	TranscribeModel string
	MaxRuns         int
	DailyCap        *float64
	Allowances      Allowances
	// Workspace gives a chat's folder, or "" if the chat can have none.
	Workspace func(chat string) string
	// Confinement says why commands cannot be confined, if they cannot.
	Confinement func() error
	// Volatile says that the store lives in memory.
	Volatile bool

	// Each of the rest may be left out, and its feature is then missing.

	// MemberWorkspace gives the folder of a member's chat. It must not be one that owners share.
	MemberWorkspace func(chat string) string
	// Checks runs the commands that watches check with.
	Checks Checker
	// Servers and Skills are what /mcp and /skills manage. The agent must have the same ones.
	Servers *mcp.Servers
	Skills  *skills.Library
	// TriggerURL is the address at which others reach the handler that Triggers returns.
	TriggerURL string
}

// A Checker runs a command that an owner approved once, together with its schedule. A shell.Runner is one.
type Checker interface {
	// Check runs the command. It fails only if the command could not be run.
	Check(ctx context.Context, env tools.Env, command string) (output string, status int, err error)
	// DescribeCheck returns what the card must say beside the command's text, such as the secrets that it gets.
	DescribeCheck(env tools.Env, command string) (remarks string, err error)
}

func (c *Config) workspace(chat string, role record.Role) string {
	switch {
	case role != record.Member:
		return c.Workspace(chat)
	case c.MemberWorkspace != nil:
		return c.MemberWorkspace(chat)
	}
	return ""
}
