package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/sayso/sayso/cmd/sayso/backup"
	"github.com/sayso/sayso/cmd/sayso/settings"
	"github.com/sayso/sayso/internal/textfile"
)

type restoreCommand struct {
	File         string `arg:"" help:"The name of the backup"`
	Force        bool   `help:"Replace the data that is there, which is moved aside and not deleted"`
	WhileRunning bool   `help:"Go on although Sayso is running; it keeps the old data until you restart it"`
	OnlyDatabase bool   `help:"Leave workspaces and all other files as they are"`
}

func (restoreCommand) Help() string {
	return `Restores either kind of backup to the places that the settings name. It deletes
nothing, and refuses if a database is there or Sayso is running. Work that was
unfinished ends with a Retry button, since it may have been done since.`
}

func (c restoreCommand) Run(ctx context.Context, p process) error {
	s, err := p.settings()
	// The backup may be about to bring the paths that are missing.
	if err := settings.WithoutMissingPaths(err); err != nil {
		return usageError{err}
	}
	if s.ReadOnlyFS {
		return usagef("SAYSO_READ_ONLY_FS is on, so Sayso would not use what is restored; switch it off")
	}
	saved, err := backup.Open(ctx, c.File, archivedUserFile, archivedDotEnv)
	if err != nil {
		return err
	}
	if !c.WhileRunning {
		unlock, err := lockAll(s.DataDir)
		if err != nil {
			return err
		}
		defer unlock()
	}
	if hasDatabase(s.DataDir) && !c.Force {
		return fmt.Errorf("%s already holds a database; --force moves it aside, and restores in its place", s.DataDir)
	}
	if !c.OnlyDatabase {
		if err := p.restoreSettings(saved, s); err != nil {
			return err
		}
	}
	parts := placedParts(s)
	parts[0].Path = cmp.Or(parts[0].Path, filepath.Join(s.DataDir, "workspaces", "shared"))
	notes, err := saved.Restore(ctx, backup.Target{DataDir: s.DataDir, Parts: parts,
		Replace: c.Force, OnlyDatabase: c.OnlyDatabase, InUse: c.WhileRunning})
	if err == nil {
		notes = append(notes, "Restored to "+s.DataDir)
	}
	for _, note := range notes {
		fmt.Fprintln(p.stdout, note)
	}
	return err
}

// restoreSettings brings back the settings files that are missing. One that exists may have newer keys, so it stays.
// It fails if that changes where things go, since a backup must not pick its own places unseen.
func (p process) restoreSettings(saved *backup.Backup, before settings.Settings) error {
	for _, part := range settingsParts(before) {
		content, found := saved.Files[part.Name]
		present, err := os.ReadFile(part.Path)
		if !found || part.Path == "" || bytes.Equal(present, content) {
			continue
		}
		place, note := part.Path, "Restored "+part.Path
		if !errors.Is(err, os.ErrNotExist) {
			// The data folder is the one place that no command can read.
			place = filepath.Join(before.DataDir, "restored-"+part.Name)
			note = fmt.Sprintf("Kept %s; the backup's differs, and is in %s", part.Path, place)
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(place), 0o700), textfile.Save(place, content)); err != nil {
			return err
		}
		fmt.Fprintln(p.stdout, note)
	}
	places := func(s settings.Settings) []backup.Part {
		return append([]backup.Part{{Name: "data", Path: s.DataDir}}, placedParts(s)...)
	}
	after, err := p.settings()
	if after.Untrusted != nil { // The restored .env may say where all else goes.
		return usagef("only the settings were restored; once they are trusted, run the same command again\n%w", err)
	}
	var moved []string
	for _, part := range places(after) {
		if !slices.Contains(places(before), part) {
			moved = append(moved, fmt.Sprintf("\n  %s: %s", part.Name, part.Path))
		}
	}
	if len(moved) > 0 {
		return fmt.Errorf("only the settings were restored, since they name other places:%s\n"+
			"If these are right, run the same command again", strings.Join(moved, ""))
	}
	return nil
}

// lockAll keeps serve and chat from starting on a data folder, and fails if one is running.
func lockAll(dataDir string) (unlock func(), err error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dataDir)
	if err != nil {
		return nil, err
	}
	names := []string{"serve.lock", "chat.lock"}
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), ".lock") && !slices.Contains(names, e.Name()) {
			names = append(names, e.Name())
		}
	}
	var locks []*flock.Flock
	unlock = func() {
		for _, lock := range locks {
			_ = lock.Close()
		}
	}
	for _, name := range names {
		lock := flock.New(filepath.Join(dataDir, name))
		locks = append(locks, lock)
		if locked, err := lock.TryLock(); !locked {
			unlock()
			return nil, cmp.Or(err, fmt.Errorf("sayso %s is running on %s; stop it first, or add --while-running",
				lockOwner(name), dataDir))
		}
	}
	return unlock, nil
}
