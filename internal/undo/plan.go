package undo

import (
	"context"
	"maps"
	"path"
	"slices"
	"time"
)

// A verdict is what becomes of one change in a move. In a unit, the highest holds for all. Verdicts are stored.
type verdict uint8

const (
	settled      verdict = iota // All is as wanted already.
	goes                        // It is taken back.
	remains                     // It is new, but may be all that is left of something that cannot come back.
	unsure                      // Somebody else may have made it.
	changedSince                // Somebody has changed it since.
	uncovered                   // What stands there now could not be recorded.
	lost                        // What stood there has no copy.
	entangled                   // Git has since rearranged or pruned what it depends on.
	inUse                       // A program has it open.
	pushed                      // Its commits have left the repository.
)

// A step is a change, with what was found at its name and what is to become of it.
type step struct {
	Change  change
	Found   entry
	Verdict verdict
	// Unit is as changes.units gives it.
	Unit string
	// From is the name from which a rename brings it back, and Leaves marks that other end.
	From   string
	Leaves bool

	makeable bool // Change.Before can be made again
}

// A plan holds the steps of a move, by name.
type plan map[string]*step

// plan records what stands at the names of some changes, and decides which of them are taken back.
func (v *vault) plan(ctx context.Context, t *task, cs changes, r Request) (plan, error) {
	now, err := v.lookAround(ctx, cs)
	if err != nil {
		return nil, err
	}
	p, units, risked := plan{}, cs.units(), r.Direction == Back && len(t.Risked) > 0
	for name, c := range cs {
		s := &step{Change: c, Found: now[name], Unit: units[name], makeable: v.canMake(ctx, c.Before)}
		s.Verdict, p[name] = s.judge(name, r.Force), s
	}
	v.judgeLocks(p)
	if r.Direction == Back { // What /redo takes back was not made by the task, but brought back by /undo.
		v.judgeCommits(p, cs, r.Force, t.Worked)
	}
	// Each round can only hold back more, and holding back one end of a rename may strand the other.
	for p.spreadOverUnits(); ; p.spreadOverUnits() {
		p.pairRenames()
		if !p.holdBackWithoutCopy() && (r.Force.has(ForceUnsure) || !p.holdBackRemains(risked)) {
			return p, context.Cause(ctx)
		}
	}
}

// lookAround records what stands at the names of some changes. It adds what has appeared
// beside them since and belongs to the same unit, as changes that expect nothing there.
func (v *vault) lookAround(ctx context.Context, cs changes) (snapshot, error) {
	var beside, newRepositories []string
	for name, c := range cs {
		beside = append(beside, companions(name, c)...)
		if repository, _ := inRepository(name); repository == name && c.isNew() {
			newRepositories = append(newRepositories, name)
		}
	}
	inside, err := v.scan(ctx, newRepositories...)
	if err != nil {
		return nil, err
	}
	now := v.look(slices.Concat(inOrder(cs), beside))
	maps.Copy(now, inside)
	if err := v.keep(ctx, now, toReplace); err != nil {
		return nil, err
	}
	for _, name := range beside {
		if _, known := cs[name]; !known && now[name].Kind == file {
			cs[name] = change{}
		}
	}
	for name := range inside {
		if _, part := inRepository(name); part == gitStock { // A fetch is no reason to keep a new repository.
			cs[name] = change{After: now[name], Unsure: cs[name].Unsure}
		} else if _, known := cs[name]; !known && part != notGit {
			cs[name] = change{}
		}
	}
	return now, v.catchUp(now, among(cs))
}

// isLooseStock reports whether a step is about git's stock, in a repository that was there before and after.
func (s *step) isLooseStock(name string) bool {
	repository, part := inRepository(name)
	return part == gitStock && s.Unit != repository
}

// group is the unit that fails if the step does. Branches must not come back without their commits.
func (s *step) group(name string) string {
	if repository, _ := inRepository(name); s.isLooseStock(name) {
		return repository
	}
	return s.Unit
}

// judge gives a step's verdict, as far as the step alone decides it.
func (s *step) judge(name string, force Force) verdict {
	c := s.Change
	switch {
	case s.isLooseStock(name) && c.Before.exists() && !s.Found.exists():
		return goes
	case s.isLooseStock(name):
		return settled
	case s.Found.same(c.Before) || s.Found.Kind != c.Before.Kind && s.Found.isFolder() && c.Before.isFolder():
		if s.Found.Mode == c.Before.Mode || s.Found.Mode != c.After.Mode {
			return settled
		}
	case !s.Found.same(c.After) && !isIncidental(name) && !s.isOnlyAFolder():
		if path.Base(name) == "packed-refs" && s.Unit == path.Dir(name) {
			return entangled // It now holds the branches that the task never touched.
		}
		if !force.has(ForceChanged) {
			return changedSince
		}
		return goes
	}
	if c.Unsure && !force.has(ForceUnsure) && !isIncidental(name) {
		return unsure
	}
	return goes
}

// isOnlyAFolder reports whether no more than an empty folder came or went since, as git's do all the time.
func (s *step) isOnlyAFolder() bool {
	folderOrNothing := func(e entry) bool { return e.Kind == folder || e.Kind == absent }
	return folderOrNothing(s.Change.Before) && folderOrNothing(s.Change.After) && folderOrNothing(s.Found)
}

// replaces reports whether the step does more than set a mode.
func (s *step) replaces() bool {
	want := s.Change.Before
	return !s.Found.same(want) && (s.Found.Kind == want.Kind || !s.Found.isFolder() || !want.isFolder())
}

// judgeLocks holds back each unit of which a program has a file open.
// It would go on with the old file, and lose its work.
func (v *vault) judgeLocks(p plan) {
	going := map[string]*step{}
	for _, s := range p {
		if s.Verdict == goes {
			going[s.Unit] = s
		}
	}
	for name, s := range p {
		if going[s.Unit] == nil || s.Found.Kind != file {
			continue
		}
		if v.isInUse(name) {
			going[s.Unit].Verdict = inUse
		}
	}
}

// judgeCommits holds back the state of each repository whose new commits others now depend on.
func (v *vault) judgeCommits(p plan, cs changes, force Force, ended time.Time) {
	fates := map[string]verdict{}
	for name, s := range p {
		repository, part := inRepository(name)
		if part == gitState && s.Verdict != settled && fates[repository] == settled {
			fates[repository] = v.fateOfRepository(repository, cs, ended)
		}
	}
	anyPushed := slices.Contains(slices.Collect(maps.Values(fates)), pushed)
	for name, s := range p {
		repository, part := inRepository(name)
		switch fate := fates[repository]; {
		case s.Verdict == settled:
		case anyPushed && bareRepositoryOf(name) != "": // This is where they were pushed to.
			s.Verdict = pushed
		case part == gitState && (fate != changedSince || !force.has(ForceChanged)):
			s.Verdict = max(s.Verdict, fate)
		}
	}
}

// spreadOverUnits holds back all of a unit if any of it is held back.
func (p plan) spreadOverUnits() {
	worst := map[string]verdict{}
	for name, s := range p {
		unit := s.Unit
		if s.Verdict == lost {
			unit = s.group(name)
		}
		worst[unit] = max(worst[unit], s.Verdict)
	}
	for _, s := range p {
		if s.Verdict != settled {
			s.Verdict = worst[s.Unit]
		}
	}
}

// pairRenames finds what was only moved. Moving it back needs no copy, and keeps all that a copy would not.
func (p plan) pairRenames() {
	sources := map[self]string{}
	for name, s := range p {
		s.From, s.Leaves = "", false
		// Without inodes, two files can look alike, so a copy is the safer way.
		if s.Verdict == goes && s.replaces() && s.Found.Modified != 0 && (s.Found.Inode != 0 || !s.Found.isKept()) {
			sources[s.Found.self()] = name
		}
	}
	for _, name := range inOrder(p) {
		s := p[name]
		from, moved := sources[s.Change.Before.self()]
		free := !s.Found.exists() ||
			s.Found.Kind == file && s.Change.Before.Kind == file && s.Found.isKept() && !s.Leaves
		if moved && free && s.Verdict == goes && from != name &&
			p[from].From == "" && p[from].Found.same(s.Change.Before) {
			s.From, p[from].Leaves = from, true
			delete(sources, s.Change.Before.self())
		}
	}
}

// holdBackWithoutCopy keeps a move from destroying anything, and from leaving a gap where it cannot restore.
func (p plan) holdBackWithoutCopy() (held bool) {
	for _, s := range p {
		switch {
		case s.Verdict != goes || !s.replaces():
		case !s.makeable && s.From == "":
			s.Verdict, held = lost, true
		case !s.Found.isKept() && !s.Leaves:
			s.Verdict, held = uncovered, true
		}
	}
	return held
}

// holdBackRemains keeps a new file whose content does not come back where it was. If something
// without a copy is gone, it keeps all that programs made: after "gzip big.log", the archive is the log.
func (p plan) holdBackRemains(lossy bool) (held bool) {
	stranded := map[int64][]entry{} // by size
	for name, s := range p {
		if was := s.Change.Before; s.Verdict > goes && !s.Change.isNothing() && !isIncidental(name) {
			madeAnew := was.Kind == closed && s.Found.Kind == closed
			lossy = lossy || !s.makeable && !madeAnew
			stranded[was.Size] = append(stranded[was.Size], was)
		}
	}
	for name, s := range p {
		_, part := inRepository(name)
		if s.Verdict != goes || !s.Change.isNew() || s.Found.Size == 0 || s.Leaves ||
			part != notGit || isIncidental(name) {
			continue
		}
		if lossy && s.Change.ByProgram || slices.ContainsFunc(stranded[s.Found.Size], s.Found.same) {
			s.Verdict, held = remains, true
		}
	}
	return held
}
