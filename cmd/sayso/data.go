package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/internal/reader"
	"github.com/sayso/sayso/internal/wait"
)

// open opens the store and starts the background work, until stop is called.
// A command that names itself runs alone on its data folder.
func (a *app) open(ctx context.Context, command string) (stop func(), err error) {
	slog.SetDefault(a.log) // what a library logs by itself must not hold a secret either
	lock := flock.New(filepath.Join(a.DataDir, command+".lock"))
	if a.volatile = a.ReadOnlyFS; !a.volatile {
		err = a.openDisk(lock, command)
		a.volatile = errors.Is(err, syscall.EROFS) && !hasDatabase(a.DataDir)
	}
	if a.volatile {
		a.log.Warn("the data folder is read-only: all state is in memory, " +
			"and a restart loses conversations, cards and reminders")
		if a.Workspace == "" {
			a.log.Warn("file tools and commands are off; set SAYSO_WORKSPACE to give them a folder")
		}
		a.store, err = store.OpenVolatile()
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	if a.Workspace != "" {
		_ = os.MkdirAll(a.Workspace, 0o700) // one that cannot be made shows in the first tool that needs it
	}
	chores := []func(context.Context){a.models.Directory.Run, a.prune}
	if command != "" { // The others end too soon to leave that for later.
		chores = append(chores, reader.CompileInBackground)
	}
	stopChores := background(ctx, chores...)
	return func() {
		stopChores()
		if err := errors.Join(a.store.Close(), lock.Close()); err != nil {
			a.log.Warn("closing the store failed", "error", err)
		}
	}, nil
}

func (a *app) openDisk(lock *flock.Flock, command string) error {
	locked, err := true, os.MkdirAll(a.DataDir, 0o700)
	if err == nil && command != "" {
		locked, err = lock.TryLock()
	}
	if err == nil && !locked {
		return fmt.Errorf("another sayso %s is running on %s; stop it, or set another SAYSO_DATA_DIR",
			lockOwner(lock.Path()), a.DataDir)
	}
	if err == nil {
		a.store, err = store.Open(a.DataDir)
	}
	if _, unwritable := errors.AsType[*os.PathError](err); unwritable {
		return fmt.Errorf("%w\n"+
			"Make SAYSO_DATA_DIR writable, or set SAYSO_READ_ONLY_FS=true to run without what is stored there", err)
	}
	return err
}

// prune clears the store of what has outlived its time, now and then, until ctx ends.
func (a *app) prune(ctx context.Context) {
	wait.Prune(ctx, func() {
		if err := a.store.Prune(); err != nil {
			a.log.Warn("pruning failed", "error", err)
		}
	})
}

// lockOwner is the subcommand that holds a lock file, such as chat for chat-1f2e.lock.
func lockOwner(path string) string {
	command, _, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), ".lock"), "-")
	return command
}

// background runs chores until stop is called, which waits for them.
func background(ctx context.Context, chores ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, chore := range chores {
		running.Go(func() { chore(ctx) })
	}
	return func() { cancel(); running.Wait() }
}
