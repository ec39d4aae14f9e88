// Package backup packs all that Sayso keeps into one archive, and puts it back.
//
// An archive is a gzipped tar file. Its first entry is the database. Then come the
// other entries of the data folder under data/, and each Part under its name.
// Earlier releases made a plain backup of only the database file, which is restored too.
package backup

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/internal/wait"
)

const (
	dataPrefix = "data/"
	// asideMark is in the name of each thing that a restore has moved out of its way.
	asideMark = ".before-restore-"
	// tempPrefix starts the name of a folder that is only needed during a backup or a restore.
	tempPrefix = ".sayso-backup-"
)

// A Part is a file or folder whose place is a setting. It is restored to the place that is set then.
type Part struct{ Name, Path string }

// isExcluded reports whether an entry of the data folder stays out of data/.
// The database is copied apart. The rest is rebuilt, or is what a restore has replaced.
func isExcluded(entry string) bool {
	return matches(entry, store.FileName+"*", "*.lock", "cache", "tmp", "models-dev.json", "mcp_*tools.json",
		".sayso-*", "*"+asideMark+"*")
}

// isCacheOrLock reports whether an entry further down in an archive stays out.
func isCacheOrLock(name string) bool {
	const home = dataPrefix + "homes/*/"
	return matches(name, home+".cache", home+".npm", home+"go/pkg/mod", home+".cargo/registry",
		dataPrefix+"undo/*/lock", dataPrefix+"checkpoints/lock")
}

func matches(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		match, _ := path.Match(pattern, name)
		return match
	})
}

// A Source says what a backup is made of.
type Source struct {
	DataDir string
	Parts   []Part
	// Settings are the settings files. They, sign-ins and the keys in configuration stay out, unless Keys is set.
	Settings []Part
	Keys     bool
	// Secrets are the keys that Sayso knows of.
	Secrets secret.Set
}

// Write makes a new archive at to, also while Sayso serves.
// The notes name all that it left out or could not copy whole.
func Write(ctx context.Context, to string, from Source) (notes []string, err error) {
	dataDir, parts := from.DataDir, from.Parts
	if from.Keys {
		parts = slices.Concat(parts, from.Settings)
	}
	if _, err := os.Lstat(to); err == nil {
		return nil, fmt.Errorf("%s exists; name a new file", to)
	}
	temp, err := os.MkdirTemp(filepath.Dir(to), tempPrefix)
	if err != nil {
		return nil, fmt.Errorf("name a new file in a folder that can be written: %w", err)
	}
	defer os.RemoveAll(temp)
	database := Part{store.FileName, filepath.Join(temp, store.FileName)}
	if err := store.Backup(ctx, dataDir, database.Path); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dataDir)
	if err != nil {
		return nil, err
	}
	all := []Part{database}
	for _, e := range entries {
		place := filepath.Join(dataDir, e.Name())
		if !isExcluded(e.Name()) && !slices.ContainsFunc(parts, func(p Part) bool { return p.Path == place }) {
			all = append(all, Part{dataPrefix + e.Name(), place})
		}
	}
	all = append(all, parts...)
	if !from.Keys {
		var leftOut []string
		if all, leftOut, err = withoutKeys(all, from); err != nil {
			return nil, err
		}
		notes = listed("Left out, as only --all takes keys", leftOut)
	}
	// The archive gets its name only when it is whole.
	draft := filepath.Join(temp, "archive")
	warnings, err := pack(ctx, draft, all, from.Keys)
	if err != nil {
		return nil, fmt.Errorf("writing %s: %w", to, err)
	}
	return append(notes, warnings...), os.Rename(draft, to)
}

func pack(ctx context.Context, to string, parts []Part, keys bool) (warnings []string, err error) {
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	zipped := gzip.NewWriter(file)
	p := &packer{out: tar.NewWriter(zipped), keys: keys}
	for _, part := range parts {
		if err = p.addPart(ctx, part); err != nil {
			break
		}
	}
	return p.warnings, cmp.Or(err, p.out.Close(), zipped.Close(), file.Sync(), file.Close())
}

type packer struct {
	out      *tar.Writer
	keys     bool // the archive may hold keys
	warnings []string
}

// addPart follows a link that is the part itself, which the operator made. Links below it
// may be the agent's, so they are stored as links, and nothing is read from outside the part.
func (p *packer) addPart(ctx context.Context, part Part) error {
	if part.Path == "" {
		return nil
	}
	folder, file := fspath.FollowLinks(part.Path), "."
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		folder, file = filepath.Split(folder)
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		p.leaveOut(part.Path, err)
		return nil
	}
	defer root.Close()
	return p.add(ctx, root, file, part.Name)
}

// add stores a file of root, and all below it, under name.
func (p *packer) add(ctx context.Context, root *os.Root, file, name string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	place := filepath.Join(root.Name(), file)
	info, err := root.Lstat(file)
	if err != nil {
		p.leaveOut(place, err)
		return nil
	}
	// Only PAX keeps the fraction of a second, by which /undo knows a large file to be unchanged.
	header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), ModTime: info.ModTime(), Format: tar.FormatPAX}
	switch {
	case info.IsDir():
		header.Typeflag, header.Name = tar.TypeDir, name+"/"
		if err := p.out.WriteHeader(header); err != nil {
			return err
		}
		return p.addChildren(ctx, root, file, name)
	case info.Mode()&fs.ModeSymlink != 0:
		if header.Linkname, err = root.Readlink(file); err != nil {
			p.leaveOut(place, err)
			return nil
		}
		header.Typeflag = tar.TypeSymlink
		return p.out.WriteHeader(header)
	case !info.Mode().IsRegular():
		return nil // a socket or a pipe holds nothing
	}
	content, size, err := textfile.Open(root.OpenFile, file)
	if err != nil {
		p.leaveOut(place, err)
		return nil
	}
	defer content.Close()
	if !p.keys && isArchive(io.NewSectionReader(content, 0, size)) {
		p.leaveOut(place, errors.New("it is an earlier backup, which may hold keys"))
		return nil
	}
	header.Typeflag, header.Size = tar.TypeReg, size
	if err := p.out.WriteHeader(header); err != nil {
		return err
	}
	copied, err := io.CopyN(p.out, wait.Reader(ctx, content), size)
	if errors.Is(err, io.EOF) { // The file has shrunk, and the header has promised more.
		p.warnings = append(p.warnings, place+" shrank while it was being copied, so its copy ends in zeros")
		_, err = io.CopyN(p.out, zeros{}, size-copied)
	}
	return err
}

func (p *packer) addChildren(ctx context.Context, root *os.Root, folder, name string) error {
	var children []string
	f, err := root.Open(folder)
	if err == nil {
		children, err = f.Readdirnames(0)
		_ = f.Close()
	}
	if err != nil {
		p.leaveOut(filepath.Join(root.Name(), folder), err)
		return nil
	}
	for _, child := range slices.Sorted(slices.Values(children)) {
		if isCacheOrLock(name+"/"+child) || strings.HasPrefix(child, tempPrefix) {
			continue
		}
		if !p.keys && matches(name+"/"+child, dataPrefix+"homes/*/.mcp-auth") {
			p.leaveOut(filepath.Join(root.Name(), folder, child), errors.New("mcp-remote keeps its sign-ins there"))
			continue
		}
		if err := p.add(ctx, root, filepath.Join(folder, child), name+"/"+child); err != nil {
			return err
		}
	}
	return nil
}

// leaveOut notes a file that cannot be read, which should not cost the operator all the others.
func (p *packer) leaveOut(place string, cause error) {
	if !errors.Is(cause, fs.ErrNotExist) {
		p.warnings = append(p.warnings, fmt.Sprintf("%s was left out: %v", place, cause))
	}
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}
