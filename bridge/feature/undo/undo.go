// Package undo serves /undo and /redo, and gives the agent and the chats the store that records each task.
package undo

import (
	"context"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/internal/chat"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/sandbox"
	"github.com/sayso/sayso/internal/undo"
)

type feature struct {
	*hub.Core
	store *undo.Store
}

// Feature returns the feature.
func Feature() hub.Feature { return hub.Feature{Open: open} }

func open(core *hub.Core) hub.Parts {
	store, discard := openStore(core)
	f := feature{core, store}
	return hub.Parts{
		Commands: []command.Command{
			{Name: "undo", Description: "Take back the last task's changes",
				Group: command.Working, Users: command.Members, Run: f.undoTask, TimeLimit: undoTime},
			{Name: "redo", Description: "Reverse the last /undo",
				Group: command.Working, Users: command.Members, Run: f.redoTask, TimeLimit: undoTime},
			{Name: command.Diff, Users: command.Members, Run: f.showDiff},
		},
		Agent: func(c *agent.Config) { c.Undo = store },
		Chats: func(c *chat.Config) { c.Undo = store },
		Run:   f.tidy,
		Close: discard,
	}
}

// openStore opens the store. Where the data folder is read-only, it lasts until discard is called.
func openStore(core *hub.Core) (store *undo.Store, discard func()) {
	if !core.Volatile {
		return undo.Open(core.Writable("undo"), undo.Released{Records: core.Store,
			Checkpoints: core.Writable("checkpoints"), Skills: core.Places[hub.SkillsPlace]}), nil
	}
	dir, discard := sandbox.TempFolder()
	// Whoever could write the store could have /undo bring any file into the workspace.
	if dir != "" && fspath.LeadsInto(dir, append([]string{core.SharedWorkspace}, core.SandboxPaths...)...) {
		dir = "" // Each card then says that /undo cannot help.
	}
	return undo.Open(dir, undo.Released{}), discard
}

func (f feature) tidy(ctx context.Context) {
	f.store.Run(ctx, func(err error) { f.Log.Warn("the store of /undo could not be tidied", "error", err) })
}
