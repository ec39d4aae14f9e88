package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/textfile"
)

// A scanner makes one checkpoint. It follows no link.
type scanner struct {
	root    *os.Root
	vault   vault
	limits  limits
	started time.Time
	dry     bool // files are only counted, not read or stored

	known, seen  index // from the last scan, and from this one
	entries      int
	small, large int64    // the bytes of each share that are used
	uncovered    []string // what is left out although it may be people's work
}

// checkpoint records the workspace, and returns the sum of its top folder.
func (w *scanner) checkpoint(ctx context.Context) (string, error) {
	w.known = w.vault.index()
	w.seen = make(index, len(w.known))
	sum, err := w.folder(ctx, w.root, ".", work)
	if err == nil {
		err = w.vault.mark(sum)
	}
	if !maps.Equal(w.known, w.seen) {
		// This is saved after a failure too, so that a scan that ran out of time gets further the next time.
		_ = w.vault.saveIndex(w.seen) // without it, the next scan is only slower
	}
	return sum, err
}

// folder stores the listing of dir, with all that it holds, and returns its sum.
func (w *scanner) folder(ctx context.Context, dir *os.Root, name string, parent role) (string, error) {
	bases, err := w.names(dir)
	if err != nil {
		return "", err
	}
	var listing []byte
	for _, base := range bases {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		info, err := dir.Lstat(base)
		if errors.Is(err, fs.ErrNotExist) {
			continue // it was removed just now
		} else if err != nil {
			return "", unreadable{err}
		}
		name := path.Join(name, base)
		s := stateOf(info)
		switch s.role = roleOf(parent, dir, name, info); {
		case s.role == ignored:
			continue
		case s.kind == file:
			s.sum, err = w.file(dir, name, info)
		case s.kind == link:
			s.sum, err = w.link(dir, base)
		default:
			s.sum, err = w.subfolder(ctx, dir, name, s.role, bases)
		}
		if err != nil {
			return "", err
		}
		if s.kind == folder && s.sum == "" {
			s.kind, s.time = closed, info.ModTime().UnixNano()
		} else if s.role == history {
			s.time = 0 // git often writes these again with the same content
		}
		listing = appendListing(listing, base, s)
	}
	return w.store(listing)
}

// unreadable is a failure to read a folder, which leaves that folder out and does not end the scan.
type unreadable struct{ error }

// names lists dir in order, and counts its entries against the limit.
func (w *scanner) names(dir *os.Root) ([]string, error) {
	f, err := dir.Open(".")
	if err != nil {
		return nil, unreadable{err}
	}
	defer f.Close()
	bases, err := f.Readdirnames(w.limits.entries - w.entries + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, unreadable{err}
	}
	if w.entries += len(bases); w.entries > w.limits.entries {
		return nil, fmt.Errorf("the workspace has over %s files, too many for a checkpoint", clip.Count(w.limits.entries))
	}
	slices.Sort(bases)
	return bases, nil
}

// subfolder returns "" for a folder that is left out.
func (w *scanner) subfolder(ctx context.Context, parent *os.Root, name string, r role, siblings []string) (string, error) {
	base := path.Base(name)
	built := r == work && isBuilt(name, siblings)
	// Cards warn of build, dist and vendor, where people do keep files. Cargo, Maven and sbt have target to themselves.
	if r == work && IsCache(base) || built && base == "target" {
		return "", nil
	}
	if built || strings.Count(name, "/") >= maxDepth {
		return w.leaveOut(name + "/")
	}
	dir, err := parent.OpenRoot(base)
	if err != nil {
		return w.leaveOut(name + "/")
	}
	defer dir.Close()
	sum, err := w.folder(ctx, dir, name, r)
	if _, ok := errors.AsType[unreadable](err); ok {
		return w.leaveOut(name + "/")
	}
	return sum, err
}

// file returns "" for a file that is left out.
func (w *scanner) file(dir *os.Root, name string, info fs.FileInfo) (string, error) {
	used := &w.small
	if info.Size() > smallFile {
		used = &w.large
	}
	if info.Size() > w.limits.file || *used+info.Size() > w.limits.share {
		return w.leaveOut(name)
	}
	*used += info.Size()
	if w.dry {
		return "", nil
	}
	stamp := stampOf(info)
	if known := w.known[name]; known.Stamp == stamp {
		w.seen[name] = known
		return known.Sum, nil
	}
	f, size, err := textfile.Open(dir.OpenFile, info.Name())
	if err != nil {
		return w.leaveOut(name)
	}
	defer f.Close()
	sum, err := w.vault.put(io.NewSectionReader(f, 0, min(size, info.Size())))
	if err == nil && stamp.settled(w.started) {
		w.seen[name] = indexed{stamp, sum}
	}
	return sum, err
}

func (w *scanner) link(dir *os.Root, base string) (string, error) {
	target, err := dir.Readlink(base)
	if err != nil {
		return "", nil //nolint:nilerr // it was replaced just now, so there is no copy of it
	}
	return w.store([]byte(target))
}

func (w *scanner) store(content []byte) (string, error) {
	if w.dry {
		return "", nil
	}
	return w.vault.putBytes(content)
}

func (w *scanner) leaveOut(name string) (string, error) {
	w.uncovered = append(w.uncovered, name)
	return "", nil
}
