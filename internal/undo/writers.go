package undo

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// maxUnwatched is how long after its start a call that a crash cut off is still
// taken to have made all the changes. Later, people have had time to make their own.
const maxUnwatched = 5 * time.Minute

// A writer is a call at work in the folder.
type writer struct {
	ID    string
	Task  Task
	Began time.Time
	// Gap says why the folder could not be recorded before it. Risked is as in task.
	Gap    string
	Risked []string
}

func (w writer) is(other writer) bool { return w.ID == other.ID }
func (w writer) isRecorded() bool     { return w.Task.ID != "" && w.Gap == "" }
func (w writer) isLate() bool         { return time.Since(w.Began) > maxUnwatched }

// isRecording reports whether what changes now goes to a task.
func (l *ledger) isRecording() bool { return slices.ContainsFunc(l.Writers, writer.isRecorded) }

func (v *vault) deadWriters() []writer {
	return slices.DeleteFunc(slices.Clone(v.Writers), func(w writer) bool {
		life := flock.New(v.path(writersDir, w.ID))
		defer life.Close()
		free, _ := life.TryLock()
		return !free
	})
}

// retire gives what has changed to those who were at work, and takes some of them off the ledger.
func (v *vault) retire(ctx context.Context, leaving []writer, late bool) error {
	leaves := func(w writer) bool { return slices.ContainsFunc(leaving, w.is) }
	var failure error
	if v.isRecording() {
		why := toCompare
		if slices.ContainsFunc(v.Writers, func(w writer) bool { return w.isRecorded() && !leaves(w) }) {
			why = toChange
		}
		_, failure = v.survey(ctx, why, late)
	}
	if failure != nil && ctx.Err() != nil && !errors.Is(context.Cause(ctx), errTooSlow) {
		return failure
	}
	for _, w := range v.Writers {
		if failure != nil && w.Gap == "" {
			v.noteGap(w, failure.Error())
		} else if w.Gap != "" && leaves(w) {
			v.noteGap(w, w.Gap)
		}
	}
	if v.Writers = slices.DeleteFunc(v.Writers, leaves); failure != nil && !v.isRecording() {
		v.BaselineWhole = nil // Its links would otherwise outlast the command.
	}
	return cmp.Or(v.commit(), failure)
}

// survey looks at all of the folder, gives what has changed to the writers, and makes that the baseline.
// If there are now too many files, it fails, but first does so for those that it knew.
func (v *vault) survey(ctx context.Context, why purpose, late bool) (snapshot, error) {
	before, err := v.loadBaseline()
	if err != nil {
		return nil, err
	}
	now, failure := v.scan(ctx, ".")
	if _, crowded := errors.AsType[tooMany](failure); crowded && v.isRecording() {
		now = v.look(inOrder(before))
	} else if failure != nil {
		return nil, failure
	}
	if !v.isRecording() { // No task needs the copies of what people have replaced, so those may make room.
		v.baseline = maps.Clone(before)
		maps.DeleteFunc(v.baseline, func(name string, e entry) bool { return !now[name].isUntouchedSince(e) })
	}
	if err := v.keep(ctx, now, why); err != nil {
		return nil, err
	}
	if v.baseline = before; maps.Equal(before, now) {
		return now, failure
	}
	if err := v.credit(before, before, now, late); err != nil {
		return nil, err
	}
	return now, cmp.Or(v.setBaseline(now), failure)
}

// credit gives the changes between a part of the baseline and the same part now to each task at work.
func (v *vault) credit(baseline, before, now snapshot, late bool) error {
	if !v.isRecording() {
		return nil
	}
	crowded := slices.ContainsFunc(v.Writers, func(w writer) bool { return w.Task.ID != v.Writers[0].Task.ID })
	found := compare(before, now)
	for name, c := range found {
		c.ByProgram, c.Unsure = true, crowded || late
		if found[name] = c; baseline.hides(name) {
			delete(found, name)
		}
	}
	credited := map[string]bool{}
	for _, w := range v.Writers {
		if !w.isRecorded() || len(found) == 0 {
			continue
		}
		t := v.touch(w.Task)
		t.Risked = slices.Compact(slices.Sorted(slices.Values(append(t.Risked, w.Risked...))))
		if !credited[t.ID] {
			if err := v.add(t, found); err != nil {
				return err
			}
		}
		credited[t.ID] = true
	}
	return nil
}

// A region says which names a partial snapshot is about, whether or not they exist.
type region func(name string) bool

func among[M ~map[string]V, V any](names M) region {
	return func(name string) bool { _, ok := names[name]; return ok }
}

// catchUp gives the programs at work what they have changed in a region, before Sayso itself changes it.
func (v *vault) catchUp(now snapshot, in region) error {
	if !v.isRecording() {
		return nil
	}
	baseline, err := v.loadBaseline()
	if err != nil {
		return err
	}
	before := maps.Clone(baseline)
	maps.DeleteFunc(before, func(name string, _ entry) bool { return !in(name) && !now[name].exists() })
	return cmp.Or(v.credit(baseline, before, now, false), v.rebase(now, in))
}

// rebase puts the present state of a region into the baseline, so that it does not count as any program's doing.
func (v *vault) rebase(now snapshot, in region) error {
	if !v.isRecording() {
		return nil
	}
	baseline, err := v.loadBaseline()
	if err != nil {
		return err
	}
	maps.DeleteFunc(baseline, func(name string, _ entry) bool { return in(name) })
	maps.Copy(baseline, now)
	return v.setBaseline(baseline)
}
