package undo

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/internal/wait"
)

const (
	minGarbage = 8 << 20 // bytes by which the copies must have grown for a collection to pay
	roomCheck  = time.Minute
)

// Run looks after the store until ctx ends. It finishes what a crash
// left, deletes what has grown old, and gives back room that the disk needs.
func (s *Store) Run(ctx context.Context, report func(error)) {
	try := func(err error) {
		if err != nil && ctx.Err() == nil {
			report(err)
		}
	}
	try(s.recoverAll(ctx))
	var pruning sync.WaitGroup
	defer pruning.Wait()
	pruning.Go(func() { wait.Prune(ctx, func() { try(s.Prune(ctx)) }) })
	for wait.Sleep(ctx, roomCheck) == nil {
		if s.dir != "" && s.spare(s.dir) <= 0 {
			try(s.eachVault(ctx, (*vault).releaseRoom))
		}
	}
}

// recoverAll is done at the start, because each minute that passes mixes
// more of people's own changes into a cut-off call's.
func (s *Store) recoverAll(ctx context.Context) error {
	var folders []string
	err := s.eachVault(ctx, func(v *vault) error {
		if v.Edit != nil || v.Moving != nil || len(v.Writers) > 0 {
			folders = append(folders, v.Folder)
		}
		return nil
	})
	for _, folder := range folders {
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(filepath.Dir(s.dir), folder)
		}
		err = errors.Join(err, s.with(ctx, folder, func(context.Context, *vault) error { return nil }))
	}
	return err
}

func (s *Store) eachVault(ctx context.Context, do func(*vault) error) error {
	if s.dir == "" {
		return nil
	}
	all, err := contents(s.dir)
	for _, info := range all {
		v, failure := s.lockVault(ctx, filepath.Join(s.dir, info.Name()))
		if failure == nil {
			failure = do(v)
			v.close()
		}
		err = errors.Join(err, failure)
	}
	return err
}

// Prune deletes the tasks that are over a week old, and the copies of a folder in which nobody has worked for as long.
func (s *Store) Prune(ctx context.Context) error {
	cutoff := time.Now().Add(-keepFor)
	return errors.Join(s.released.prune(cutoff), s.eachVault(ctx, func(v *vault) error {
		if v.Moving != nil {
			return nil
		}
		v.Tasks = slices.DeleteFunc(v.Tasks, func(t *task) bool { return t.Time.Before(cutoff) && !v.isAtWork(t) })
		if v.Clock.Before(cutoff) && len(v.Writers) == 0 {
			v.Baseline, v.BaselineWhole, v.baseline, v.Answers = "", nil, nil, nil
		}
		if err := v.commit(); err != nil {
			return err
		}
		return cmp.Or(v.collect(), v.saveLedger())
	}))
}

// releaseRoom lets go of the clones and links of what tasks have deleted, the oldest first,
// until the disk has room again. What /undo has removed stays, as nobody asked to be rid of that.
func (v *vault) releaseRoom() error {
	if !v.isRecording() {
		v.BaselineWhole = nil
	}
	err := v.sweepWhole()
	for _, t := range slices.Backward(v.Tasks) {
		if err == nil && v.spare(v.dir) <= 0 && !v.isAtWork(t) {
			t.Sides[Back].Whole = nil
			err = v.sweepWhole()
		}
	}
	return err
}

// makeRoom keeps the copies within their limit. It drops the tasks that nobody counts on, and then the oldest.
func (v *vault) makeRoom(need int64) error {
	for collected := false; v.Used+need > v.limits.copies; collected = true {
		if v.intake.full = v.intake.full || collected && !v.dropOldest(); v.intake.full {
			return errNoRoom
		}
		if err := v.collect(); err != nil {
			return err
		}
	}
	return nil
}

func (v *vault) dropOldest() (dropped bool) {
	idle := slices.DeleteFunc(slices.Clone(v.Tasks), v.isAtWork)
	if unwanted := slices.DeleteFunc(slices.Clone(idle), (*task).isWanted); len(unwanted) > 0 {
		idle = unwanted
	}
	if len(idle) == 0 {
		return false
	}
	oldest := slices.MinFunc(idle, func(a, b *task) int { return a.Time.Compare(b.Time) })
	v.Tasks = slices.DeleteFunc(v.Tasks, func(t *task) bool { return t == oldest })
	return true
}

// tidy deletes what the ledger no longer names. Copies are many, so they are looked at only once enough have come.
func (v *vault) tidy() error {
	named := []string{v.Baseline}
	if v.Edit != nil {
		named = append(named, v.Edit.Before)
	}
	if v.Moving != nil {
		named = append(named, v.Moving.Plan)
	}
	for _, t := range v.Tasks {
		named = append(named, t.Sides[Back].List, t.Sides[Forth].List)
	}
	for _, w := range v.Writers {
		named = append(named, w.ID)
	}
	isNamed := func(name string) bool { return slices.Contains(named, name) }
	_ = v.sweep(writersDir, isNamed) // Windows keeps the file of a writer that is only now leaving.
	err := cmp.Or(v.sweep(listsDir, isNamed), v.sweepWhole(),
		v.sweep(".", func(name string) bool { return name != uncountedFile && !textfile.IsDraft(name) }))
	if err == nil && v.Used > v.Collected+max(minGarbage, v.Collected/4) {
		err = cmp.Or(v.collect(), v.saveLedger())
	}
	return err
}

func (v *vault) sweepWhole() error {
	if v.Edit != nil || v.Moving != nil {
		return nil // Their lists name more, and they are about to end.
	}
	named := map[string]bool{}
	all := slices.Clone(v.BaselineWhole)
	for _, t := range v.Tasks {
		all = slices.Concat(all, t.Sides[Back].Whole, t.Sides[Forth].Whole)
	}
	for _, name := range all {
		named[name] = true
	}
	return v.sweep(wholeDir, func(name string) bool { return named[name] })
}

// collect deletes the parts that nothing needs, and counts the rest.
func (v *vault) collect() error {
	needed, err := v.neededParts()
	if err != nil {
		return err
	}
	all, err := contents(v.path(partsDir))
	v.Used = 0
	for _, part := range all {
		if _, fresh := v.intake.parts[part.Name()]; fresh {
			continue // It may still be on its way to the disk.
		}
		if !needed[part.Name()] {
			err = errors.Join(err, os.Remove(v.path(partsDir, part.Name())))
		} else if info, missing := part.Info(); missing == nil {
			v.Used += onDisk(info.Size())
		}
	}
	for _, size := range v.intake.parts {
		v.Used += onDisk(size)
	}
	v.Collected = v.Used
	return err
}

func (v *vault) neededParts() (map[string]bool, error) {
	needed := map[string]bool{}
	need := func(e entry) {
		for sum := range e.sums() {
			needed[partName(sum)] = true
		}
	}
	baseline, err := v.loadBaseline()
	for _, e := range baseline {
		need(e)
	}
	if v.Edit != nil {
		before, failure := loadList[snapshot](v, v.Edit.Before)
		for _, e := range before {
			need(e)
		}
		err = cmp.Or(err, failure)
	}
	if v.Moving != nil {
		steps, failure := loadList[plan](v, v.Moving.Plan)
		for _, s := range steps {
			need(s.Found)
		}
		err = cmp.Or(err, failure)
	}
	for _, t := range v.Tasks {
		for _, side := range t.Sides {
			cs, failure := loadList[changes](v, side.List)
			for _, c := range cs {
				if need(c.Before); c.After.Size <= maxCompared {
					need(c.After)
				}
			}
			err = cmp.Or(err, failure)
		}
	}
	return needed, err
}

// sweep deletes the files in a part of the vault that are not to be kept.
func (v *vault) sweep(part string, keep func(name string) bool) error {
	all, err := contents(v.path(part))
	for _, e := range all {
		if !keep(e.Name()) {
			err = errors.Join(err, os.Remove(v.path(part, e.Name())))
		}
	}
	return err
}

// contents lists a folder, which need not exist.
func contents(dir string) ([]fs.DirEntry, error) {
	all, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return all, err
}
