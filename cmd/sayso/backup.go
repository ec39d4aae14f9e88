package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/sayso/sayso/cmd/sayso/backup"
	"github.com/sayso/sayso/cmd/sayso/settings"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/sandbox"
)

// placedParts lists what the settings can put outside the data folder.
func placedParts(s settings.Settings) []backup.Part {
	parts := []backup.Part{{Name: "workspace", Path: s.Workspace}}
	for _, place := range s.Places {
		parts = append(parts, backup.Part{Name: place.Entry, Path: place.Path})
	}
	return parts
}

// The names of the settings files in an archive.
const (
	archivedUserFile = "sayso.env"
	archivedDotEnv   = "local.env"
)

func settingsParts(s settings.Settings) []backup.Part {
	return []backup.Part{{Name: archivedUserFile, Path: s.UserFile}, {Name: archivedDotEnv, Path: s.DotEnv}}
}

type backupCommand struct {
	File string `arg:"" help:"The name of the file to write"`
	All  bool   `help:"Also take the keys: the settings files, sign-ins, and keys in configuration"`
}

func (backupCommand) Help() string {
	return `Packs the database, workspaces, skills and configuration into a new .tar.gz, also
while Sayso serves. Name a file that the agent cannot read.

  sayso backup ~/sayso.tar.gz`
}

func (c backupCommand) Run(ctx context.Context, p process) error {
	s, err := p.settings()
	if err != nil {
		return usageError{err}
	}
	to, err := filepath.Abs(c.File)
	if err != nil {
		return err
	}
	if folder := openToAgent(s, to); folder != "" {
		return usagef("the agent can read %s, and so could pass on all that a backup holds; name a file outside it",
			folder)
	}
	_, _ = p.load(noLog) // This learns the keys in the configuration. A fault in that must not prevent a backup.
	unread := func(part backup.Part) bool { return !slices.Contains(s.Files, part.Path) }
	notes, err := backup.Write(ctx, to, backup.Source{DataDir: s.DataDir, Parts: placedParts(s),
		Settings: slices.DeleteFunc(settingsParts(s), unread), Keys: c.All, Secrets: p.secrets})
	for _, note := range notes {
		fmt.Fprintln(p.stderr, note)
	}
	return err
}

// openToAgent returns the folder through which a tool or a confined command could read a file, or "".
func openToAgent(s settings.Settings, file string) string {
	folders := []string{s.Workspace, filepath.Join(s.DataDir, "workspaces"), filepath.Join(s.DataDir, "homes")}
	for _, place := range s.Places {
		if !place.Own {
			folders = append(folders, place.Path)
		}
	}
	folders = slices.Concat(folders, s.ReadPaths, s.SandboxPaths)
	if !fspath.LeadsInto(file, s.DataDir) { // The data folder is hidden from commands wherever it lies.
		folders = append(folders, sandbox.SystemPaths()...)
	}
	for _, folder := range folders {
		if fspath.LeadsInto(file, folder) {
			return folder
		}
	}
	return ""
}
