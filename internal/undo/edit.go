package undo

import (
	"cmp"
	"context"
	"slices"
)

// An edit is a change that Sayso makes itself, so that it knows the paths and needs no look at the rest.
type edit struct {
	Writer writer
	Paths  []string
	Before string // a list
}

// pathsOf gives the paths that an edit must record.
func pathsOf(scope Scope) (paths []string) {
	for _, n := range scope.Named {
		paths = append(append(paths, n.Path), companions(n.Path, change{After: entry{Kind: file}})...)
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

func (e *edit) covers(name string) bool {
	return slices.ContainsFunc(e.Paths, func(path string) bool { return isBelow(name, path) || isBelow(path, name) })
}

// beginEdit keeps the vault open for the recording, unless it fails.
func (v *vault) beginEdit(ctx context.Context, w writer, scope Scope) Recording {
	v.Edit = &edit{Writer: w, Paths: pathsOf(scope)}
	now, err := v.scan(ctx, v.Edit.Paths...)
	if err == nil {
		err = v.keep(ctx, now, toChange)
	}
	if err == nil {
		v.Edit.Before, err = saveList(v, now)
	}
	if err == nil {
		err = v.catchUp(now, v.Edit.covers)
	}
	if err == nil {
		err = v.commit()
	}
	if err != nil {
		return Recording{Failure: err}
	}
	if !w.isRecorded() {
		scope.Named = nil // Nobody could take this back, and so nobody needs a warning.
	}
	return Recording{Warning: warnOfCall(now, scope), end: func(ctx context.Context, _ bool) error {
		defer v.close()
		return v.finishEdit(ctx, false)
	}}
}

// finishEdit gives what has changed at the edit's paths to its task.
func (v *vault) finishEdit(ctx context.Context, late bool) error {
	e := v.Edit
	before, err := loadList[snapshot](v, e.Before)
	if err != nil {
		return err
	}
	why := toCompare
	if v.isRecording() {
		why = toChange
	}
	now, err := v.scan(ctx, e.Paths...)
	if err == nil {
		err = v.keep(ctx, now, why)
	}
	if err != nil && ctx.Err() != nil {
		return err
	}
	if err != nil {
		v.noteGap(e.Writer, err.Error())
		v.Edit = nil
		return cmp.Or(v.commit(), err)
	}
	found := compare(before, now)
	for name, c := range found {
		c.Unsure = late
		found[name] = c
	}
	if len(found) > 0 && e.Writer.isRecorded() {
		err = v.add(v.touch(e.Writer.Task), found)
	}
	if err := cmp.Or(err, v.rebase(now, e.covers)); err != nil {
		return err
	}
	v.Edit = nil
	return v.commit()
}
