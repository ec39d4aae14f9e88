package main

import (
	"context"

	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/internal/doctor"
	"github.com/sayso/sayso/internal/sandbox"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/shell"
)

// loadCommands sets shell even when it returns an error.
func (a *app) loadCommands() (err error) {
	secrets := map[string]string{}
	for _, s := range a.NamedSecrets {
		secrets[s.Name] = s.Value
	}
	a.shell = shell.New(shell.Config{
		Off: !a.Sandbox, Paths: a.SandboxPaths, Readable: []string{a.places()[hub.SkillsPlace]}, Hidden: a.OwnPaths(),
		Environ: a.Environ(), Secrets: secrets, DataDir: a.writableDataDir,
		MemoryMB: a.CommandMemoryMB, TempMB: a.CommandTempMB, Processes: a.CommandProcesses, MaxCommands: a.MaxCommands,
	})
	a.custom, err = a.shell.Custom(a.ToolsConfig)
	return err
}

// writableDataDir is "" on a read-only disk, which is known only once the store is open.
func (a *app) writableDataDir() string {
	if a.volatile {
		return ""
	}
	return a.DataDir
}

// commandFeature offers the tools that run commands. It is not in the
// list of features, since the others and the gate depend on its sandbox.
func (a *app) commandFeature() hub.Feature {
	return hub.Feature{Open: func(core *hub.Core) hub.Parts {
		all := a.custom
		if core.HasWorkspace() {
			all = append([]tools.Tool{a.shell.Tool()}, all...)
		}
		// A command that was killed along with an earlier Sayso has left its temporary folder.
		sweep := func(context.Context) { sandbox.Sweep() }
		return hub.Parts{Tools: all, Run: sweep, Doctor: a.checkConfinement, Close: a.shell.Close}
	}}
}

func (a *app) checkConfinement(_ context.Context, r *doctor.Report) {
	if err := a.shell.Confinement(); err != nil {
		r.Warn("SAYSO_SANDBOX", "commands are not confined, so each one asks: "+err.Error())
	} else {
		r.Check("SAYSO_SANDBOX", nil, "the kernel confines commands")
	}
}

// checks returns nil if the tool for commands is switched off, since a check is a command.
func (a *app) checks() hub.Checker {
	if enabled, _ := tools.NewRegistry([]tools.Tool{a.shell.Tool()}, nil, a.DisabledTools); len(enabled.All()) == 0 {
		return nil
	}
	return checker{a.shell, a.ReadPaths}
}

// A checker runs the checks of scheduled tasks, which may read what other commands may.
type checker struct {
	*shell.Runner
	readPaths []string
}

func (c checker) Check(ctx context.Context, env tools.Env, command string) (string, int, error) {
	env.ReadPaths = c.readPaths
	return c.Runner.Check(ctx, env, command)
}
