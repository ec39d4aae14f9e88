package main

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/shell"
)

// bridge builds a bridge that no HTTP server stands before.
func (a *app) bridge(meter hub.Meter, links ...hub.Link) (*hub.Hub, *agent.Agent, error) {
	return a.bridgeAt("", meter, links...)
}

func (a *app) bridgeAt(triggerURL string, meter hub.Meter, links ...hub.Link) (*hub.Hub, *agent.Agent, error) {
	cfg := hub.Config{Links: links, Store: a.store, Undo: a.undo, Models: a.models, Meter: meter, Secrets: a.logs.secrets, Log: a.log,
		Model: a.Model, Reasoning: a.Reasoning, Policy: a.Policy, Profile: a.profile, AutoApprove: a.AutoApprove, ApprovalTimeout: a.ApprovalTimeout,
		TranscribeModel: a.TranscribeModel, MaxRuns: a.MaxRuns, DailyCap: a.DailyCap, TriggerURL: triggerURL, Servers: a.servers, Skills: a.skills(),
		Workspace: a.workspace, MemberWorkspace: a.ownWorkspace, Confinement: a.shell.Confinement, Volatile: a.volatile}
	cfg.Allowances = hub.Allowances{Member: a.MemberDaily, Guests: a.GuestsDaily}
	if enabled, err := tools.NewRegistry([]tools.Tool{a.shell.Tool()}, nil, a.DisabledTools); err == nil && len(enabled.All()) > 0 {
		cfg.Checks = checks{a.shell, a.ReadPaths} // a check is a command, so it goes when that tool does
	}
	b, err := hub.New(cfg)
	if err != nil {
		return nil, nil, err
	}
	worker, err := a.agentConfig(b.Tools())
	if err != nil {
		return nil, nil, err
	}
	worker.Allowance = b.Allowance
	return b, agent.New(worker), nil
}

// ownWorkspace is the folder that a chat has to itself, whether or not owners share another.
func (a *app) ownWorkspace(chat string) string {
	if a.volatile {
		return ""
	}
	return filepath.Join(a.workspaces(), strings.ReplaceAll(chat, ":", "_"))
}

// checks runs the checks of scheduled tasks, which may read what other commands may.
type checks struct {
	*shell.Runner
	readPaths []string
}

func (c checks) Check(ctx context.Context, env tools.Env, command string) (string, int, error) {
	env.ReadPaths = c.readPaths
	return c.Runner.Check(ctx, env, command)
}
