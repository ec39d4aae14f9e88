package undo

import (
	"strings"
)

// A change is what happened to one name. Taking it back needs After to be there still, and puts Before in its place.
type change struct {
	Before, After entry
	// ByProgram says that no file tool made it, so the content may have come from anywhere.
	ByProgram bool
	// Unsure says that somebody else was at work too, and may have made it.
	Unsure bool
	// Shared says that somebody else changed the name between two of the task's changes. Before is their version.
	Shared bool
}

func (c change) isNothing() bool { return c.Before.same(c.After) && c.Before.Mode == c.After.Mode }
func (c change) isNew() bool     { return !c.Before.exists() && c.After.exists() }
func (c change) isRemoval() bool { return c.Before.exists() && !c.After.exists() }

// label is the name as people are told it, with a slash after a folder.
func (c change) label(name string) string {
	if c.Before.isFolder() || !c.Before.exists() && c.After.isFolder() {
		return name + "/"
	}
	return name
}

// changes are keyed by name.
type changes map[string]change

// compare gives what has changed between two snapshots of the same part of a folder.
func compare(before, after snapshot) changes {
	found := changes{}
	for name, e := range after {
		if c := (change{Before: before[name], After: e}); !c.isNothing() {
			found[name] = c
		}
	}
	for name, e := range before {
		if !after[name].exists() {
			found[name] = change{Before: e}
		}
	}
	found.addCompanions(after)
	return found
}

// addCompanions notes how the files stood that have not changed, but that a changed one is of no use without.
func (cs changes) addCompanions(now snapshot) {
	for _, name := range inOrder(cs) {
		for _, other := range companions(name, cs[name]) {
			if _, known := cs[other]; !known && now[other].Kind == file {
				cs[other] = change{Before: now[other], After: now[other]}
			}
		}
	}
}

// fold adds later changes, so that each name goes from its first state to its last. Where somebody
// else came between, that name and the rest of its unit go back only as far as the other person's version.
// It returns the changes that came before such a version.
func (cs changes) fold(later changes) (superseded changes) {
	units, interrupted := map[string]bool{}, map[string]bool{}
	for name := range cs {
		units[unitOf(name)] = true
	}
	for name, c := range later {
		earlier, again := cs[name]
		appeared := !again && c.Before.exists() && units[unitOf(name)] && isDatabaseLog(name)
		if appeared || again && !earlier.After.same(c.Before) && !isIncidental(name) {
			interrupted[unitOf(name)] = true
		}
	}
	superseded = changes{}
	for name, c := range cs {
		if interrupted[unitOf(name)] {
			superseded[name] = c
			delete(cs, name)
		}
	}
	for name, c := range later {
		c.Shared = interrupted[unitOf(name)]
		if earlier, again := cs[name]; again {
			c.Before, c.Shared = earlier.Before, earlier.Shared
			c.ByProgram, c.Unsure = c.ByProgram || earlier.ByProgram, c.Unsure || earlier.Unsure
		}
		if cs[name] = c; !c.Before.exists() && !c.After.exists() {
			delete(cs, name)
		}
	}
	return superseded
}

// areNotable reports whether anybody would want to take these changes back.
func (cs changes) areNotable() bool {
	for name, c := range cs {
		if !c.isNothing() && !isQuiet(name, c) {
			return true
		}
	}
	return false
}

// isBelow reports whether name is top, or lies in it.
func isBelow(name, top string) bool {
	rest, ok := strings.CutPrefix(name, top)
	return ok && (rest == "" || rest[0] == '/') || top == "."
}
