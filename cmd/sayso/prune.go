package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/tools/files"
)

// prune clears away Sayso's own leftovers, from time to time, until ctx ends. It deletes no file of a user's.
func (a *app) prune(ctx context.Context) {
	wait.Prune(ctx, func() {
		if err := a.store.Prune(); err != nil {
			a.log.Warn("pruning failed", "error", err)
		}
		a.sweepDrafts()
	})
}

func (a *app) sweepDrafts() {
	if a.Workspace != "" {
		files.SweepDrafts(a.Workspace)
	}
	if a.volatile {
		return
	}
	// Members have workspaces of their own even where the owners share one.
	own, _ := os.ReadDir(a.workspaces())
	for _, e := range own {
		files.SweepDrafts(filepath.Join(a.workspaces(), e.Name()))
	}
}
