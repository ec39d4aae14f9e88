package main

import (
	"context"
	"flag"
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

func (p process) backup(flags *flag.FlagSet) action {
	all := flags.Bool("all", false, "also take the keys: the settings files, sign-ins, and keys in configuration")
	return func(ctx context.Context, args []string) error {
		if len(args) != 1 {
			return usagef("sayso backup needs the name of the file to write")
		}
		s, err := p.settings()
		if err != nil {
			return usageError{err}
		}
		to, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		if folder := openToAgent(s, to); folder != "" {
			return usagef("the agent can read %s, and so could pass on all that a backup holds; name a file outside it", folder)
		}
		_, _ = p.load(noLog) // This learns the keys in the configuration. A fault in that must not prevent a backup.
		unread := func(part backup.Part) bool { return !slices.Contains(s.Files, part.Path) }
		notes, err := backup.Write(ctx, to, backup.Source{DataDir: s.DataDir, Parts: placedParts(s),
			Settings: slices.DeleteFunc(settingsParts(s), unread), Keys: *all, Secrets: p.secrets})
		for _, note := range notes {
			fmt.Fprintln(p.stderr, note)
		}
		return err
	}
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
	if !fspath.LeadsInto(file, s.DataDir) { // which is hidden from commands wherever it lies
		folders = append(folders, sandbox.SystemPaths()...)
	}
	for _, folder := range folders {
		if fspath.LeadsInto(file, folder) {
			return folder
		}
	}
	return ""
}
