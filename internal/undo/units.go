package undo

import (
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

// companions lists the names whose later change must keep this change from going back, even if the task left them alone.
func companions(name string, c change) []string {
	repository, part := inRepository(name)
	switch {
	case part == gitState:
		return []string{repository + "/packed-refs"}
	case part != notGit || c.Before.Kind != file && c.After.Kind != file:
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
