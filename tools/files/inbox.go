package files

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/textfile"
)

const (
	inbox        = "inbox"
	maxNamesakes = 10_000
)

// inInbox ignores case, as some file systems do.
func inInbox(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return strings.EqualFold(top, inbox)
}

// Save stores a file that a user sent under inbox/, and returns its path in
// the workspace. A name that other content has taken gets a number; the same
// name and content give the same path again.
func Save(dir, name string, data []byte) (relativePath string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("the workspace cannot be created: %w", cause(err))
	}
	return within(dir, inbox, func(w workspace) (string, error) {
		if err := w.Mkdir(inbox, 0o777); err != nil && !w.hasInbox() {
			return "", fmt.Errorf("the folder cannot be created: %w", cause(err))
		}
		stem, extension := safeName(name)
		for n := 1; n <= maxNamesakes; n++ {
			name := inbox + "/" + stem + extension
			if n > 1 {
				name = fmt.Sprintf("%s/%s-%d%s", inbox, stem, n, extension)
			}
			err := w.claim(name, data)
			if err == nil {
				w.noteReceived(name)
			}
			if !errors.Is(err, fs.ErrExist) {
				return name, err
			}
		}
		return "", errors.New("too many files have this name; send it under another")
	})
}

// hasInbox accepts no link: saving and pruning need no tap, so they must not reach other folders.
func (w workspace) hasInbox() bool {
	info, err := w.Lstat(inbox)
	return err == nil && info.IsDir()
}

// claim makes name hold data, or fails with fs.ErrExist if it holds something else.
func (w workspace) claim(name string, data []byte) error {
	if _, err := w.Lstat(name); err != nil {
		draft := inbox + "/.sayso-" + rand.Text()
		if err := w.put(draft, entry{Data: data}); err != nil {
			return err
		}
		defer func() { _ = w.remove(draft) }()
		// A link, unlike a rename, cannot overwrite what another chat has just saved.
		if err := w.Link(draft, name); err == nil {
			return nil
		} else if !errors.Is(err, fs.ErrExist) {
			return w.Rename(draft, name) // this file system has no links
		}
	}
	if held, err := textfile.Read(w.OpenFile, name, int64(len(data))); err != nil || !bytes.Equal(held, data) {
		return fs.ErrExist
	}
	_ = w.Chtimes(name, time.Time{}, time.Now()) // sent anew, so not to be pruned yet
	return nil
}

// safeName keeps what is readable, and harmless to file systems and inside quotes.
func safeName(name string) (stem, extension string) {
	name = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.L, unicode.M, unicode.N) || strings.ContainsRune(" .-+,()", r) {
			return r
		}
		return '_'
	}, name[strings.LastIndexAny(name, `/\`)+1:])
	name = cmp.Or(strings.Trim(name, " .-"), "file")
	if extension = path.Ext(name); len(extension) > 16 {
		extension = ""
	}
	stem = clip.Head(strings.TrimSuffix(name, extension), 120)
	if !filepath.IsLocal(stem + extension) { // a device's name on Windows
		stem = "_" + stem
	}
	return stem, extension
}

// Load returns a file of the workspace at dir, if it has at most limit bytes.
func Load(dir, path string, limit int64) ([]byte, error) {
	return within(dir, path, func(w workspace) ([]byte, error) {
		name, err := w.resolve(path)
		if err != nil {
			return nil, err
		}
		return textfile.Read(w.OpenFile, name, limit)
	})
}
