package backup

import (
	"archive/tar"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/secret"
)

// A Target says where a backup goes. Nothing in the backup can name another place.
type Target struct {
	DataDir string
	Parts   []Part
	// Replace moves what is there aside. Without it, a file or a folder with content stays as it is.
	Replace bool
	// OnlyDatabase leaves all other files as they are.
	OnlyDatabase bool
	// InUse says that a running Sayso may go on with the database that is replaced.
	InUse bool
}

// Restore unpacks the backup. It deletes nothing, and the notes say what it kept or moved aside.
// The database is checked first and put in place last, so Sayso never starts on half a restore.
func (b *Backup) Restore(ctx context.Context, to Target) (notes []string, err error) {
	if err := os.MkdirAll(to.DataDir, 0o700); err != nil {
		return nil, err
	}
	temp, err := os.MkdirTemp(to.DataDir, tempPrefix)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	r := &restorer{Target: to, aside: asideMark + time.Now().Format("20060102-150405.000")}
	defer r.leavePart()
	err = b.walk(ctx, func(h *tar.Header, content io.Reader) error {
		if h.Name == store.FileName {
			return stageDatabase(temp, content)
		}
		if _, kept := b.Files[h.Name]; kept || to.OnlyDatabase {
			return nil
		}
		if err := r.unpack(h, content); err != nil {
			return fmt.Errorf("%w\nThe restore is not complete; mend that, and run it again with --force", err)
		}
		return nil
	})
	if err == nil {
		err = r.placeDatabase(temp)
	}
	return r.notes, err
}

func stageDatabase(folder string, content io.Reader) error {
	file, err := os.OpenFile(filepath.Join(folder, store.FileName), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	// SQLite keeps the format's number here. Opening a database without one would make it an empty one of Sayso's.
	const versionOffset = 60
	var version [4]byte
	_, _ = file.ReadAt(version[:], versionOffset)
	if err := cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err = errForeign; binary.BigEndian.Uint32(version[:]) > 0 {
		var db *store.Store
		if db, err = store.Open(folder); err == nil {
			err = errors.Join(db.Verify(), db.Close())
		}
	}
	// That error's own advice is to restore a backup, which would not help here.
	if errors.Is(err, store.ErrDamaged) {
		err = errors.New("it is damaged; try an older backup")
	}
	if err != nil {
		return fmt.Errorf("the backup's database cannot be used, and nothing was changed: %w", err)
	}
	return nil
}

type restorer struct {
	Target
	aside string // what is added to a name to move it aside
	notes []string

	// The part that is being unpacked is the file or folder top of root. Root is nil if it is passed over.
	part, top string
	root      *os.Root
}

func (r *restorer) placeDatabase(staged string) error {
	place := filepath.Join(r.DataDir, store.FileName)
	if occupied(place) && !r.Replace {
		return fmt.Errorf("%s exists", place)
	}
	notes, err := settle(staged, r.Target)
	if err != nil {
		return fmt.Errorf("the backup's database could not be made ready, so it was not put in place: %w", err)
	}
	r.notes = append(r.notes, notes...)
	if occupied(place) {
		r.notes = append(r.notes, fmt.Sprintf("Moved %s to %s", place, place+r.aside))
	}
	// A log that stayed would be played into the restored database.
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.Rename(place+suffix, place+r.aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return os.Rename(filepath.Join(staged, store.FileName), place)
}

func (r *restorer) unpack(h *tar.Header, content io.Reader) error {
	part, below := split(h.Name)
	if part != r.part {
		if err := r.enterPart(part, below != "" || h.Typeflag == tar.TypeDir); err != nil {
			return err
		}
	}
	if r.root == nil {
		return nil
	}
	name, mode := filepath.Join(r.top, below), h.FileInfo().Mode().Perm()
	switch h.Typeflag {
	case tar.TypeDir:
		return r.root.MkdirAll(name, mode|0o700)
	case tar.TypeSymlink:
		return r.root.Symlink(h.Linkname, name)
	}
	file, err := r.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close(), r.root.Chtimes(name, h.ModTime, h.ModTime))
}

// enterPart makes room for a part, or decides to pass it over.
func (r *restorer) enterPart(part string, isFolder bool) (err error) {
	r.leavePart()
	r.part = part
	part, keyless := strings.CutSuffix(part, keylessMark)
	var place string
	if entry, ok := strings.CutPrefix(part, dataPrefix); ok {
		place = filepath.Join(r.DataDir, entry)
	} else if i := slices.IndexFunc(r.Parts, func(p Part) bool { return p.Name == part }); i >= 0 {
		place = r.Parts[i].Path
	}
	if place == "" {
		r.notes = append(r.notes, fmt.Sprintf("Left out %q, for which the settings name no place", part))
		return nil
	}
	if place = fspath.FollowLinks(place); occupied(place) {
		if keyless {
			r.notes = append(r.notes, "Kept "+place+" as it is, since the backup's copy lacks its keys")
			return nil
		}
		if !r.Replace {
			r.notes = append(r.notes, "Kept "+place+" as it is; --force replaces it")
			return nil
		}
		if err := os.Rename(place, place+r.aside); err != nil {
			return fmt.Errorf("%s cannot be moved aside, so empty it yourself: %w", place, err)
		}
		r.notes = append(r.notes, fmt.Sprintf("Moved %s to %s", place, place+r.aside))
	}
	if keyless {
		r.notes = append(r.notes, "Restored "+place+" without its keys; put them back where it says "+secret.Mark)
	}
	if r.top = "."; !isFolder {
		place, r.top = filepath.Split(place)
	}
	if err := os.MkdirAll(place, 0o700); err != nil {
		return err
	}
	r.root, err = os.OpenRoot(place)
	return err
}

func (r *restorer) leavePart() {
	if r.root != nil {
		_ = r.root.Close()
		r.root = nil
	}
}

// occupied reports whether there is anything at place but an empty folder.
func occupied(place string) bool {
	entries, err := os.ReadDir(place)
	return len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist)
}
