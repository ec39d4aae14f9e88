package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/sandbox"
	"github.com/sayso/sayso/tools"
)

// An access is how much a command may touch, which follows from what let it run.
type access int

const (
	unasked   access = iota // it writes only its temporary folder and caches
	underTask               // and the workspace, by a task's allowance
	approved                // and the home and the opened paths, with the network and /proc
)

// limits says what the kernel lets a launch read, write and reach.
func (r *Runner) limits(env tools.Env, l launch, h home) *sandbox.Limits {
	readable := withLinks(r.config.Readable)
	limits := &sandbox.Limits{
		Read:   slices.Concat(readable, l.files, env.ReadPaths, []string{env.Workspace, h.dir}),
		Hidden: slices.Concat(r.config.Hidden, []string{h.store}),
		Frozen: readable,
	}
	if h.ownGit {
		limits.Read = append(limits.Read, h.gitSeed())
	}
	switch l.access {
	case unasked:
		limits.Write = []string{h.cache}
	case underTask:
		limits.Write = []string{h.cache, env.Workspace}
	case approved:
		// The cache stays closed, since anything could have been planted there without a card.
		limits.Write = append([]string{env.Workspace, h.dir}, r.config.Paths...)
		// The kernel still keeps the environment, memory and files of other processes from a confined one.
		limits.Read = append(limits.Read, "/proc")
		limits.Network = true
	}
	return limits
}

// withLinks adds the links that stand directly in the folders, as the kernel goes by where a link leads.
func withLinks(folders []string) []string {
	all := slices.Clone(folders)
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if entry.Type() != os.ModeSymlink {
				continue
			}
			link := filepath.Join(folder, entry.Name())
			if info, err := os.Stat(link); err == nil && info.IsDir() {
				all = append(all, link)
			}
		}
	}
	return all
}

// absolute drops empty paths, and makes the others absolute.
func absolute(paths []string) []string {
	var all []string
	for _, path := range paths {
		if path = strings.TrimSpace(path); path == "" {
			continue
		}
		if path, err := filepath.Abs(expandHome(path)); err == nil {
			all = append(all, path)
		}
	}
	return all
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(home, path[1:])
	}
	return path
}
