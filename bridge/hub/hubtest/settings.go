package hubtest

import (
	"context"
	"net/http"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/tools"
)

// Settings are what an operator would set. A change takes effect at the next start.
type Settings struct {
	Owners                          []string
	Model, TranscribeModel, Profile string
	Policy                          approval.Tier
	AutoApprove                     []string
	ApprovalTimeout                 time.Duration
	MaxRuns                         int
	// DailyCap and the allowances are in US dollars.
	DailyCap                        *float64
	MemberAllowance, GuestAllowance float64
	TriggerURL                      string
	// Drafts switches on Telegram's drafts.
	Drafts bool
	// Volatile has Sayso say that its store is in memory, and Unconfined why commands cannot be confined.
	Volatile   bool
	Unconfined error

	// Profiles and Skills are folders, and "" means none.
	Profiles, Skills string
	// MCP carries the requests to MCP servers. Without it there are none.
	MCP http.RoundTripper
	// Checks runs the commands that watches check with.
	Checks Checker
	// Tools are added to the product's own, and to "pay".
	Tools []tools.Tool
	// Wrap puts something between the hub and the platform.
	Wrap func(bridge.Platform) bridge.Platform
}

// A Checker stands in for the shell that runs the checks of watches.
type Checker interface {
	Check(ctx context.Context, env tools.Env, command string) (output string, status int, err error)
	DescribeCheck(env tools.Env, command string) (remarks string, err error)
}

func defaults() Settings {
	return Settings{
		Owners: []string{"1", "2"}, Model: "acme/large", Policy: approval.LowRisk, ApprovalTimeout: time.Hour,
		MaxRuns: 8, MemberAllowance: 2, GuestAllowance: 1, TriggerURL: "https://bot.example",
	}
}
