package settings

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/fspath"
)

// A Place is a file or a folder that a setting names, or would if it were set.
type Place struct {
	// Entry is the place's name in a backup, and by default in the data folder.
	Entry, Path string
	// Own is true of a place that the agent may not read.
	Own bool

	what                         string
	instructions, namesVariables bool
}

// resolvePaths makes every path absolute, fills in the defaults, and checks them.
func (s *Settings) resolvePaths(all roster) (problems []error) {
	resolve := func(name string, path *string, check func(string) error) {
		if *path == "" {
			return
		}
		var err error
		if *path, err = s.absolute(*path, s.startOfPaths(name)); err == nil && check != nil {
			err = check(*path)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", name, err))
		}
	}
	s.DataDir = cmp.Or(s.DataDir, s.defaultDataDir())
	resolve("SAYSO_DATA_DIR", &s.DataDir, notAFile)
	for _, d := range all {
		p := d.Place
		if p == nil {
			continue
		}
		check := exists
		if p.IsFolder {
			check = func(path string) error { return cmp.Or(exists(path), notAFile(path)) }
		}
		resolve(d.Name, p.Path, check)
		if s.DataDir != "" {
			*p.Path = cmp.Or(*p.Path, filepath.Join(s.DataDir, p.Entry))
		}
		s.Places = append(s.Places, Place{Entry: p.Entry, Path: *p.Path, Own: p.Own,
			what: p.What, instructions: p.Instructions, namesVariables: p.NamesVariables})
	}
	isWorkspace := func(path string) error { return cmp.Or(notAFile(path), s.mayBeWritten(path)) }
	resolve("SAYSO_WORKSPACE", &s.Workspace, isWorkspace)
	for i := range s.SandboxPaths {
		resolve("SAYSO_SANDBOX_PATHS", &s.SandboxPaths[i], s.mayBeWritten)
	}
	for i := range s.ReadPaths {
		resolve("SAYSO_READ_PATHS", &s.ReadPaths[i], s.mayBeRead)
	}
	return problems
}

func (s Settings) defaultDataDir() string {
	switch xdg := s.Getenv("XDG_DATA_HOME"); {
	case filepath.IsAbs(xdg):
		return filepath.Join(xdg, "sayso")
	case runtime.GOOS == "windows":
		return filepath.Join(cmp.Or(s.Getenv("LOCALAPPDATA"), "~/AppData/Local"), "sayso")
	case runtime.GOOS == "darwin":
		return "~/Library/Application Support/sayso"
	}
	return "~/.local/share/sayso"
}

// startOfPaths is the folder at which a setting's relative paths start, or "" for the current one.
// The user's file must mean the same from every folder.
func (s Settings) startOfPaths(name string) string {
	if s.UserFile != "" && s.Origin(name) == s.UserFile {
		return filepath.Dir(s.UserFile)
	}
	return ""
}

func (s Settings) absolute(path, start string) (string, error) {
	first, rest, _ := strings.Cut(filepath.ToSlash(path), "/")
	switch home := cmp.Or(s.Getenv("HOME"), s.Getenv("USERPROFILE")); {
	case first == "~" || first == "$HOME":
		if home == "" {
			return "", errors.New("HOME is not set, so give a full path")
		}
		path = filepath.Join(home, rest)
	case strings.IndexAny(first, "~$%") == 0:
		return "", errors.New("only ~/ is expanded at the start of a path; give it in full")
	case !filepath.IsAbs(path):
		path = filepath.Join(start, path)
	}
	return filepath.Abs(path)
}

var errMissing = errors.New("does not exist; create it, or remove the setting")

// WithoutMissingPaths returns an error of Load without its complaints about paths that do not exist.
func WithoutMissingPaths(err error) error {
	all, joined := err.(interface{ Unwrap() []error })
	if !joined {
		return err
	}
	isMissing := func(e error) bool { return errors.Is(e, errMissing) }
	return errors.Join(slices.DeleteFunc(slices.Clone(all.Unwrap()), isMissing)...)
}

func exists(path string) error {
	_, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s %w", path, errMissing)
	}
	return err
}

func notAFile(path string) error {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file; name a folder", path)
	}
	return nil
}

// An ownPath is one of Sayso's own files or folders.
type ownPath struct{ what, path string }

func (s Settings) own() []ownPath {
	own := []ownPath{
		{"the data folder", s.DataDir},
		{"the place of Sayso's .env", s.DotEnv},
		{"your settings file", s.UserFile},
		{"the record of trusted .env files", s.trustRecords},
	}
	for _, p := range s.Places {
		if p.Own {
			own = append(own, ownPath{p.what, p.Path})
		}
	}
	return slices.DeleteFunc(own, func(o ownPath) bool { return o.path == "" })
}

// OwnPaths lists Sayso's own files and folders, which may not exist yet. No command may read them,
// and no workspace may contain them. The skills folder is not among them, since commands read it.
func (s Settings) OwnPaths() (paths []string) {
	for _, o := range s.own() {
		paths = append(paths, o.path)
	}
	return paths
}

func holdsNone(folder string, own []ownPath) error {
	for _, o := range own {
		if o.path != "" && fspath.PassesThrough(o.path, folder) {
			return fmt.Errorf(
				"%s contains %s (%s), which the agent must not reach; choose a folder beside or below it", folder,
				o.what, o.path)
		}
	}
	return nil
}

// mayBeWritten refuses a folder through which the agent could reach Sayso's
// own files. One that does not exist yet counts too: the agent could create it.
func (s Settings) mayBeWritten(folder string) error {
	var instructions []ownPath
	for _, p := range s.Places {
		if p.instructions {
			instructions = append(instructions, ownPath{p.what, p.Path})
		}
	}
	if err := holdsNone(folder, append(s.own(), instructions...)); err != nil {
		return err
	}
	for _, o := range instructions {
		if fspath.PassesThrough(folder, o.path) {
			return fmt.Errorf("%s is in %s, which the agent must not change; choose another", folder, o.what)
		}
	}
	return nil
}

// mayBeRead refuses a path that shows Sayso's own files, its environment or another chat's workspace.
func (s Settings) mayBeRead(path string) error {
	closed := append(s.own(), ownPath{"the memory and environment of processes", "/proc"})
	for _, o := range closed {
		if fspath.PassesThrough(path, o.path) {
			return fmt.Errorf("%s would open %s (%s), which the agent must not read; choose another path", path,
				o.what, o.path)
		}
	}
	return holdsNone(path, closed)
}
