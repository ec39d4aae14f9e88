package checkpoint

import (
	"context"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/textfile"
)

// Undone is what Undo did and did not do. A folder's name ends in a slash.
type Undone struct {
	Restored, Removed []string
	MovedBack         []move
	// Left holds changes that somebody else made since, and that stay.
	Left []string
	// Lost cannot be restored, as no copy was kept.
	Lost []string
	// Kept is new, but stays: a repository, a dependency or build folder, or what may hold a lost file.
	Kept []string
	// HistoryMoved says that git's branches or tags changed, and stay so.
	HistoryMoved bool
	// Expired says that a command's checkpoints had been pruned.
	Expired bool
	// Others has a sentence for each record that its owner took back.
	Others []string
}

// A step is a part of an undo that can be repeated without harm: one move, or
// else the net changes between two moves, each name from its first state to its last.
type step struct {
	move    *move
	changes []change
}

// Undo takes back all that records say. It never overwrites what somebody else
// has changed since, and leaves git's history alone. Without an error the
// records are spent. After an error or a crash, a repeat goes on where it stopped.
func (s *Store) Undo(ctx context.Context, workspace string, records [][]byte) (Undone, error) {
	others, err := s.undoOthers(records)
	if records = s.ownRecords(records); err != nil || len(records) == 0 {
		return Undone{Others: others}, err
	}
	done, err := s.undoInWorkspace(ctx, workspace, records)
	done.Others = others
	return done, err
}

func (s *Store) undoInWorkspace(ctx context.Context, workspace string, records [][]byte) (Undone, error) {
	root, err := openWorkspace(workspace)
	if err != nil {
		return Undone{}, err
	}
	defer root.Close()
	r := restorer{root: root, vault: s.vault(workspace), maxFile: s.limits.file}
	unlock, err := r.vault.lock(ctx)
	if err != nil {
		return Undone{}, err
	}
	defer unlock()
	actions, err := r.vault.actions(ctx, records)
	if err != nil {
		return Undone{}, err
	}
	steps := r.plan(actions)
	progress := r.vault.progress(records)
	for i := min(progress.left(), len(steps)) - 1; i >= 0 && err == nil; i-- {
		if steps[i].move != nil {
			err = r.moveBack(*steps[i].move)
		} else {
			err = r.restore(ctx, steps[i].changes)
		}
		if err == nil && i > 0 {
			err = progress.save(i)
		}
	}
	r.done.tidy()
	return r.done, err
}

// plan divides actions into steps, the oldest first, and notes what will stay.
func (r *restorer) plan(actions []action) (steps []step) {
	net := map[string]change{}
	flush := func() {
		if len(net) > 0 {
			steps = append(steps, step{changes: byName(slices.Collect(maps.Values(net)))})
			clear(net)
		}
	}
	for _, a := range actions {
		r.done.HistoryMoved = r.done.HistoryMoved || a.historyMoved
		r.done.Expired = r.done.Expired || a.expired
		for _, c := range a.changes {
			earlier, again := net[c.name]
			switch {
			case c.stays && (!again || earlier.before.kind == absent):
				r.done.Kept = append(r.done.Kept, c.label())
				delete(net, c.name)
				continue
			case again && earlier.after.same(c.before):
				c.before, c.shared = earlier.before, earlier.shared
			case again && c.before.kind != closed:
				c.shared = true // so it goes back only as far as the other person's version
			}
			net[c.name] = c
		}
		for _, m := range a.moves {
			flush()
			steps = append(steps, step{move: &m})
		}
	}
	flush()
	return steps
}

// progress is the file that says how many steps of an undo are left. Without
// it, a repeat could mistake a file that was moved back for one that was new.
type progress string

func (v vault) progress(records [][]byte) progress {
	if v.dir == "" {
		return "" // on a read-only disk, the records do not survive a crash either
	}
	var sums []byte
	for _, record := range records {
		sums = append(sums, Sum(record)...)
	}
	return progress(v.path(progressDir, Sum(sums)))
}

func (p progress) left() int {
	data, _ := os.ReadFile(string(p))
	if n, err := strconv.Atoi(string(data)); err == nil {
		return n
	}
	return math.MaxInt
}

func (p progress) save(left int) error {
	if p == "" {
		return nil
	}
	return textfile.Save(string(p), []byte(strconv.Itoa(left)))
}

// byName puts each folder before what it holds.
func byName(changes []change) []change {
	slices.SortStableFunc(changes, func(a, b change) int { return strings.Compare(a.name, b.name) })
	return changes
}

// noteMovedBack also renames what has been noted so far, so that people are told where each file is now.
func (u *Undone) noteMovedBack(m move) {
	u.MovedBack = append(u.MovedBack, m)
	for _, names := range [][]string{u.Restored, u.Left, u.Kept} {
		for i, name := range names {
			if fspath.Inside(name, m.To) {
				names[i] = m.From + strings.TrimPrefix(name, m.To)
			}
		}
	}
}

// tidy puts the names in order, and names a folder only if nothing in it is named.
func (u *Undone) tidy() {
	for _, names := range []*[]string{&u.Restored, &u.Removed, &u.Left, &u.Lost} {
		*names = innermost(*names)
	}
	// A new repository is named as a whole.
	u.Kept = slices.DeleteFunc(u.Kept, func(name string) bool { return strings.HasSuffix(name, ".git/config") })
	u.Kept = innermost(u.Kept)
}

func innermost(names []string) (kept []string) {
	slices.Sort(names)
	names = slices.Compact(names)
	for i, name := range names {
		if i+1 == len(names) || !strings.HasSuffix(name, "/") || !strings.HasPrefix(names[i+1], name) {
			kept = append(kept, name)
		}
	}
	return kept
}
