package main

import (
	"context"
	"path/filepath"

	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/sandbox"
	"github.com/sayso/sayso/internal/undo"
)

// openUndo opens the store of /undo. Where the data folder is read-only, that lasts until discard is called.
func (a *app) openUndo() (discard func()) {
	if !a.volatile {
		a.undo = undo.Open(filepath.Join(a.DataDir, "undo"),
			undo.Released{Records: a.store, Checkpoints: filepath.Join(a.DataDir, "checkpoints"), Skills: a.SkillsDir})
		return func() {}
	}
	dir, discard := sandbox.TempFolder()
	// Whoever could write the store could have /undo bring any file into the workspace.
	if dir != "" && fspath.LeadsInto(dir, append([]string{a.Workspace}, a.SandboxPaths...)...) {
		dir = "" // Each card then says that /undo cannot help.
	}
	a.undo = undo.Open(dir, undo.Released{})
	return discard
}

func (a *app) tendUndo(ctx context.Context) {
	a.undo.Run(ctx, func(err error) { a.log.Warn("the store of /undo could not be tidied", "error", err) })
}
