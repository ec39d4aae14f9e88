package backup

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/internal/wait"
)

const (
	sqliteMagic = "SQLite format 3\x00"
	maxKept     = 1 << 20 // bytes of a file that Open keeps in memory
)

var errForeign = errors.New("it was not made by sayso backup")

// A Backup is an archive, or a bare copy of the database, that has been read to its end.
type Backup struct {
	path string
	// Files has the content of the small files that Open was asked for, if they are there.
	Files map[string][]byte
}

// Open checks the whole backup, so that one that is cut short or holds odd paths changes nothing.
func Open(ctx context.Context, path string, keep ...string) (*Backup, error) {
	b := &Backup{path: path, Files: map[string][]byte{}}
	err := b.walk(ctx, func(h *tar.Header, content io.Reader) (err error) {
		if slices.Contains(keep, h.Name) && h.Typeflag == tar.TypeReg && h.Size <= maxKept {
			b.Files[h.Name], err = io.ReadAll(content)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s cannot be restored, and nothing was changed: %w", path, err)
	}
	return b, nil
}

// walk visits each entry, the database first. Names are clean, and stay inside the archive.
func (b *Backup) walk(ctx context.Context, visit func(*tar.Header, io.Reader) error) error {
	file, _, err := textfile.Open(os.OpenFile, b.path)
	if err != nil {
		return err
	}
	defer file.Close()
	in := bufio.NewReader(wait.Reader(ctx, file))
	if start, _ := in.Peek(len(sqliteMagic)); string(start) == sqliteMagic {
		return visit(&tar.Header{Name: store.FileName, Typeflag: tar.TypeReg}, in)
	}
	unzipped, err := gzip.NewReader(in)
	if err != nil {
		return errForeign
	}
	entries := tar.NewReader(unzipped)
	links := map[string]bool{}
	for first := true; ; first = false {
		h, err := entries.Next()
		switch {
		case first && (err != nil || h.Name != store.FileName || h.Typeflag != tar.TypeReg):
			return errForeign
		case errors.Is(err, io.EOF):
			_, err = io.Copy(io.Discard, unzipped) // The checksum comes last, so all must be read to check it.
			return damaged(err)
		case err != nil:
			return damaged(err)
		}
		h.Name = strings.TrimSuffix(h.Name, "/")
		if !first && !isExpected(h, links) {
			return fmt.Errorf("it has an entry that no backup has, %q", h.Name)
		}
		if h.Typeflag == tar.TypeSymlink {
			links[h.Name] = true
		}
		if err := visit(h, entries); err != nil {
			return err
		}
	}
}

// isArchive reports whether a file starts as one that Write has made.
func isArchive(file io.Reader) bool {
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return false
	}
	h, err := tar.NewReader(unzipped).Next()
	return err == nil && h.Name == store.FileName
}

func damaged(err error) error {
	if err != nil {
		return fmt.Errorf("it is damaged or cut short: %w", err)
	}
	return nil
}

// isExpected reports whether Write could have made an entry, given the links that came before it.
func isExpected(h *tar.Header, links map[string]bool) bool {
	if path.Clean(h.Name) != h.Name || !filepath.IsLocal(h.Name) || filepath.ToSlash(h.Name) != h.Name {
		return false
	}
	for above := h.Name; above != "."; above = path.Dir(above) {
		if links[above] {
			return false
		}
	}
	part, below := split(h.Name)
	part = strings.TrimSuffix(part, keylessMark)
	if entry, inData := strings.CutPrefix(part, dataPrefix); part == store.FileName || inData && isExcluded(entry) {
		return false
	}
	return h.Typeflag == tar.TypeReg || h.Typeflag == tar.TypeDir || h.Typeflag == tar.TypeSymlink && below != ""
}

// split gives the part that an entry belongs to, and its path below that.
func split(name string) (part, below string) {
	rest, _ := strings.CutPrefix(name, dataPrefix)
	first, below, _ := strings.Cut(rest, "/")
	return strings.TrimSuffix(name, rest) + first, below
}
