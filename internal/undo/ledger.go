package undo

import (
	"cmp"
	"crypto/rand"
	"maps"
	"slices"
	"time"
)

// A ledger is the state of a vault. It is stored, so its fields, and theirs, keep their names.
type ledger struct {
	Folder string // as Store.key gives it
	// Baseline is the list with the folder's last known state, and BaselineWhole the clones and links that it names.
	Baseline      string
	BaselineWhole []string
	// Writers are the programs that have been at work since the baseline.
	Writers []writer
	// Edit and Moving are Sayso's own changes, which are made under the vault's lock. Only a crash leaves one here.
	Edit   *edit
	Moving *move

	Tasks []*task
	// Answers holds each chat's last /undo or /redo, so that one which is delivered again moves nothing.
	Answers map[string]answer
	// Clock is the last time that now gave.
	Clock time.Time
	// Used is the bytes of the copies, and Collected how many there were when the needless ones were last deleted.
	Used, Collected int64
}

// A task is what one run has done to the folder.
type task struct {
	Task
	// Sides holds the changes that are in effect, and the changes by which /undo took some back.
	Sides [2]side
	// Worked is when the task last changed anything. Time is that, or when it was last moved.
	Worked, Time time.Time
	// Gap says why some of its changes are not on record.
	Gap string
	// Risked names what its commands may have destroyed without a copy.
	Risked []string
	// Adopted says that it holds what an earlier format recorded of it.
	Adopted bool
}

// A side is the changes that one direction takes back.
type side struct {
	List  string
	Whole []string // the clones and links that the list needs
	// Turn orders the tasks for this direction, the latest first. It is zero if the task is not on offer.
	Turn time.Time
}

type answer struct {
	Request   string
	Direction Direction
	Force     Force
	Outcome   Outcome
}

// now never gives the same time twice, nor an earlier one after the clock is set back.
func (l *ledger) now() time.Time {
	l.Clock = l.Clock.Add(time.Nanosecond)
	if now := time.Now().Round(0); now.After(l.Clock) {
		l.Clock = now
	}
	return l.Clock
}

func (l *ledger) find(id string) *task {
	if i := slices.IndexFunc(l.Tasks, func(t *task) bool { return t.ID == id }); i >= 0 {
		return l.Tasks[i]
	}
	return nil
}

// touch returns the record of a task that has just been at work, and makes one if need be.
func (l *ledger) touch(of Task) *task {
	t := l.find(of.ID)
	if t == nil {
		t = &task{Task: of}
		l.Tasks = append(l.Tasks, t)
	}
	t.Asked, t.Time = t.Asked || of.Asked, l.now()
	t.Worked = t.Time
	return t
}

// noteGap puts a task on offer although its changes are unknown, so that /undo does not reach past it unawares.
func (l *ledger) noteGap(w writer, cause string) {
	if w.Task.ID != "" {
		t := l.touch(w.Task)
		t.Gap, t.Sides[Back].Turn = cause, t.Time
	}
}

// add folds changes into those of a task that are in effect.
func (v *vault) add(t *task, later changes) error {
	all, err := loadList[changes](v, t.Sides[Back].List)
	if err != nil {
		return err
	}
	for name, c := range later {
		if c.Before.Linked && !v.hasWhole(c.Before) { // It was written in place, so the link holds nothing of use.
			c.Before.Whole, c.Before.Linked = "", false
			later[name] = c
		}
	}
	if err := v.setAside(t, Back, all.fold(later)); err != nil {
		return err
	}
	if t.Sides[Back].Turn = t.Time; !all.areNotable() && t.Gap == "" {
		t.Sides[Back].Turn = time.Time{}
	}
	return v.setChanges(&t.Sides[Back], all)
}

// setAside makes a task of its own of what t, or a move of it, did before
// somebody else came between. Otherwise the content that it first replaced would be lost.
func (v *vault) setAside(t *task, d Direction, superseded changes) error {
	replaced := func(c change) bool { return c.Before.Kind == file && !c.isNothing() }
	if !slices.ContainsFunc(slices.Collect(maps.Values(superseded)), replaced) {
		return nil
	}
	when := t.Time.Add(-time.Nanosecond)
	earlier := &task{Task: t.Task, Worked: when, Time: when}
	earlier.ID, earlier.Sides[d].Turn = rand.Text(), cmp.Or(t.Sides[d].Turn, when)
	v.Tasks = append(v.Tasks, earlier)
	return v.setChanges(&earlier.Sides[d], superseded)
}

func (v *vault) setChanges(s *side, cs changes) (err error) {
	s.Whole = nil
	for _, c := range cs {
		if c.Before.Whole != "" && !c.isNothing() {
			s.Whole = append(s.Whole, c.Before.Whole)
		}
	}
	s.List, err = saveList(v, cs)
	return err
}

// isWanted reports whether a person may be counting on the task.
func (t *task) isWanted() bool {
	return t.Asked && !t.Sides[Back].Turn.IsZero() || !t.Sides[Forth].Turn.IsZero()
}

// isAtWork reports whether a task is being added to or moved.
func (v *vault) isAtWork(t *task) bool {
	return t == v.target || v.Edit != nil && v.Edit.Writer.Task.ID == t.ID ||
		slices.ContainsFunc(v.Writers, func(w writer) bool { return w.Task.ID == t.ID })
}

// dropSurplusTasks keeps each chat's latest. Those that nobody asked for are
// counted apart, so that a frequent schedule cannot push out a person's own.
func (v *vault) dropSurplusTasks() {
	type group struct {
		chat   string
		wanted bool
	}
	counts := map[group]int{}
	slices.SortStableFunc(v.Tasks, func(a, b *task) int { return b.Time.Compare(a.Time) })
	v.Tasks = slices.DeleteFunc(v.Tasks, func(t *task) bool {
		g := group{t.Chat, t.isWanted()}
		counts[g]++
		return counts[g] > maxTasks && !v.isAtWork(t)
	})
}
