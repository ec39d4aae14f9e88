package files

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/tools"
)

const (
	inbox        = "inbox"
	maxNamesakes = 10_000
)

// inInbox reports whether a name is in the inbox. It ignores case, as some file systems do.
func inInbox(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return strings.EqualFold(top, inbox)
}

// Receive stores a file that a user sent under inbox/ in the workspace at dir,
// and returns its path there. A name that other content has taken gets a
// number; the same name and content give the same path again. If reading
// content fails, nothing is stored, and the error wraps the reader's.
func Receive(dir, name string, content io.Reader) (relativePath string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("the workspace cannot be created: %w", cause(err))
	}
	return within(tools.Env{Workspace: dir}, inbox, func(w workspace) (string, error) {
		if err := w.Mkdir(inbox, 0o777); err != nil && !w.hasInbox() {
			return "", fmt.Errorf("the folder cannot be created: %w", cause(err))
		}
		d := download{name: inbox + "/" + textfile.DraftName()}
		defer func() { _ = w.remove(d.name) }()
		if err := d.fill(w, content); err != nil {
			return "", err
		}
		stem, extension := safeName(name)
		for n := 1; n <= maxNamesakes; n++ {
			name := inbox + "/" + stem + extension
			if n > 1 {
				name = fmt.Sprintf("%s/%s-%d%s", inbox, stem, n, extension)
			}
			if err := d.claim(w, name); !errors.Is(err, fs.ErrExist) {
				return name, err
			}
		}
		return "", errors.New("too many files have this name; send it under another")
	})
}

// hasInbox reports whether the inbox is a real folder. Saving needs no tap, so no link may lead it elsewhere.
func (w workspace) hasInbox() bool {
	info, err := w.Lstat(inbox)
	return err == nil && info.IsDir()
}

// A download is a file that waits under a draft's name until all of it has arrived.
type download struct {
	name string
	size int64
	sum  []byte
}

func (d *download) fill(w workspace, content io.Reader) error {
	f, err := w.OpenFile(d.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	hash := sha256.New()
	d.size, err = io.Copy(io.MultiWriter(f, hash), content)
	d.sum = hash.Sum(nil)
	return cmp.Or(err, f.Sync(), f.Close())
}

// claim makes name hold the download, or fails with fs.ErrExist if it holds something else.
func (d *download) claim(w workspace, name string) error {
	if _, err := w.Lstat(name); err != nil {
		// A link, unlike a rename, cannot overwrite what another chat has just saved.
		if err := w.Link(d.name, name); err == nil {
			return nil
		} else if !errors.Is(err, fs.ErrExist) {
			return w.Rename(d.name, name) // this file system has no links
		}
	}
	if !d.isAt(w, name) {
		return fs.ErrExist
	}
	return nil
}

// isAt reports whether name has the same content.
func (d *download) isAt(w workspace, name string) bool {
	f, size, err := textfile.Open(w.OpenFile, name)
	if err != nil {
		return false
	}
	defer f.Close()
	if size != d.size {
		return false
	}
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return err == nil && bytes.Equal(hash.Sum(nil), d.sum)
}

// safeName splits the name that a sender gave a file, and replaces what could harm a file system or
// break out of quotes.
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

// Digest identifies a file's content, so that a file which a person sent can be told from one that was changed since.
func Digest(f io.ReaderAt) (string, error) {
	const most = 1 << 30 // No platform takes a larger file, so the start of one is enough to tell it apart.
	sum := sha256.New()
	_, err := io.Copy(sum, io.NewSectionReader(f, 0, most))
	return hex.EncodeToString(sum.Sum(nil)), err
}
