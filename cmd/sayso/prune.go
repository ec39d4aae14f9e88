package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/tools/files"
)

const keepFiles = 30 * 24 * time.Hour

// prune deletes what has grown old, from time to time, until ctx ends.
func (a *app) prune(ctx context.Context) {
	wait.Prune(ctx, func() {
		if err := errors.Join(a.store.Prune(), a.pruneFiles(time.Now().Add(-keepFiles))); err != nil {
			a.log.Warn("pruning failed", "error", err)
		}
	})
}

// pruneFiles deletes the files that users sent, and those that the terminal saved, before a time.
func (a *app) pruneFiles(before time.Time) (err error) {
	if a.Workspace != "" {
		err = files.PruneInbox(a.Workspace, before)
	}
	if a.volatile {
		return err
	}
	// Members have workspaces of their own even where the owners share one.
	own, _ := os.ReadDir(a.workspaces())
	for _, e := range own {
		err = errors.Join(err, files.PruneInbox(filepath.Join(a.workspaces(), e.Name()), before))
	}
	saved, _ := os.ReadDir(a.downloads()) // There is no such folder until the first file.
	for _, e := range saved {
		if info, _ := e.Info(); info != nil && info.Mode().IsRegular() && info.ModTime().Before(before) {
			err = errors.Join(err, os.Remove(filepath.Join(a.downloads(), e.Name())))
		}
	}
	return err
}
