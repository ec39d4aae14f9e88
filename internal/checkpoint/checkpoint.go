// Package checkpoint records what a run does to its workspace, shows it, and takes it back.
//
// A checkpoint is a tree of objects that are named by their content, as in git,
// so that only what has changed is copied. A command's record names the
// checkpoints on either side of it; a file tool's record holds its change
// itself. Changes, Diff and Undo take a list of both kinds, the oldest first.
//
// Every access to a workspace goes through an os.Root, and no program is run.
package checkpoint

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/sayso/sayso/internal/fspath"
)

// errNoStore says that there is no folder to keep checkpoints in.
var errNoStore = errors.New("the disk is read-only, so no checkpoint can be kept")

// limits bound one checkpoint, and all that is kept for one workspace.
type limits struct {
	entries int   // files, folders and links
	file    int64 // the largest file that is copied
	// share is the bytes that are copied of small files, and again of large ones,
	// so that a folder of videos cannot crowd out the source code.
	share  int64
	stored int64 // the bytes that pruning leaves
}

const (
	smallFile = 256 << 10
	maxDepth  = 64
	maxTime   = 30 * time.Second
	keepDays  = 7
)

// A Store keeps the checkpoints of every workspace. Several goroutines and processes may share one.
type Store struct {
	dir    string
	limits limits
	others Others // nil without any
}

// Open returns the store in dir, which is made when it is first needed. With
// "", no checkpoint can be made, and only file tools' records can be used.
func Open(dir string) *Store {
	return &Store{dir: dir, limits: limits{entries: 50_000, file: 16 << 20, share: 256 << 20, stored: 2 << 30}}
}

// Check reports whether a checkpoint can be made, without copying anything. If
// it would leave out something that people may want back, uncovered says so in a sentence.
func (s *Store) Check(ctx context.Context, workspace string) (uncovered string, err error) {
	err = s.scanning(ctx, workspace, func(ctx context.Context, w *scanner) error {
		w.dry = true
		_, err := w.folder(ctx, w.root, ".", work)
		if len(w.uncovered) > 0 {
			uncovered = fmt.Sprintf("/undo will not cover %s.", list(w.uncovered, 3))
		}
		return err
	})
	return uncovered, err
}

// Begin makes a checkpoint before a command, and returns a short mark for End.
func (s *Store) Begin(ctx context.Context, workspace string) (mark []byte, err error) {
	err = s.scanning(ctx, workspace, func(ctx context.Context, w *scanner) error {
		sum, err := w.checkpoint(ctx)
		if err == nil {
			mark = fmt.Appendf(nil, "%s %d", sum, time.Now().UnixNano())
		}
		return err
	})
	return mark, err
}

// End makes a checkpoint after a command, and returns the record of what has
// changed since Begin gave mark. That is nil if nothing has.
func (s *Store) End(ctx context.Context, workspace string, mark []byte) (record []byte, err error) {
	err = s.scanning(ctx, workspace, func(ctx context.Context, w *scanner) error {
		r := commandRecord{Version: commandVersion}
		if _, err := fmt.Sscan(string(mark), &r.Before, &r.Began); err != nil {
			return fmt.Errorf("reading a checkpoint's mark: %w", err)
		}
		sum, err := w.checkpoint(ctx)
		if err != nil || sum == r.Before {
			return err
		}
		r.After, r.Time = sum, time.Now().UnixNano()
		did, err := w.vault.compare(ctx, r)
		if err == nil && !did.empty() {
			record, err = json.Marshal(r)
		}
		return err
	})
	return record, err
}

// scanning runs do with the workspace's vault locked, for a limited time.
func (s *Store) scanning(ctx context.Context, workspace string, do func(context.Context, *scanner) error) error {
	if s.dir == "" {
		return errNoStore
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxTime, fmt.Errorf("a checkpoint of the workspace takes over %s", maxTime))
	defer cancel()
	root, err := openWorkspace(workspace)
	if err != nil {
		return err
	}
	defer root.Close()
	v := s.vault(workspace)
	unlock, err := v.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return do(ctx, &scanner{root: root, vault: v, limits: s.limits, started: time.Now()})
}

// openWorkspace also makes the folder, since a command may have removed it.
func openWorkspace(dir string) (*os.Root, error) {
	if !filepath.IsAbs(dir) {
		return nil, errors.New("there is no workspace")
	}
	dir = fspath.FollowLinks(dir)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}
