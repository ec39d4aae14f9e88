package files

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/sayso/sayso/internal/digest"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/textfile"
)

// The most that one snapshot holds.
const (
	maxKept    = 4 << 20
	maxEntries = 1000
)

// An entry is a file, a folder or a link.
type entry struct {
	below string // the path under the snapshot's name
	mode  fs.FileMode
	size  int64
	data  []byte // a file's content or a link's target
}

// A snapshot is what stands at a name: nothing, one entry, or a folder and all below it.
type snapshot struct {
	entries []entry
	// sum changes with any name, kind or content. It is "" for nothing. Stored cards depend on how it is made.
	sum string
	// partial is set when some content was not read, and crowded when some entries are missing.
	partial, crowded bool
}

func (w workspace) snapshot(top string) (snapshot, error) {
	var s snapshot
	info, err := w.Lstat(top)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return s, err
	}
	hash, room := sha256.New(), int64(maxKept)
	add := func(name string, info fs.FileInfo) (err error) {
		e := entry{below: strings.TrimPrefix(name, top), mode: info.Mode(), size: info.Size()}
		switch {
		case e.mode.Type() == fs.ModeSymlink:
			var target string
			target, err = w.Readlink(name)
			e.data = []byte(target)
		case e.mode.IsRegular() && e.size <= room:
			e.data, err = textfile.Read(w.OpenFile, name, room)
			room -= e.size
		case !e.mode.IsDir():
			s.partial = true
			fmt.Fprintln(hash, e.size, info.ModTime().UnixNano())
		}
		fmt.Fprint(hash, e.line())
		s.entries = append(s.entries, e)
		return err
	}
	if !info.IsDir() {
		err = add(top, info)
	} else {
		err = fs.WalkDir(w.FS(), top, func(name string, d fs.DirEntry, err error) error {
			if s.crowded = len(s.entries) > maxEntries; s.crowded {
				return fs.SkipAll
			}
			if err == nil {
				info, err = d.Info()
			}
			if err != nil {
				return err
			}
			return add(name, info)
		})
	}
	s.sum = hex.EncodeToString(hash.Sum(nil))
	return s, err
}

// fileSnapshot is the snapshot that a file with this content will have.
func fileSnapshot(content []byte, mode fs.FileMode) snapshot {
	e := entry{mode: mode, size: int64(len(content)), data: content}
	return snapshot{entries: []entry{e}, sum: digest.Of(e.line())}
}

// line is an entry's part in the sum of its snapshot.
func (e entry) line() string {
	return fmt.Sprintf("%q %d %x\n", e.below, e.mode.Type(), sha256.Sum256(e.data))
}

func (s snapshot) exists() bool { return s.sum != "" }

// content is nil unless the snapshot holds one plain file.
func (s snapshot) content() []byte {
	if !s.exists() || !s.entries[0].mode.IsRegular() {
		return nil
	}
	return s.entries[0].data
}

// text reads a snapshot of one text file, in the named encoding if there is one.
func (s snapshot) text(encoding string) (string, textfile.Encoding, error) {
	switch {
	case !s.exists() || !s.entries[0].mode.IsRegular():
		return "", textfile.Encoding{}, errors.New("it is not a file")
	case s.partial:
		return "", textfile.Encoding{}, fmt.Errorf("it is over %s", human.Size(maxKept))
	}
	return textfile.DecodeAs(s.content(), encoding)
}

// mode gives the permissions that a replacement should keep, or 0 if there is nothing to replace.
func (s snapshot) mode() fs.FileMode {
	if len(s.entries) == 0 {
		return 0
	}
	return s.entries[0].mode.Perm()
}

// put creates or replaces a file, with the folders above it. A mode of 0 is the default.
func (w workspace) put(name string, data []byte, mode fs.FileMode) error {
	if err := w.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return textfile.Replace(w.Root, name, data, mode)
}

func (w workspace) move(from, to string) error {
	if err := w.MkdirAll(path.Dir(to), 0o777); err != nil {
		return err
	}
	defer textfile.SyncFolder(w.Root, from)
	defer textfile.SyncFolder(w.Root, to)
	return w.Rename(from, to)
}

func (w workspace) remove(name string) error {
	defer textfile.SyncFolder(w.Root, name)
	return w.RemoveAll(name)
}
