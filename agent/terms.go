package agent

import (
	"cmp"
	"context"

	"github.com/sayso/sayso/agent/internal/owntools"
	"github.com/sayso/sayso/tools"
)

const subAgentSteps = 30

// The terms of a run are what it may use, and for how long: its tools, its steps, and its profile.
type terms struct {
	tools   tools.Registry
	steps   int
	profile Profile
	// broken is why the run must fail at its next step, such as a profile that is gone.
	broken error

	// chosen gives the settings that the profile is laid over: the host's, or those of a sub-agent's parent.
	chosen func(context.Context) (Settings, error)
	// narrowOnly says that the profile may lower the policy, but not raise it.
	narrowOnly bool
}

// settings are those that hold for the run's next step.
func (t terms) settings(ctx context.Context) (Settings, error) {
	if t.broken != nil {
		return Settings{}, failf("I cannot go on: %v. Mend its file, or pick another /agent.", t.broken)
	}
	s, err := t.chosen(ctx)
	if err != nil {
		return s, err
	}
	return t.profile.over(s, s.Strict || t.narrowOnly), nil
}

// under narrows the terms to a profile.
func (t terms) under(profiles profileFolder, name string) terms {
	profile, err := profiles.find(name)
	t.profile, t.tools, t.broken = profile, profile.narrow(t.tools), cmp.Or(err, t.broken)
	return t
}

// forSubAgent gives the terms of a sub-agent, which never gets more than its parent has.
func (t terms) forSubAgent(profiles profileFolder, args owntools.SpawnArgs) terms {
	return terms{
		tools: t.tools.Filter(func(s tools.Spec) bool { return s.Name != owntools.Spawn }),
		steps: min(subAgentSteps, t.steps), broken: t.broken, narrowOnly: true,
		chosen: func(ctx context.Context) (Settings, error) {
			s, err := t.settings(ctx)
			s.Model = cmp.Or(args.Model, s.Model)
			return s, err
		},
	}.under(profiles, args.Agent)
}

// settingsOf asks a host for its settings. A host that gives none ends the run, with its reason.
func settingsOf(host Host) func(context.Context) (Settings, error) {
	return func(ctx context.Context) (Settings, error) {
		s, err := host.Settings(ctx)
		if err != nil {
			return s, cmp.Or(context.Cause(ctx), failf("%v", err))
		}
		return s, nil
	}
}

// gets reports whether a tool exists for this user in this chat.
func (a Assignment) gets(s tools.Spec) bool {
	switch {
	case s.Audience == tools.Everyone:
		return true
	case a.Guest, a.Member && !s.Members:
		return false
	}
	return s.Audience != tools.PrivateChats || a.Private
}

// builtin finds a tool outside groups, and so asks no server. It is the zero Tool if there is none.
func builtin(registry tools.Registry, name string) tools.Tool {
	for _, tool := range registry.All() {
		if tool.Name == name {
			return tool
		}
	}
	return tools.Tool{}
}
