package undo

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const maxWarned = 3 // names in one sentence on a card

// An Outlook is what a card should say of /undo.
type Outlook struct {
	Call Warning
	// Task names what is unprotected in all of the folder, if anything is. Only a program has it.
	Task string
}

// A Warning names, in a sentence, what a call plainly touches and no copy protects. It has no Text if there is nothing.
type Warning struct {
	Text string
	// Grave says that this is more than dependencies and caches.
	Grave bool
}

// Foresee says what Begin would leave unprotected, without copying anything. It fails if Begin would.
func (s *Store) Foresee(ctx context.Context, workspace string, scope Scope) (o Outlook, err error) {
	err = s.with(ctx, cmp.Or(scope.Folder, workspace), func(ctx context.Context, v *vault) error {
		paths := pathsOf(scope)
		if scope.Anything {
			paths = []string{"."}
		}
		now, err := v.scan(ctx, paths...)
		if err == nil {
			now, err = v.foresee(now)
		}
		if o.Call = warnOfCall(now, scope); scope.Anything {
			o.Task = warnOfTask(now)
		}
		return cmp.Or(err, v.sweepWhole())
	})
	return o, err
}

// exposed gives, in order, the names that some change could destroy for good.
func exposed(now snapshot) (names []string) {
	for name, e := range now {
		if (!e.isKept() || e.Linked && !e.Immutable) && !isIncidental(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// isDependency reports whether an exposed name is a folder that tools make again.
func isDependency(name string, e entry) bool {
	return e.Kind == closed && (IsCache(path.Base(name)) || path.Base(name) == "target")
}

func warnOfCall(now snapshot, scope Scope) (w Warning) {
	var names []string
	for _, name := range exposed(now) {
		threatens := func(n Named) bool { return n.threatens(name, now[name], scope.Anything) }
		if slices.ContainsFunc(scope.Named, threatens) {
			names = append(names, change{Before: now[name]}.label(name))
			w.Grave = w.Grave || !isDependency(name, now[name])
		}
	}
	var m message
	m.names("/undo could not bring back %s, as no copy is kept.", names, maxWarned)
	w.Text = m.String()
	return w
}

// warnOfTask leaves out dependencies and caches, which every project has.
func warnOfTask(now snapshot) string {
	var bare, linked []string
	for _, name := range exposed(now) {
		switch e := now[name]; {
		case e.Linked:
			linked = append(linked, name)
		case !isDependency(name, e):
			bare = append(bare, change{Before: e}.label(name))
		}
	}
	var m message
	m.names("If you allow the task, /undo will not cover %s.", bare, maxWarned)
	m.names("There is no room to copy %s, so /undo could take back only a move or a deletion there.", linked, maxWarned)
	return strings.Join(m, " ")
}

// threatens reports whether the use of a path plainly puts an exposed name at risk.
func (n Named) threatens(name string, e entry, byProgram bool) bool {
	// Sayso's own edits record their paths even inside a closed folder.
	within := byProgram && e.Kind == closed && isBelow(n.Path, name)
	switch n.Use {
	case Given:
		return e.Kind == file && n.matches(name)
	case Written:
		return n.matches(name) || within
	case Removed:
		return !e.Linked && (within || n.matches(name) || n.Path == "." ||
			slices.ContainsFunc(slices.Collect(parents(name)), n.matches))
	default:
		return false
	}
}

func (n Named) matches(name string) bool {
	matched, _ := path.Match(n.Path, name)
	return matched || n.Path == name
}

// risked lists the places without a copy from which a program plainly takes something away.
func risked(now snapshot, scope Scope) (paths []string) {
	for _, n := range scope.Named {
		if (n.Use == Moved || n.Use == Removed) && (!filepath.IsLocal(n.Path) || now.hides(n.Path)) {
			paths = append(paths, n.Path)
		}
	}
	return paths
}
