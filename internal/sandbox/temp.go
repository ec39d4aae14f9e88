package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const tempPrefix = "sayso-command-"

// A tempFolder is a folder that lasts as long as the process that made it. A
// lock beside it tells Sweep that this process still lives.
type tempFolder struct {
	path string // "" if nowhere is writable
	lock *flock.Flock
}

// tempParents lists where temporary folders go. A read-only container still has /dev/shm.
func tempParents() []string { return []string{os.TempDir(), "/dev/shm"} }

func newTemp() tempFolder {
	for _, parent := range tempParents() {
		outer, err := os.MkdirTemp(parent, tempPrefix)
		if err != nil {
			continue
		}
		// The lock comes before the folder that it guards, which is the order that Sweep relies on.
		t := tempFolder{path: filepath.Join(outer, "tmp"), lock: flock.New(filepath.Join(outer, "lock"))}
		if t.lock.Lock() == nil && os.Mkdir(t.path, 0o700) == nil {
			return t
		}
		t.remove()
	}
	return tempFolder{}
}

// makeTemp makes a program's temporary folder, and names it in the environment.
func makeTemp() tempFolder {
	t := newTemp()
	if t.path != "" {
		_ = os.Setenv("TMPDIR", t.path)
	}
	return t
}

// tellJava passes on the temporary folder and the home. Java ignores $TMPDIR and
// $HOME, and would use the system's, which are closed to a confined program.
func (t tempFolder) tellJava() {
	if home := os.Getenv("HOME"); t.path != "" && home != "" && !strings.Contains(t.path+home, `"`) {
		_ = os.Setenv("JAVA_TOOL_OPTIONS", `-Djava.io.tmpdir="`+t.path+`" -Duser.home="`+home+`"`)
	}
}

// InTemp reports whether path is spelt like one in a program's temporary folder.
func InTemp(path string) bool { return strings.Contains(path, "/"+tempPrefix) }

func (t tempFolder) remove() {
	if t.path != "" {
		RemoveAll(t.path)
		_ = t.lock.Close()
		RemoveAll(filepath.Dir(t.path))
	}
}

// TempFolder makes a folder that Sweep leaves alone until remove is called or
// this process ends. The path is "" if nowhere is writable.
func TempFolder() (path string, remove func()) {
	t := newTemp()
	return t.path, t.remove
}

// Sweep removes the temporary folders of processes that were killed before they could.
func Sweep() {
	for _, parent := range tempParents() {
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			outer := filepath.Join(parent, entry.Name())
			if strings.HasPrefix(entry.Name(), tempPrefix) && entry.IsDir() && abandoned(outer) {
				RemoveAll(outer)
			}
		}
	}
}

func abandoned(outer string) bool {
	if _, err := os.Lstat(filepath.Join(outer, "tmp")); err != nil {
		// Its owner is making or removing it at this moment, unless it has looked like this for an hour.
		info, err := os.Lstat(outer)
		return err == nil && time.Since(info.ModTime()) > time.Hour
	}
	lock := flock.New(filepath.Join(outer, "lock"), flock.SetFlag(os.O_RDONLY|syscall.O_NONBLOCK))
	defer lock.Close()
	free, _ := lock.TryLock()
	return free
}

// RemoveAll removes a tree as far as it can, including folders that were made read-only, as Go's module cache is.
func RemoveAll(root string) {
	if os.RemoveAll(root) == nil {
		return
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(root)
}
