package textfile

import (
	"cmp"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const draftPrefix = ".sayso-"

// DraftName returns a new name for a file that Sayso is still writing.
func DraftName() string { return draftPrefix + rand.Text() }

// IsDraft reports whether a file's own name is one that DraftName gave.
func IsDraft(base string) bool {
	const randomLength = 26
	random, ok := strings.CutPrefix(base, draftPrefix)
	return ok && len(random) >= randomLength && strings.Trim(random, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
}

// Replace writes the file name under root so that a reader, or a crash, finds
// either the old content or all of the new. A file that exists keeps its owner
// where that is permitted. A mode of 0 is the default for new files.
func Replace(root *os.Root, name string, data []byte, mode fs.FileMode) error {
	temporary := filepath.Join(filepath.Dir(name), DraftName())
	f, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, cmp.Or(mode.Perm(), 0o666))
	if err != nil {
		return err
	}
	if old, err := root.Lstat(name); err == nil {
		keepOwner(f, old)
	}
	if mode != 0 {
		_ = f.Chmod(mode) // undoes the umask; some file systems have no modes
	}
	_, err = f.Write(data)
	if err = cmp.Or(err, f.Sync(), f.Close()); err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		_ = root.Remove(temporary)
		return err
	}
	SyncFolder(root, name)
	return nil
}

// Save is Replace for a file of Sayso's own, which only its owner may read. Its folder must exist.
func Save(path string, data []byte) error {
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer root.Close()
	return Replace(root, filepath.Base(path), data, 0o600)
}

// SyncFolder makes the creation, renaming or removal of name durable, on
// systems that can sync a folder.
func SyncFolder(root *os.Root, name string) {
	if folder, err := root.Open(filepath.Dir(name)); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
