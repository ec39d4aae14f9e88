package hubtest

import (
	"errors"
	"net/http"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/hub"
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
	DailyCap                        *float64 // US dollars
	TriggerURL                      string
	// Drafts switches on Telegram's drafts.
	Drafts bool
	// Volatile has Sayso say that its store is in memory, and Unconfined why commands cannot be confined.
	Volatile   bool
	Unconfined error

	// Profiles is a folder, and "" means none.
	Profiles string
	// Env holds the features' own settings, by their variables.
	Env map[string]string
	// Network carries the features' requests. By default it refuses them all.
	Network http.RoundTripper
	// Checks runs the commands that watches check with.
	Checks hub.Checker
	// Features are added to the product's own. Each start makes them anew.
	Features []func() hub.Feature
	// Tools are added to the product's own, and to "pay".
	Tools []tools.Tool
	// Wrap puts something between the hub and the platform.
	Wrap func(bridge.Platform) bridge.Platform
}

type noNetwork struct{}

func (noNetwork) RoundTrip(r *http.Request) (*http.Response, error) {
	return nil, errors.New("this world has no network, so it cannot reach " + r.URL.Host)
}

func defaults() Settings {
	return Settings{
		Owners: []string{"1", "2"}, Model: "acme/large", Policy: approval.LowRisk, ApprovalTimeout: time.Hour,
		MaxRuns: 8, Env: map[string]string{}, Network: noNetwork{}, TriggerURL: "https://bot.example",
	}
}
