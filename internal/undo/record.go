package undo

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/gofrs/flock"
)

// A Recording is a call whose folder has been recorded. It must be ended or cancelled.
type Recording struct {
	// Failure says why what the call does cannot be taken back at all, if it cannot.
	Failure error
	Warning Warning

	end func(ctx context.Context, ran bool) error
}

// End gives the call's changes to its task. If that is cut short, the next use of the folder finishes it.
func (r Recording) End(ctx context.Context) error { return r.finish(ctx, true) }

// Cancel ends the recording of a call that did not run.
func (r Recording) Cancel(ctx context.Context) error { return r.finish(ctx, false) }

func (r Recording) finish(ctx context.Context, ran bool) error {
	if r.end == nil {
		return nil
	}
	ctx, cancel := limitTime(ctx)
	defer cancel()
	return r.end(ctx, ran)
}

// Begin records what a call may change. Unless the call is a program, nobody else can begin or end until it has ended.
func (s *Store) Begin(ctx context.Context, workspace string, t Task, scope Scope) Recording {
	if scope.IsZero() || !scope.Anything && t.ID == "" && !s.knows(cmp.Or(scope.Folder, workspace)) {
		return Recording{}
	}
	ctx, cancel := limitTime(ctx)
	defer cancel()
	folder := cmp.Or(scope.Folder, workspace)
	v, err := s.open(ctx, folder)
	if err != nil {
		return Recording{Failure: err}
	}
	w := writer{ID: rand.Text(), Task: t, Began: v.now()}
	if scope.Anything {
		defer v.close()
		return v.beginProgram(ctx, folder, w, scope)
	}
	r := v.beginEdit(ctx, w, scope)
	if r.Failure != nil {
		v.close()
	}
	return r
}

// Beside notes that a program whose changes are not taken back, such as a job, is at work in a
// workspace until done is called. Without that, what it writes could count as a task's.
func (s *Store) Beside(ctx context.Context, workspace string) (done func()) {
	r := s.Begin(ctx, workspace, Task{}, Scope{Anything: true})
	return func() { _ = r.End(ctx) } // If this fails, the next use of the folder finds the program gone.
}

func (v *vault) beginProgram(ctx context.Context, folder string, w writer, scope Scope) (r Recording) {
	if w.isRecorded() || v.isRecording() {
		var now snapshot
		if now, r.Failure = v.survey(ctx, toChange, false); r.Failure != nil {
			w.Gap = r.Failure.Error()
		}
		if w.isRecorded() {
			r.Warning, w.Risked = warnOfCall(now, scope), risked(now, scope)
		}
	}
	v.Writers = append(v.Writers, w)
	life := flock.New(v.path(writersDir, w.ID))
	if err := cmp.Or(life.Lock(), v.commit()); err != nil {
		return Recording{Failure: errors.Join(err, life.Close())}
	}
	s := v.Store
	r.end = func(ctx context.Context, ran bool) error {
		defer life.Close()
		return s.with(ctx, folder, func(ctx context.Context, v *vault) error {
			if i := slices.IndexFunc(v.Writers, w.is); i >= 0 && !ran && w.Gap != "" {
				v.Writers[i].Task = Task{}
			}
			return v.retire(ctx, []writer{w}, false)
		})
	}
	return r
}

// Spare says that Sayso has just saved a new file for a person, such as one that they sent. No task takes it back.
func (s *Store) Spare(ctx context.Context, workspace, name string) error {
	if !s.knows(workspace) {
		return nil
	}
	return s.with(ctx, workspace, func(ctx context.Context, v *vault) error {
		now := v.look([]string{name})
		if v.isRecording() {
			if err := v.keep(ctx, now, toChange); err != nil {
				return err
			}
		}
		return cmp.Or(v.rebase(now, among(now)), v.disown(name, now[name]), v.commit())
	})
}

// disown takes a new file away from a task whose command ended between the saving of that file and Spare.
func (v *vault) disown(name string, saved entry) error {
	for _, t := range v.Tasks {
		if t.Time.UnixNano() < saved.Modified {
			continue
		}
		cs, err := loadList[changes](v, t.Sides[Back].List)
		if err == nil && cs[name].isNew() {
			delete(cs, name)
			err = v.setChanges(&t.Sides[Back], cs)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
