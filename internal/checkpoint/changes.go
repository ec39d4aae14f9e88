package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/diff"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/textfile"
)

const (
	maxCompared = 1 << 20 // bytes of a file whose lines are compared
	maxCounted  = 200     // files whose lines a summary counts
)

// A fileChange is how a file was changed.
type fileChange int

// The kinds of change.
const (
	modified fileChange = iota
	added
	deleted
	moved
)

// A File is one file, link or empty folder that a run changed. A folder's Path ends in a slash.
type File struct {
	Path string
	From string // where it was, if it was moved
	how  fileChange
	// Plus and Minus count lines. Both are 0 if the file is binary or large, or comes late in a long list.
	Plus, Minus int

	before, after state
}

// A Summary is what a run did to its workspace, all in all.
type Summary struct {
	Files []File
	// Git lists the Files that are git's hooks or configuration.
	Git          []string
	HistoryMoved bool
	// Uncovered lists what changed and has no copy, so that Undo cannot take it back.
	Uncovered []string
	// Expired says that a command's changes are missing, as its checkpoints have been pruned.
	Expired bool
}

// Changes sums up what the records did to the workspace.
func (s *Store) Changes(ctx context.Context, workspace string, records [][]byte) (Summary, error) {
	v := s.vault(workspace)
	sum, err := v.summarize(ctx, s.ownRecords(records))
	for i, f := range sum.Files[:min(len(sum.Files), maxCounted)] {
		if ctx.Err() != nil {
			return Summary{}, context.Cause(ctx)
		}
		sum.Files[i].Plus, sum.Files[i].Minus = diff.Count(v.diff(ctx, f))
	}
	return sum, err
}

// Diff writes what records changed as a unified diff. What has no lines gets a comment.
func (s *Store) Diff(ctx context.Context, workspace string, records [][]byte, w io.Writer) error {
	v := s.vault(workspace)
	sum, err := v.summarize(ctx, s.ownRecords(records))
	if err == nil && sum.Expired {
		_, err = fmt.Fprintln(w, "#", expired)
	}
	for _, f := range sum.Files {
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			break
		}
		text := v.diff(ctx, f)
		if text == "" {
			text = "# " + f.String() + "\n"
		}
		if f.how == modified && f.before.kind == f.after.kind && f.before.mode != f.after.mode {
			text = fmt.Sprintf("# The mode of %s went from %o to %o.\n%s", clip.Name(f.Path), f.before.mode.Perm(), f.after.mode.Perm(), text)
		}
		_, err = io.WriteString(w, text)
	}
	return err
}

func (v vault) summarize(ctx context.Context, records [][]byte) (sum Summary, err error) {
	actions, err := v.actions(ctx, records)
	if err != nil {
		return sum, err
	}
	t := tally{latest: map[string]*change{}}
	for _, a := range actions {
		sum.HistoryMoved, sum.Expired = sum.HistoryMoved || a.historyMoved, sum.Expired || a.expired
		t.add(a)
	}
	files := t.moves
	for _, c := range t.changes {
		if c.isNothing() {
			continue
		}
		lost := c.before.uncopied() && !c.before.same(c.after)
		unrecorded := c.after.kind == closed && c.after.role == work
		if lost || unrecorded {
			sum.Uncovered = append(sum.Uncovered, c.label())
		}
		if c.after.kind != closed {
			files = append(files, fileOf(*c))
		}
	}
	sum.Files, sum.Uncovered = arrange(pairRenames(files)), innermost(sum.Uncovered)
	for _, f := range sum.Files {
		if steersGit(f.Path) || steersGit(f.From) {
			sum.Git = append(sum.Git, f.Path)
		}
	}
	return sum, nil
}

// A tally follows each file through a run, also across moves.
type tally struct {
	changes []*change
	latest  map[string]*change // by the name that it has now
	moves   []File
}

func (t *tally) add(a action) {
	for _, c := range a.changes {
		if earlier := t.latest[c.name]; earlier != nil {
			earlier.after = c.after
		} else {
			t.latest[c.name], t.changes = &c, append(t.changes, &c)
		}
	}
	for _, m := range a.moves {
		if top := t.latest[m.From]; top == nil || top.before.kind != absent {
			t.moves = append(t.moves, File{Path: m.To, From: m.From, how: moved})
		}
		delete(t.latest, m.To)
		for _, name := range slices.Collect(maps.Keys(t.latest)) {
			if c := t.latest[name]; c.after.kind != absent && fspath.Inside(name, m.From) {
				delete(t.latest, name)
				c.name = m.To + strings.TrimPrefix(name, m.From)
				t.latest[c.name] = c
			}
		}
	}
}

func fileOf(c change) File {
	f := File{Path: c.label(), before: c.before, after: c.after}
	if c.before.kind == absent {
		f.how = added
	} else if c.after.kind == absent {
		f.how = deleted
	}
	return f
}

// pairRenames shows a deleted file and an added one with the same content as a move.
func pairRenames(files []File) []File {
	gone := map[string]string{}
	for _, f := range files {
		if f.how == deleted && f.before.kind == file && f.before.size > 0 && f.before.sum != "" {
			gone[f.before.sum] = f.Path
		}
	}
	paired := map[string]bool{}
	for i, f := range files {
		if from := gone[f.after.sum]; f.how == added && f.after.kind == file && from != "" && !paired[from] {
			files[i], paired[from] = File{Path: f.Path, From: from, how: moved}, true
		}
	}
	return slices.DeleteFunc(files, func(f File) bool { return f.how == deleted && paired[f.Path] })
}

// arrange sorts files, and names a folder only if nothing in it is named.
func arrange(files []File) []File {
	var names []string
	for _, f := range files {
		names = append(names, f.Path, f.From)
	}
	names = innermost(names)
	slices.SortStableFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return slices.DeleteFunc(files, func(f File) bool {
		_, named := slices.BinarySearch(names, f.Path)
		return !named
	})
}

// diff is "" for a file that has no lines to compare.
func (v vault) diff(ctx context.Context, f File) string {
	oldLabel, before, oldOK := v.side(f.Path, f.before)
	newLabel, after, newOK := v.side(f.Path, f.after)
	if !oldOK || !newOK {
		return ""
	}
	return diff.Unified(ctx, oldLabel, newLabel, before, after)
}

// side gives one side of a diff, if that is text.
func (v vault) side(name string, s state) (label, text string, ok bool) {
	if s.kind == absent {
		return diff.Nowhere, "", true
	}
	if s.isFolder() || s.size > maxCompared {
		return "", "", false
	}
	content, err := v.read(s)
	if s.kind == link {
		return clip.Name(name), "(link to " + clip.Name(string(content)) + ")\n", err == nil
	}
	if err == nil {
		text, err = textfile.Decode(content)
	}
	return clip.Name(name), text, err == nil
}
