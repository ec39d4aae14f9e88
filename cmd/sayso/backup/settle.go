package backup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/internal/clip"
)

// settle readies the database in the folder staged, so that it repeats no action and lets nobody back in.
func settle(staged string, to Target) (notes []string, err error) {
	db, err := store.Open(staged)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	informed := false
	for _, path := range otherDatabases(to.DataDir) {
		related, err := db.CarryOver(path)
		if err != nil {
			notes = append(notes, fmt.Sprintf("Could not read all of %s: %v", path, err))
		} else if informed = related; informed {
			notes = append(notes,
				"Kept the changes made since the backup to people, invitations, grants, triggers and tasks")
		}
		if related {
			break
		}
	}
	if !informed || to.InUse {
		if err := db.DropOpenEnds(); err != nil {
			return nil, err
		}
	}
	if !informed {
		people, triggers, err := db.Admitted()
		if err != nil {
			return nil, err
		}
		notes = append(notes,
			"No later database says what has changed since the backup, so open invitations are cancelled")
		notes = append(notes, listed("These people have access, as they had then; /people removes them", people)...)
		notes = append(notes, listed("These triggers work, as they did then; /reminders cancels them", triggers)...)
	}
	posts, err := db.MarkRestored()
	if posts > 0 {
		notes = append(notes, fmt.Sprintf("Dropped the unsent messages (%d), as they may have gone out since", posts))
	}
	return notes, err
}

// otherDatabases lists the database in a data folder and those that earlier restores moved aside, newest first.
// Someone who tries one backup after another has only in one of the latter what came after them all.
func otherDatabases(dataDir string) (paths []string) {
	entries, _ := os.ReadDir(dataDir)
	for _, e := range slices.Backward(entries) {
		switch name := e.Name(); {
		case name == store.FileName:
			paths = slices.Insert(paths, 0, filepath.Join(dataDir, name))
		case strings.HasPrefix(name, store.FileName+asideMark) &&
			!strings.HasSuffix(name, "-wal") && !strings.HasSuffix(name, "-shm"):
			paths = append(paths, filepath.Join(dataDir, name))
		}
	}
	return paths
}

// listed is a heading with its items below it, or nothing if there are none.
func listed(heading string, items []string) (lines []string) {
	for _, item := range items {
		lines = append(lines, "  "+clip.Line(item, 200))
	}
	if lines == nil {
		return nil
	}
	return slices.Insert(lines, 0, heading+":")
}
