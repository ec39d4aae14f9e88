package main

import (
	"strings"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/web"
)

func (a *app) agentConfig(chatTools []tools.Tool) (agent.Config, error) {
	library := a.skills()
	registry, err := tools.NewRegistry(append(a.builtins(library, chatTools), a.custom...), nil, a.DisabledTools)
	if err != nil {
		return agent.Config{}, usagef("SAYSO_TOOLS_CONFIG: %w", err)
	}
	var secretNames []string
	for _, s := range a.NamedSecrets {
		use := "in commands only"
		if len(s.Hosts) > 0 {
			use = "in commands, and in requests to " + strings.Join(s.Hosts, ", ")
		}
		secretNames = append(secretNames, "- "+s.Name+": "+use)
	}
	return agent.Config{
		Models: a.models, Helper: a.HelperModel, Fallbacks: a.FallbackModels, MaxIterations: a.MaxIterations, DailyCap: a.DailyCap,
		Fees:  web.Fees(web.Config{BraveKey: a.BraveKey, TavilyKey: a.TavilyKey, SearxngURL: a.SearxngURL}),
		Store: a.store, Undo: a.undo, Volatile: a.volatile, KeepResults: a.KeepResults, Log: a.log,
		Tools: registry.WithGroups(a.servers.Groups), SkillIndex: library.Index, Profiles: a.AgentsDir,
		Secrets: a.logs.secrets, SecretNames: secretNames, ReadPaths: a.ReadPaths, Confinement: a.shell.Confinement, Mentions: web.Mentions,
	}, nil
}

// reportAgent says what keeps the agent from being built, and which profiles are skipped, for sayso doctor.
func (a *app) reportAgent(r *report) {
	cfg, err := a.agentConfig(nil)
	if err != nil {
		r.check("Tools", err, "")
		return
	}
	_, broken := agent.New(cfg).Profiles()
	for _, problem := range broken {
		r.warn("SAYSO_AGENTS_DIR", problem.Error())
	}
}
