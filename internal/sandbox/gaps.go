package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/fspath"
)

// gaps are the parts of Limits that Landlock cannot express, since it allows only whole trees that exist.
// The referee acts for the program in these places. The paths that it asks about hold no links.
type gaps struct {
	read, write        []string // trees that had to be split
	files              []string // those of Limits.Files
	hidden, unwritable []string
}

func (g gaps) exist() bool { return len(g.read)+len(g.write)+len(g.files) > 0 }

func (g gaps) mayRead(path string) bool {
	return slices.ContainsFunc(slices.Concat(g.read, g.write), func(tree string) bool {
		return fspath.Inside(path, tree) && !fspath.LeadsInto(path, holesFor(tree, g.hidden)...)
	}) || g.isFile(path)
}

func (g gaps) mayWrite(path string) bool { return g.inTree(path) || g.isFile(path) }

func (g gaps) inTree(path string) bool {
	return slices.ContainsFunc(g.write, func(tree string) bool {
		return fspath.Inside(path, tree) && path != tree && g.clear(path, tree)
	})
}

// isFile reports whether path is one of the files, is named after one, or lies in a folder that is either.
func (g gaps) isFile(path string) bool {
	return slices.ContainsFunc(g.files, func(file string) bool {
		below, _ := fspath.Below(path, filepath.Dir(file))
		name, _, _ := strings.Cut(below, "/")
		return namedAfter(name, filepath.Base(file)) && g.clear(path, file)
	})
}

// namedAfter accepts what programs keep beside a.db, such as a.db-wal, a.db~ and .a.db.tmp.
// A name without an extension has no such company, or "notes" would open "notes.txt".
func namedAfter(name, file string) bool {
	if name == file || filepath.Ext(strings.TrimPrefix(file, ".")) == "" {
		return name == file
	}
	rest, ok := strings.CutPrefix(strings.TrimPrefix(name, "."), strings.TrimPrefix(file, "."))
	return ok && strings.IndexAny(rest, "-.~") == 0
}

// clear reports whether a change to path, which root opens, spares all that must not change.
// That rules out the folders above those too, since moving one would move what it holds.
func (g gaps) clear(path, root string) bool {
	holes := holesFor(root, g.unwritable)
	return !fspath.LeadsInto(path, holes...) &&
		!slices.ContainsFunc(holes, func(hole string) bool { return fspath.PassesThrough(hole, path) })
}

// holesFor leaves out the holes that root lies strictly inside, as it was opened in spite of them.
func holesFor(root string, holes []string) []string {
	around := func(hole string) bool { return hole != root && fspath.Inside(root, hole) }
	return slices.DeleteFunc(slices.Clone(holes), around)
}
