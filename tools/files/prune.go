package files

import (
	"io/fs"
	"os"
	"time"

	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/internal/undo"
)

// draftLife is how long nothing must have been written to a draft before it counts as abandoned.
const draftLife = 10 * time.Minute

// SweepDrafts deletes the half-written files that a crash left in the workspace at dir.
// It passes over what it cannot read or delete, since the next sweep tries again.
func SweepDrafts(dir string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	before, visited := time.Now().Add(-draftLife), 0
	_ = fs.WalkDir(root.FS(), ".", func(name string, d fs.DirEntry, err error) error {
		switch visited++; {
		case visited > maxVisited:
			return fs.SkipAll
		case err != nil, d.IsDir() && undo.IsCache(d.Name()):
			return fs.SkipDir
		case d.Type().IsRegular() && textfile.IsDraft(d.Name()):
			if info, err := d.Info(); err == nil && info.ModTime().Before(before) {
				_ = root.Remove(name)
			}
		}
		return nil
	})
}
