package undo

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/human"
)

// A report puts a finished move into words.
type report struct {
	plan     plan
	now      snapshot
	failures map[string]error
	move     *move
	gap      string

	restored, removed, movedBack []string
	held                         map[verdict][]string
	repositories                 map[string]verdict // of those whose state was to go back
	failed                       []string
	// passed holds the folders that came or went only because something was moved back through them.
	passed map[string]bool
}

func (r report) outcome() Outcome {
	r.held, r.repositories = map[verdict][]string{}, map[string]verdict{}
	r.passed = map[string]bool{}
	for name, s := range r.plan {
		for parent := range parents(name) {
			r.passed[parent] = r.passed[parent] || s.From != "" || s.Leaves
		}
	}
	o := Outcome{Task: r.move.Task}
	for _, name := range inOrder(r.plan) {
		s := r.plan[name]
		o.Moved = o.Moved || s.hasMoved(r.now[name])
		if s.Verdict != settled && !isIncidental(name) {
			r.note(name, s)
			o.Unsure = o.Unsure || s.Verdict == unsure || s.Verdict == remains
			o.Changed = o.Changed || s.Verdict == changedSince
			o.Stuck = o.Stuck || s.Verdict == inUse
		}
	}
	o.Text = r.text()
	unknown := r.gap != "" && r.move.Direction == Back
	o.Stuck = o.Stuck || len(r.failed) > 0 || !o.Moved && (o.Unsure || o.Changed || unknown)
	return o
}

// note sorts one step into the report's lists.
func (r *report) note(name string, s *step) {
	label := r.move.Label + change{Before: cmp.Or(s.Change.Before, s.Found)}.label(name)
	repository, part := inRepository(name)
	top := r.plan[repository]
	switch failure := r.failures[name]; {
	case failure != nil && !errors.Is(failure, errBlocked):
		if part == gitState || part == gitStock {
			label = r.move.Label + repository + "/"
		}
		cause := cmp.Or(errors.Unwrap(failure), failure)
		r.failed = slices.Compact(append(r.failed, fmt.Sprintf("%s (%v)", short(label), cause)))
	case top != nil && s.Unit == repository && (top.Change.isNew() || top.Change.isRemoval()) && name != repository:
		// A repository that was made or deleted is named as a whole.
	case name != repository && (part == gitState || part == gitStock):
		r.repositories[repository] = max(r.repositories[repository], s.Verdict)
	case s.Verdict == inUse:
		r.held[inUse] = append(r.held[inUse], r.move.Label+s.Unit)
	case s.Verdict != goes:
		r.held[s.Verdict] = append(r.held[s.Verdict], label)
	case !s.isDone(r.now[name]):
		// A new folder quietly stays round what others put in it.
		if s.Found.Kind != folder || s.Change.Before.exists() {
			r.held[changedSince] = append(r.held[changedSince], label)
		}
	case s.From != "" && !r.now[s.From].same(s.Change.Before):
		from := short(r.move.Label + s.From)
		to := short(r.move.Label + name)
		r.movedBack = append(r.movedBack, fmt.Sprintf("Moved %s back to %s.", from, to))
	case r.passed[name]:
	case s.Change.Before.exists():
		r.restored = append(r.restored, label)
	case !s.Leaves:
		r.removed = append(r.removed, label)
	}
	if s.Change.Shared && s.Verdict == goes && part == notGit {
		r.held[changedSince] = append(r.held[changedSince], label)
	}
}

func (r *report) text() string {
	var m message
	m.names("Restored %s.", innermost(r.restored), maxNamed)
	format := [...]string{Back: "Removed what was new: %s.", Forth: "Removed again: %s."}[r.move.Direction]
	m.names(format, innermost(r.removed), maxNamed)
	m = append(m, r.movedBack[:min(len(r.movedBack), maxNamed)]...)
	m.add(len(r.movedBack) > maxNamed, fmt.Sprintf("Moved %d more back.", len(r.movedBack)-maxNamed))
	for _, repository := range inOrder(r.repositories) {
		m.add(true, describeRepository(r.move.Label+repository, r.repositories[repository]))
	}
	for _, line := range []struct {
		verdict verdict
		format  string
	}{
		{changedSince, "Changed since by someone else, so those changes stay: %s."},
		{unsure, "I cannot tell whether the task or other work changed these, so they stay: %s."},
		{lost, "No copy was kept, so %s cannot be restored."},
		{remains, "These are new but stay, as they may be all that is left of something: %s."},
		{uncovered, "Not covered, so left in place: %s."},
		{entangled, "This stays, as git has been used there since: %s."},
		{pushed, "This stays, as its commits were pushed: %s."},
		{inUse, "A program has %s open. Stop it, and try again."},
	} {
		m.names(line.format, innermost(r.held[line.verdict]), maxNamed)
	}
	m.add(len(r.failed) > 0, "I could not put back "+human.List(r.failed, maxWarned)+".")
	m.add(r.gap != "" && r.move.Direction == Back, "I cannot undo all that this task's commands did: "+r.gap+".")
	return m.String()
}

func describeRepository(repository string, v verdict) string {
	where := ""
	if dir := path.Dir(repository); dir != "." {
		where = " in " + short(dir+"/")
	}
	why := "they could not all be put back"
	switch v {
	case goes:
		return "Git's commits, branches, index and stash" + where + " are back as they were."
	case pushed:
		why = "the commits were pushed"
	case changedSince:
		why = "someone has worked on them since"
	case entangled:
		why = "git has been used since in a way that going back would break"
	case unsure:
		why = "other work may have changed them"
	case inUse:
		why = "a program has them open"
	}
	return "Git's commits and branches" + where + " stay, as " + why + "."
}

// innermost puts names in order, and names a folder only if nothing in it is named.
func innermost(names []string) (kept []string) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for i, name := range names {
		if i+1 == len(names) || !strings.HasSuffix(name, "/") || !strings.HasPrefix(names[i+1], name) {
			kept = append(kept, name)
		}
	}
	return kept
}
