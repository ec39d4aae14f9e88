package checkpoint

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// Names that the file tools give, and that checkpoints treat in their own way.
const (
	// DraftPrefix starts the name of a file that Sayso is still writing.
	DraftPrefix = ".sayso-"
	// Received lists the files that users sent, which are in the same folder.
	Received = "inbox/.received"
)

// A role is what an entry means to git. Roles are stored, so their numbers stay.
type role int

const (
	work       role = iota // people's files
	repository             // a .git folder, or a submodule's within it
	passage                // a folder on the way to submodules and worktrees
	setting                // hooks and configuration, which are restored
	history                // branches and tags, which are watched and never restored
	ignored                // git's objects, index and logs, and all that is never recorded
)

// roleOf gives the role of an entry of dir, which itself has the role parent.
func roleOf(parent role, dir *os.Root, name string, info fs.FileInfo) role {
	base := info.Name()
	isGit := parent == work && strings.EqualFold(base, ".git")
	switch {
	case IsDraft(base), kindOf(info.Mode()) == special:
		return ignored
	case isGit && info.IsDir():
		return repository
	case isGit:
		return setting // a file or link that leads git to another repository
	case parent == repository:
		return roleInRepository(base, info.IsDir())
	case parent == passage && !info.IsDir(), parent == setting && strings.HasSuffix(name, "/info/refs"):
		return ignored
	case parent == passage:
		if _, err := dir.Lstat(base + "/HEAD"); err == nil {
			return repository
		}
	}
	return parent
}

func roleInRepository(base string, isDir bool) role {
	switch base {
	case "hooks", "info", "config", "config.worktree", "commondir":
		return setting
	case "HEAD", "refs", "packed-refs", "reftable":
		return history
	case "modules", "worktrees":
		if isDir {
			return passage
		}
		return setting
	}
	return ignored
}

// IsDraft reports whether a file's own name is DraftPrefix and a text from crypto/rand.
func IsDraft(base string) bool {
	const randomLength = 26
	random, ok := strings.CutPrefix(base, DraftPrefix)
	return ok && len(random) >= randomLength && strings.Trim(random, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
}

// steersGit reports whether a change to name can make git run a program later.
func steersGit(name string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(name), "/"), func(part string) bool {
		return slices.Contains([]string{".git", ".githooks", ".husky", ".gitconfig", ".gitmodules"}, part)
	})
}

// IsCache reports whether a folder's name is one that only tools use, for dependencies and caches.
func IsCache(base string) bool {
	switch base {
	case "node_modules", ".venv", "venv", ".tox", ".gradle", ".next", ".nuxt", ".svelte-kit", ".turbo",
		".parcel-cache", ".terraform", ".dart_tool", ".cache":
		return true
	}
	return isDisposable(base)
}

// isDisposable reports whether a folder's name is that of a cache which every test run
// makes again by itself. Nobody wants to hear of those, or to have them back.
func isDisposable(base string) bool {
	return slices.Contains([]string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}, base)
}

// isBuilt reports whether a folder with an everyday name is a tool's output,
// which it is taken to be only beside that tool's project file.
func isBuilt(name string, siblings []string) bool {
	var projects []string
	switch path.Base(name) {
	case "target":
		projects = []string{"Cargo.toml", "pom.xml", "build.sbt"}
	case "build":
		projects = []string{"package.json", "pyproject.toml", "setup.py", "build.gradle", "build.gradle.kts", "CMakeLists.txt", "pubspec.yaml"}
	case "dist":
		projects = []string{"package.json", "pyproject.toml", "setup.py"}
	case "vendor":
		projects = []string{"go.mod", "composer.json", "Gemfile"}
	}
	return slices.ContainsFunc(projects, func(project string) bool { return slices.Contains(siblings, project) })
}
