package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/checkpoint"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/tools"
)

// received lists what Receive stored, a line "modification-time name" for each.
// It sets downloads apart from the files that people keep in the same folder.
const (
	received    = checkpoint.Received
	maxReceived = 4 << 20
)

// draftLife is how long nothing must have been written to a draft before it counts as abandoned.
const draftLife = 10 * time.Minute

// noteReceived adds a file to the list. It may fail, which only means that the file is never pruned.
func (w workspace) noteReceived(name string) {
	info, err := w.Lstat(name)
	if err != nil {
		return
	}
	if list, err := w.Lstat(received); err == nil && !list.Mode().IsRegular() {
		return // A command may have put a link or a pipe there.
	}
	if list, err := w.OpenFile(received, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err == nil {
		fmt.Fprintln(list, info.ModTime().UnixNano(), path.Base(name))
		list.Close()
	}
}

// PruneInbox deletes what Receive stored before the given time, unless it has been changed since.
// It also deletes the half-written files that a crash left anywhere in the workspace.
func PruneInbox(dir string, before time.Time) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	_, err := within(tools.Env{Workspace: dir}, inbox, func(w workspace) (none struct{}, err error) {
		w.sweepDrafts(time.Now().Add(-draftLife))
		if list, err := w.Lstat(received); !w.hasInbox() || err != nil || !list.Mode().IsRegular() {
			return none, nil //nolint:nilerr // nothing was received
		}
		return none, w.prune(before)
	})
	return err
}

func (w workspace) prune(before time.Time) error {
	list, err := textfile.Read(w.OpenFile, received, maxReceived)
	var kept []byte
	for line := range strings.Lines(string(list)) {
		stamp, base, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		nanos, _ := strconv.ParseInt(stamp, 10, 64)
		saved, name := time.Unix(0, nanos), inbox+"/"+path.Base(base)
		if !saved.Before(before) {
			kept = append(kept, line...)
		} else if info, _ := w.Lstat(name); info != nil && info.Mode().IsRegular() && info.ModTime().Equal(saved) {
			err = cmp.Or(err, w.Remove(name))
		}
	}
	if err != nil || len(kept) == len(list) {
		return err
	}
	return w.put(received, kept, 0)
}

// sweepDrafts passes over what it cannot read or delete, since the next pruning tries again.
func (w workspace) sweepDrafts(before time.Time) {
	visited := 0
	_ = fs.WalkDir(w.FS(), ".", func(name string, d fs.DirEntry, err error) error {
		switch visited++; {
		case visited > maxVisited:
			return fs.SkipAll
		case err != nil, d.IsDir() && checkpoint.IsCache(d.Name()):
			return fs.SkipDir
		case d.Type().IsRegular() && checkpoint.IsDraft(d.Name()):
			if info, err := d.Info(); err == nil && info.ModTime().Before(before) {
				_ = w.Remove(name)
			}
		}
		return nil
	})
}
