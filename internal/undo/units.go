package undo

import (
	"path"
	"slices"
	"strings"
)

// A unit is names that go back together or not at all, because a mix of their
// old and new states would be broken: a SQLite database with its logs, and the state of a repository.

const sharedMemory = "-shm"

func databaseLogs() []string { return []string{"-wal", "-journal", sharedMemory} }

// unitOf names the unit that a name belongs to. Most are alone in theirs.
func unitOf(name string) string {
	if repository, part := inRepository(name); part == gitState {
		return repository
	}
	if bare := bareRepositoryOf(name); bare != "" {
		return bare
	}
	for _, ending := range databaseLogs() {
		if database, ok := strings.CutSuffix(name, ending); ok {
			return database
		}
	}
	return name
}

func isDatabaseLog(name string) bool {
	return slices.ContainsFunc(databaseLogs(), func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// companions lists the names whose later change must keep this change
// from going back, even if the task left them alone.
func companions(name string, c change) []string {
	repository, part := inRepository(name)
	switch {
	case part == gitState:
		return []string{repository + "/packed-refs"}
	case part != notGit || bareRepositoryOf(name) != "" || c.Before.Kind != file && c.After.Kind != file:
		return nil
	}
	all := []string{unitOf(name)}
	for _, ending := range databaseLogs() {
		all = append(all, all[0]+ending)
	}
	return all
}

// isIncidental reports whether merely reading or running something changes the name.
// Such a change is taken back with the rest, but is not named and stands in nobody's way.
func isIncidental(name string) bool {
	if strings.HasSuffix(name, sharedMemory) {
		return true
	}
	for part := range strings.SplitSeq(name, "/") {
		if slices.Contains([]string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}, part) {
			return true
		}
	}
	return false
}

// isQuiet reports whether a change is not worth a word, or an /undo.
func isQuiet(name string, c change) bool {
	_, part := inRepository(name)
	return isIncidental(name) || part == gitStock && !c.isRemoval()
}

// units is unitOf for each of some changes, but all that makes up a repository, a worktree or a
// submodule that came or went is one unit with the repository's state. A new hook goes even if the rest stays.
func (cs changes) units() map[string]string {
	var checkouts []string // the folders whose .git file came or went
	var parent string      // the repository that they belong to
	wholes := map[string]bool{}
	for name, c := range cs {
		repository, part := inRepository(name)
		switch kind := path.Base(path.Dir(name)); {
		case part == notGit || !c.isNew() && !c.isRemoval():
		case name == repository && max(c.Before.Kind, c.After.Kind) == file:
			checkouts = append(checkouts, path.Dir(name))
		case name == repository:
			wholes[name] = true
		case kind == "worktrees" || kind == "modules":
			wholes[name], parent = true, repository
		}
	}
	units := map[string]string{}
	for name, c := range cs {
		repository, _ := inRepository(name)
		switch units[name] = unitOf(name); {
		case isHook(name) && c.isNew():
		case parent != "" && slices.ContainsFunc(checkouts, func(top string) bool { return isBelow(name, top) }):
			units[name] = parent
		case slices.ContainsFunc(slices.Collect(parents(name)), func(dir string) bool { return wholes[dir] }):
			units[name] = repository
		}
	}
	return units
}
