package undo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/textfile"
)

// tooMany is the error of a folder with more entries than one scan may have.
type tooMany int

func (n tooMany) Error() string {
	return fmt.Sprintf("there are over %s files, too many to record", human.Count(int(n)))
}

// A scanner notes what stands in a folder. It reads no file, and follows no link.
type scanner struct {
	root  *os.Root
	limit int
	began time.Time
	found snapshot
}

func (v *vault) scanner() *scanner {
	return &scanner{root: v.root, limit: v.limits.entries, began: time.Now(), found: snapshot{}}
}

// scan notes some paths with all that lies below them, and the folders on the way. The path "." is everything.
func (v *vault) scan(ctx context.Context, paths ...string) (snapshot, error) {
	s := v.scanner()
	for _, name := range paths {
		if name != "." && s.note(name).Kind != folder {
			continue
		}
		if err := s.descend(ctx, s.root, name, name); err != nil {
			return nil, err
		}
	}
	return s.found, nil
}

// look notes some names, and the folders on the way, but nothing below them.
func (v *vault) look(names []string) snapshot {
	s := v.scanner()
	for _, name := range names {
		s.note(name)
	}
	return s.found
}

// note looks at one name. One that lies behind a link or a file counts as absent.
func (s *scanner) note(name string) entry {
	if e, seen := s.found[name]; seen {
		return e
	}
	if dir := path.Dir(name); dir != "." && !s.note(dir).isFolder() {
		return entry{}
	}
	e, _ := s.describe(s.root, name, name)
	return e
}

// describe notes the entry that dir knows as local, and that the snapshot knows as name.
func (s *scanner) describe(dir *os.Root, local, name string) (entry, error) {
	info, err := dir.Lstat(local)
	if err != nil {
		return entry{}, err
	}
	e := entryOf(info, s.began)
	e.Immutable = e.Kind == file && isImmutable(name)
	switch {
	case e.Kind == special, textfile.IsDraft(info.Name()), isGitLock(name):
		return entry{}, nil
	case e.Kind == link:
		if e.Target, err = dir.Readlink(local); err != nil {
			return entry{}, err
		}
	case e.Kind == folder && (isCache(dir, local) || strings.Count(name, "/") >= maxDepth):
		e = closedFolder(info)
	}
	s.found[name] = e
	return e, nil
}

func closedFolder(info fs.FileInfo) entry {
	e := entryOf(info, time.Time{})
	e.Kind, e.Inode, e.Modified = closed, identityOf(info).inode, info.ModTime().UnixNano()
	return e
}

// descend notes all that lies in a folder. One that cannot be read is noted as closed.
func (s *scanner) descend(ctx context.Context, parent *os.Root, local, name string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	dir, bases, err := s.open(parent, local)
	if err != nil {
		return s.leaveOut(parent, local, name, err)
	}
	defer dir.Close()
	if len(s.found)+len(bases) > s.limit {
		return tooMany(s.limit)
	}
	for _, base := range bases {
		inner := path.Join(name, base)
		e, err := s.describe(dir, base, inner)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return s.leaveOut(parent, local, name, err)
		}
		if e.Kind == folder {
			if err := s.descend(ctx, dir, base, inner); err != nil {
				return err
			}
		}
	}
	return nil
}

// open lists a folder, but no further than one name past the limit.
func (s *scanner) open(parent *os.Root, local string) (dir *os.Root, bases []string, err error) {
	if dir, err = parent.OpenRoot(local); err != nil {
		return nil, nil, err
	}
	listing, err := dir.Open(".")
	if err == nil {
		defer listing.Close()
		bases, err = listing.Readdirnames(s.limit + 1)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, errors.Join(err, dir.Close())
	}
	return dir, bases, nil
}

func (s *scanner) leaveOut(parent *os.Root, local, name string, cause error) error {
	if name == "." {
		return fmt.Errorf("the workspace cannot be read: %w", cause)
	}
	delete(s.found, name)
	if info, err := parent.Lstat(local); err == nil && info.IsDir() {
		s.found[name] = closedFolder(info)
	}
	return nil
}

// IsCache reports whether a folder's name is one that tools use for dependencies and caches.
func IsCache(base string) bool {
	return isIncidental(base) || slices.Contains([]string{"node_modules", ".venv", "venv", ".tox", ".gradle", ".next",
		".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".terraform", ".dart_tool", ".cache"}, base)
}

// isCache reports whether a folder is too large and too easily made again to be worth recording.
// A name that people also use counts only with the file that gives the tool away.
func isCache(dir *os.Root, local string) bool {
	holdsAny := func(where string, names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			_, err := dir.Lstat(path.Join(where, name))
			return err == nil
		})
	}
	switch base := path.Base(local); base {
	case "target":
		return holdsAny(path.Dir(local), "Cargo.toml", "pom.xml", "build.sbt")
	case ".cache":
		return false
	case "venv", ".venv":
		return holdsAny(local, "pyvenv.cfg")
	default: // The small caches of a test run are recorded, so that a new folder can be removed along with them.
		return IsCache(base) && (!isIncidental(base) || base == ".mypy_cache")
	}
}
