package main

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools"
)

// site is what the features may know of the settings. The store must be open.
func (a *app) site() hub.Site {
	site := hub.Site{
		Log: a.log, Secrets: a.logs.secrets, NamedSecrets: a.NamedSecrets, Getenv: a.Getenv, Environ: a.Environ(),
		Client: a.client, Proxy: a.Proxy(), PublicURL: a.PublicURL, URL: a.routesURL,
		Models: a.models.Directory, DailyCap: a.DailyCap, DefaultProfile: a.profile,
		Confinement: a.shell.Confinement, Checks: a.checks(),
		DataDir: a.DataDir, Volatile: a.volatile, SharedWorkspace: a.Workspace,
		SandboxPaths: a.SandboxPaths, OwnPaths: a.OwnPaths(), Places: a.places(),
	}
	if a.UserFile != "" {
		site.SettingsDir = filepath.Dir(a.UserFile)
	}
	return site
}

func (a *app) places() map[string]string {
	paths := map[string]string{}
	for _, p := range a.Places {
		paths[p.Entry] = p.Path
	}
	return paths
}

// openHub opens the features and the agent. Without links there are no chats.
func (a *app) openHub(ctx context.Context, meter hub.Meter, links ...hub.Link) (*hub.Hub, error) {
	h, err := hub.Open(ctx, hub.Config{
		Site: a.site(), Features: append(slices.Clip(a.features), a.commandFeature()),
		Links: links, Store: a.store, Meter: meter,
		Model: a.models.Model, Reasoning: a.models.Reasoning, TranscribeModel: a.models.Transcribe,
		Policy: a.Policy, AutoApprove: a.AutoApprove, ApprovalTimeout: a.ApprovalTimeout,
		MaxRuns: a.MaxRuns, DisabledTools: a.DisabledTools,
		Agent: agent.Config{
			Helper: a.models.Helper, Fallbacks: a.models.Fallbacks,
			MaxIterations: a.MaxIterations, KeepResults: a.KeepResults,
			Profiles: a.AgentsDir, ReadPaths: a.ReadPaths, SecretNames: describeSecrets(a.NamedSecrets),
		},
	})
	if errors.Is(err, tools.ErrSameName) {
		return nil, usagef("SAYSO_TOOLS_CONFIG: %w", err)
	}
	return h, err
}

// describeSecrets tells the model where each secret can be used.
func describeSecrets(all []secret.Named) (lines []string) {
	for _, s := range all {
		use := "in commands only"
		if len(s.Hosts) > 0 {
			use = "in commands, and in requests to " + strings.Join(s.Hosts, ", ")
		}
		lines = append(lines, "- "+s.Name+": "+use)
	}
	return lines
}
