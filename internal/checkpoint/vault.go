package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// errGone says that an object was pruned, or was damaged by a power cut.
var errGone = errors.New("the checkpoint is no longer kept")

// The parts of a vault.
const (
	objectsDir  = "objects"  // contents and listings, by their sums
	marksDir    = "marks"    // an empty file for each checkpoint, modified when it was last made
	progressDir = "progress" // how far each undo has come
	indexFile   = "index"
	lockFile    = "lock"
)

const (
	sumLength = 64
	lockPoll  = 10 * time.Millisecond
)

// A vault is the folder that holds one workspace's checkpoints. Its dir is "" if the store has no folder.
type vault struct{ dir string }

func (s *Store) vault(workspace string) vault {
	if s.dir == "" {
		return vault{}
	}
	return vault{filepath.Join(s.dir, Sum([]byte(filepath.Clean(workspace)))[:sumLength/2])}
}

func (v vault) path(parts ...string) string { return filepath.Join(v.dir, filepath.Join(parts...)) }

// lock keeps other goroutines and processes from writing to the vault, and from pruning it.
func (v vault) lock(ctx context.Context) (unlock func(), err error) {
	if v.dir == "" {
		return func() {}, nil
	}
	for _, part := range []string{objectsDir, marksDir, progressDir} {
		if err := os.MkdirAll(v.path(part), 0o700); err != nil {
			return nil, fmt.Errorf("the folder for checkpoints cannot be made: %w", err)
		}
	}
	lock := flock.New(v.path(lockFile))
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return func() { _ = lock.Close() }, nil
}

func (v vault) has(sum string, size int64) bool {
	info, err := os.Stat(v.path(objectsDir, sum))
	return err == nil && info.Size() == size
}

// put stores content, unless the vault has it, and returns its sum.
func (v vault) put(content *io.SectionReader) (string, error) {
	sum, err := sumOf(io.NewSectionReader(content, 0, content.Size()))
	if err != nil || v.has(sum, content.Size()) {
		return sum, err
	}
	draft, err := os.CreateTemp(v.path(objectsDir), "draft-")
	if err != nil {
		return "", err
	}
	// The sum is made again, since the file may have changed in between. Syncing each
	// copy would make a first checkpoint take minutes, so read checks the sum instead.
	sum, err = sumOf(io.TeeReader(content, draft))
	if err = cmp.Or(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), v.path(objectsDir, sum))
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return sum, err
}

func (v vault) putBytes(content []byte) (string, error) {
	return v.put(io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
}

// read returns the content of a state, or errGone.
func (v vault) read(s state) ([]byte, error) {
	if s.inline != nil {
		return *s.inline, nil
	}
	if v.dir == "" || len(s.sum) != sumLength {
		return nil, errGone
	}
	content, err := os.ReadFile(v.path(objectsDir, s.sum))
	if errors.Is(err, os.ErrNotExist) || err == nil && Sum(content) != s.sum {
		return nil, errGone
	}
	return content, err
}

// entries returns what a recorded folder holds. Anything else holds nothing.
func (v vault) entries(s state) (map[string]state, error) {
	if s.kind != folder {
		return map[string]state{}, nil
	}
	listing, err := v.read(s)
	if err != nil {
		return nil, err
	}
	return parseListing(listing)
}

// mark keeps a checkpoint from being pruned for the next days.
func (v vault) mark(sum string) error {
	if os.Chtimes(v.path(marksDir, sum), time.Time{}, time.Now()) == nil {
		return nil
	}
	return os.WriteFile(v.path(marksDir, sum), nil, 0o600)
}
