package undo

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/sayso/sayso/internal/digest"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/textfile"
)

// The parts of a vault. Only the ledger is ever changed, so replacing it commits all the rest.
const (
	ledgerFile = "ledger"
	lockFile   = "lock"
	// uncountedFile exists while the ledger's count of bytes may be too low.
	uncountedFile = "uncounted"
	listsDir      = "lists"   // snapshots and changes
	partsDir      = "parts"   // pieces of files, named by their sums
	wholeDir      = "whole"   // clones and links of large files
	writersDir    = "writers" // a file for each writer, locked for as long as it lives
)

const lockPoll = 10 * time.Millisecond

var errTooSlow = fmt.Errorf("it takes over %.0f minutes", maxTime.Minutes())

// A vault is all that is kept for one folder, while its lock is held.
type vault struct {
	*Store
	ledger
	dir  string
	root *os.Root // of the folder; nil where that is not needed
	lock *flock.Flock

	baseline snapshot // once it has been read
	intake   intake
	// target is the task that is being moved or adopted, which must not be dropped to make room.
	target *task
	// resumed is the unfinished move that was finished when the vault was opened, if there was one.
	resumed *move
}

// key names a folder. One in the data folder is named from there, so that the two can be moved together.
func (s *Store) key(folder string) string {
	if name, ok := fspath.Below(folder, filepath.Dir(s.dir)); ok {
		return name
	}
	return filepath.Clean(folder)
}

func (s *Store) vaultDir(folder string) string {
	return filepath.Join(s.dir, digest.Of(s.key(folder))[:32])
}

// knows reports whether anything was ever recorded of a folder.
func (s *Store) knows(folder string) bool {
	_, err := os.Stat(filepath.Join(s.vaultDir(folder), ledgerFile))
	return s.dir != "" && err == nil
}

// open locks a folder's vault, and finishes what a crash left unfinished there.
func (s *Store) open(ctx context.Context, folder string) (*vault, error) {
	switch {
	case s.dir == "":
		return nil, errNoStore
	case !filepath.IsAbs(folder):
		return nil, errors.New("there is no workspace")
	}
	v, err := s.lockVault(ctx, s.vaultDir(folder))
	if err != nil {
		return nil, err
	}
	v.Folder = s.key(folder)
	folder = fspath.FollowLinks(folder)
	if err = os.MkdirAll(folder, 0o700); err == nil { // A command may have removed it.
		v.root, err = os.OpenRoot(folder)
	}
	if err == nil {
		err = v.recover(ctx)
	}
	if err != nil {
		v.close()
		return nil, err
	}
	return v, nil
}

// with runs do on a folder's vault, for a limited time.
func (s *Store) with(ctx context.Context, folder string, do func(context.Context, *vault) error) error {
	ctx, cancel := limitTime(ctx)
	defer cancel()
	v, err := s.open(ctx, folder)
	if err != nil {
		return err
	}
	defer v.close()
	return do(ctx, v)
}

func limitTime(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, maxTime, errTooSlow)
}

// lockVault keeps other goroutines and processes out of a vault, and reads its ledger.
func (s *Store) lockVault(ctx context.Context, dir string) (*vault, error) {
	v := &vault{Store: s, dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	for _, part := range []string{listsDir, partsDir, wholeDir, writersDir} {
		if err := os.MkdirAll(v.path(part), 0o700); err != nil {
			return nil, fmt.Errorf("the folder for copies cannot be made: %w", err)
		}
	}
	if _, err := v.lock.TryLockContext(ctx, lockPoll); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	err := readGob(v.path(ledgerFile), &v.ledger)
	if _, uncounted := os.Stat(v.path(uncountedFile)); err == nil && uncounted == nil {
		err = v.collect()
	}
	if err != nil {
		v.close()
		return nil, err
	}
	return v, nil
}

func (v *vault) close() {
	if v.root != nil {
		_ = v.root.Close()
	}
	_ = v.lock.Close()
}

func (v *vault) path(parts ...string) string { return filepath.Join(v.dir, filepath.Join(parts...)) }

// openFile opens a plain file of the folder, and does not wait if a pipe has taken its place.
func (v *vault) openFile(name string) (*os.File, error) {
	f, _, err := textfile.Open(v.root.OpenFile, name)
	return f, err
}

// commit makes the ledger durable with all that it names, and then deletes what it no longer names.
func (v *vault) commit() error {
	v.dropSurplusTasks()
	if err := v.flush(); err != nil {
		return err
	}
	if err := v.saveLedger(); err != nil {
		return err
	}
	v.intake = intake{}
	return v.tidy()
}

func (v *vault) saveLedger() error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(v.ledger); err != nil {
		return err
	}
	return textfile.Save(v.path(ledgerFile), data.Bytes())
}

// recover finishes the records of those who died at work.
func (v *vault) recover(ctx context.Context) (err error) {
	switch {
	case v.Moving != nil:
		v.resumed = v.Moving
		err = v.resumeMove(ctx)
	case v.Edit != nil:
		err = v.finishEdit(ctx, v.Edit.Writer.isLate())
	}
	if dead := v.deadWriters(); err == nil && len(dead) > 0 {
		err = v.retire(ctx, dead, slices.ContainsFunc(dead, writer.isLate))
	}
	return err
}

// saveList stores a snapshot or a list of changes under a new name. An empty one has the name "".
func saveList[M ~map[string]V, V any](v *vault, list M) (string, error) {
	if len(list) == 0 {
		return "", nil
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(list); err != nil {
		return "", err
	}
	name := rand.Text()
	v.intake.unsynced = append(v.intake.unsynced, v.path(listsDir, name))
	return name, os.WriteFile(v.path(listsDir, name), data.Bytes(), 0o600)
}

func loadList[M ~map[string]V, V any](v *vault, name string) (M, error) {
	list := M{}
	if name == "" {
		return list, nil
	}
	return list, readGob(v.path(listsDir, name), &list)
}

// readGob leaves into as it is if the file is missing, as it can be in a backup that was made while Sayso worked.
func readGob[T any](path string, into *T) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(into) != nil {
		return fmt.Errorf("%s is damaged; delete it to record anew", path)
	}
	return err
}

func (v *vault) loadBaseline() (_ snapshot, err error) {
	if v.baseline == nil {
		v.baseline, err = loadList[snapshot](v, v.Baseline)
	}
	return v.baseline, err
}

func (v *vault) setBaseline(now snapshot) (err error) {
	v.baseline, v.BaselineWhole = now, nil
	for _, e := range now {
		if e.Whole != "" {
			v.BaselineWhole = append(v.BaselineWhole, e.Whole)
		}
	}
	v.Baseline, err = saveList(v, now)
	return err
}
