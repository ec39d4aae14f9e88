package hub

import (
	"context"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/chat"
	"github.com/sayso/sayso/providers"
)

// Models is the hub's view of the providers.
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
	Site
	Features []Feature
	Links    []Link
	Store    Store
	Meter    Meter

	// A chat follows these until it sets its own.
	Model     string
	Reasoning providers.Reasoning
	Policy    approval.Tier

	AutoApprove     []string
	ApprovalTimeout time.Duration
	TranscribeModel string
	MaxRuns         int
	DisabledTools   []string
	// Agent holds the agent's own settings. The hub and the features fill in the rest.
	Agent agent.Config
}
