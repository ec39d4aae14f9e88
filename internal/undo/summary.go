package undo

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/diff"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/textfile"
)

const maxCompared = 1 << 20 // bytes of a file whose lines are compared

// A line is one file, link or empty folder that a task changed. A folder's path ends in a slash.
type line struct {
	path string
	from string // where it was, if it was moved
	change
}

// A summary is what a task did, all in all.
type summary struct {
	lines []line
	// steering lists what can make git run a program, and uncovered what has no copy.
	steering, uncovered []string
	gitMoved            bool
}

// Summary says in a few lines of plain text what the request's task has changed in the workspace, or "" if nothing.
func (s *Store) Summary(ctx context.Context, r Request) (string, error) {
	var m message
	err := s.summarise(ctx, r, func(v *vault, sum summary) error {
		for _, l := range sum.lines[:min(len(sum.lines), maxLines)] {
			m.add(true, l.describe(diff.Count(v.diff(ctx, l))))
		}
		m.add(len(sum.lines) > maxLines, fmt.Sprintf("…and %d more.", len(sum.lines)-maxLines))
		m.add(sum.gitMoved, "Git's commits, branches, index or stash changed.")
		m.names("⚠️ Git hooks or configuration changed, which can run programs later: %s.", sum.steering, maxNamed)
		m.names("/undo does not cover %s.", sum.uncovered, maxNamed)
		return nil
	})
	return m.String(), err
}

// Diff writes what the request's task has changed in the workspace, as a unified diff.
// What has no lines gets a comment. It fails with ErrNoTask if those changes are not in effect.
func (s *Store) Diff(ctx context.Context, r Request, w io.Writer) error {
	missing := ErrNoTask
	err := s.summarise(ctx, r, func(v *vault, sum summary) (err error) {
		missing = nil
		for _, l := range sum.lines {
			text := cmp.Or(v.diff(ctx, l), "# "+l.describe(0, 0)+"\n")
			if l.from == "" && l.Before.Kind == l.After.Kind && l.Before.Mode != l.After.Mode {
				text = fmt.Sprintf("# The mode of %s went from %o to %o.\n%s",
					human.Name(l.path), l.Before.Mode.Perm(), l.After.Mode.Perm(), text)
			}
			if _, err = io.WriteString(w, text); err != nil || ctx.Err() != nil {
				return cmp.Or(err, context.Cause(ctx))
			}
		}
		return nil
	})
	return cmp.Or(err, missing)
}

func (s *Store) summarise(ctx context.Context, r Request, use func(*vault, summary) error) error {
	if _, err := s.adopt(ctx, r, r.Task); err != nil {
		return err
	}
	r.Folders = r.Folders[:1]
	return s.inFolders(ctx, r, func(_ context.Context, v *vault, _ string) error {
		t := v.reach(r, r.Task)
		if t == nil || t.Sides[Back].Turn.IsZero() {
			return nil
		}
		cs, err := loadList[changes](v, t.Sides[Back].List)
		if err != nil {
			return err
		}
		return use(v, cs.summary())
	})
}

func (cs changes) summary() (sum summary) {
	var all []line
	after := snapshot{}
	for name, c := range cs {
		after[name] = c.After
	}
	for _, name := range inOrder(cs) {
		c := cs[name]
		repository, part := inRepository(name)
		switch whole := cs[repository].isNew() || cs[repository].isRemoval(); {
		case c.isNothing() || isQuiet(name, c) || after.hides(name) && c.isRemoval():
		case name == repository || part == notGit || part == gitSetting && !whole || isHook(name) && c.isNew():
			all = append(all, line{path: c.label(name), change: c})
		case name == repository+"/config" && c.isNew():
			sum.steering = append(sum.steering, name)
		case !whole:
			sum.gitMoved = true
		}
	}
	for _, l := range innermostLines(pairMoves(all)) {
		if l.from == "" && (!l.Before.isKept() && !l.Before.same(l.After) || l.After.Kind == closed) {
			sum.uncovered = append(sum.uncovered, l.path)
		}
		if l.After.Kind != closed || l.from != "" {
			sum.lines = append(sum.lines, l)
		}
		if steersGit(l.path) || steersGit(l.from) {
			sum.steering = append(sum.steering, l.path)
		}
	}
	return sum
}

// pairMoves shows a deleted file and an added one with the same content as one line.
func pairMoves(lines []line) []line {
	type content struct {
		parts string
		self  self
	}
	contentOf := func(e entry) content {
		if e.Parts != "" {
			return content{parts: e.Parts}
		}
		return content{self: e.self()}
	}
	gone, paired := map[content]string{}, map[string]bool{}
	for _, l := range lines {
		if l.isRemoval() && (l.Before.Size > 0 || l.Before.Kind == closed) {
			gone[contentOf(l.Before)] = l.path
		}
	}
	for i, l := range lines {
		if from := gone[contentOf(l.After)]; l.isNew() && from != "" && !paired[from] {
			lines[i].from, paired[from] = from, true
		}
	}
	return slices.DeleteFunc(lines, func(l line) bool { return paired[l.path] })
}

// innermostLines sorts lines, and names a folder only if nothing in it is named.
func innermostLines(lines []line) []line {
	var names []string
	for _, l := range lines {
		names = append(names, l.path, l.from)
	}
	names = innermost(names)
	slices.SortFunc(lines, func(a, b line) int { return strings.Compare(a.path, b.path) })
	return slices.DeleteFunc(lines, func(l line) bool {
		_, named := slices.BinarySearch(names, l.path)
		return !named
	})
}

// describe gives a line such as "Changed main.go (+3 −1)".
func (l line) describe(plus, minus int) string {
	text := "Changed " + short(l.path)
	switch {
	case l.from != "":
		return fmt.Sprintf("Moved %s to %s", short(l.from), short(l.path))
	case l.isNew():
		text = "Added " + short(l.path)
	case l.isRemoval():
		text = "Deleted " + short(l.path)
	}
	switch {
	case plus > 0 && minus > 0:
		return fmt.Sprintf("%s (+%d −%d)", text, plus, minus)
	case plus > 0:
		return fmt.Sprintf("%s (+%d)", text, plus)
	case minus > 0:
		return fmt.Sprintf("%s (−%d)", text, minus)
	}
	return text
}

// diff is "" for a file that has no lines to compare.
func (v *vault) diff(ctx context.Context, l line) string {
	oldLabel, before, oldOK := v.side(l.path, l.Before)
	newLabel, after, newOK := v.side(l.path, l.After)
	if !oldOK || !newOK || l.from != "" {
		return ""
	}
	return diff.Unified(ctx, oldLabel, newLabel, before, after)
}

// side gives one side of a diff, if that is text.
func (v *vault) side(name string, e entry) (label, text string, ok bool) {
	switch e.Kind {
	case absent:
		return diff.Nowhere, "", true
	case link:
		return human.Name(name), "(link to " + human.Name(e.Target) + ")\n", true
	}
	content, err := v.readAll(e, maxCompared)
	if err == nil {
		text, err = textfile.Decode(content)
	}
	return human.Name(name), text, err == nil
}
