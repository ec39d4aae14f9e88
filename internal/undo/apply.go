package undo

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"github.com/sayso/sayso/internal/textfile"
)

// errBlocked says that somebody has put something else in the way.
var errBlocked = errors.New("something else is in the way")

// A mover carries out a plan. It can be run again after a crash, and never acts through a link.
type mover struct {
	*vault
	plan     plan
	now      snapshot // kept up to date
	failures map[string]error
	drafts   map[string]string      // by the name that each is for
	opened   map[string]fs.FileMode // the read-only folders that no step is about, with their modes
	// careful says that there are few enough files to flush each.
	careful bool
}

// apply brings back what each step that goes wants, and says why some could not be.
func (v *vault) apply(ctx context.Context, p plan, now snapshot) (failures map[string]error, err error) {
	// A name that somebody changed after a crash is left alone. One that is missing was halfway done.
	inwards := slices.DeleteFunc(inOrder(p), func(name string) bool {
		s, e := p[name], now[name]
		return s.Verdict != goes || e.exists() && !e.same(s.Found) && !e.same(s.Change.Before)
	})
	outwards := slices.Clone(inwards)
	slices.Reverse(outwards)
	m := mover{vault: v, plan: p, now: now, failures: map[string]error{}, careful: len(inwards) <= maxSingleSyncs,
		drafts: map[string]string{}, opened: map[string]fs.FileMode{}}
	defer m.cleanUp()
	// A folder is emptied before it is removed, and made before it is filled. It is closed last.
	for _, pass := range []struct {
		order []string
		do    func(context.Context, string, *step) error
	}{
		{inwards, m.unlock}, {inwards, m.prepare}, {inwards, m.rename}, {outwards, m.remove},
		{inwards, m.rename}, {inwards, m.put}, {outwards, m.setMode},
	} {
		for _, name := range pass.order {
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			if m.failures[name] == nil {
				m.failures[name] = pass.do(ctx, name, p[name])
			}
		}
	}
	if !m.careful {
		syncFileSystem(v.root.Name())
	}
	return m.failures, context.Cause(ctx)
}

func (m mover) cleanUp() {
	for _, draft := range m.drafts {
		_ = m.root.Remove(draft) // Most have become their files.
	}
	for name, mode := range m.opened {
		_ = m.root.Chmod(name, mode)
	}
}

// unlock lets the move work in folders that are closed to their owner.
func (m mover) unlock(_ context.Context, name string, _ *step) error {
	dir := m.nearestFolder(name)
	e, s := m.look([]string{dir})[dir], m.plan[dir]
	if e.isFolder() && e.Mode&0o700 != 0o700 && (s == nil || s.Verdict != goes) {
		if m.root.Chmod(dir, e.Mode|0o700) == nil {
			m.opened[dir] = e.Mode
		}
	}
	if e := m.now[name]; e.isFolder() && e.Mode&0o700 != 0o700 && m.isAsFound(name) {
		return m.chmod(name, e.Mode|0o700)
	}
	return nil
}

func (m mover) nearestFolder(name string) string {
	found := m.look([]string{name})
	for parent := range parents(name) {
		if found[parent].isFolder() {
			return parent
		}
	}
	return "."
}

// prepare writes the drafts of a database or a repository before any of it
// is touched, and gives all of it up if one fails.
func (m mover) prepare(ctx context.Context, name string, s *step) error {
	group, want := s.group(name), s.Change.Before
	planned := func(ending string) bool { return m.plan[name+ending] != nil }
	alone := group == name && !slices.ContainsFunc(databaseLogs(), planned)
	if alone || want.Kind != file || s.From != "" || !s.replaces() || m.now[name].same(want) {
		return nil
	}
	err := m.draft(ctx, name, want)
	if err != nil {
		for other, s := range m.plan {
			if s.Verdict == goes && s.group(other) == group {
				m.failures[other] = err
			}
		}
	}
	return err
}

// rename is tried twice, since a file that has yet to be removed may stand where a folder belongs.
func (m mover) rename(_ context.Context, name string, s *step) error {
	want := s.Change.Before
	if s.From == "" || m.now[name].same(want) || m.now[s.From].self() != want.self() {
		return nil
	}
	if m.makeFolder(path.Dir(name)) != nil || !m.isAsFound(name) || !m.isAsFound(s.From) ||
		m.root.Rename(s.From, name) != nil {
		return nil //nolint:nilerr // It is then made from its copy, if it has one.
	}
	m.now[name] = m.now[s.From]
	delete(m.now, s.From)
	m.synced(name)
	return nil
}

// remove takes away what cannot simply be written over.
func (m mover) remove(_ context.Context, name string, s *step) error {
	e, want := m.now[name], s.Change.Before
	if !e.exists() || !s.replaces() || e.same(want) || e.Kind == file && want.Kind == file {
		return nil
	}
	if !e.isKept() || !m.isAsFound(name) {
		return errBlocked
	}
	err := m.root.Remove(name)
	if err == nil {
		delete(m.now, name)
		m.synced(name)
	} else if e.Kind == folder && errors.Is(err, fs.ErrExist) {
		return nil // It holds something that stays.
	}
	return err
}

// put makes what stood there before.
func (m mover) put(ctx context.Context, name string, s *step) error {
	e, want := m.now[name], s.Change.Before
	if !want.exists() || !s.replaces() || e.same(want) {
		return nil
	}
	hidden := m.look([]string{name})[name]
	if !e.exists() && hidden.Kind == want.Kind && hidden.self() == want.self() && want.Kind != link {
		m.now[name] = want // It was only out of sight, in a folder that could not be read.
		return nil
	}
	if err := m.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	if e.exists() && (e.Kind != file || want.Kind != file || !e.isKept()) || !m.isAsFound(name) {
		return errBlocked
	}
	var err error
	switch want.Kind {
	case folder:
		err = m.root.Mkdir(name, 0o700)
	case link:
		err = m.root.Symlink(want.Target, name)
	case file:
		err = m.putFile(ctx, name, s)
	default:
		err = errGone
	}
	if err != nil {
		return err
	}
	_ = m.root.Lchown(name, want.Owner, want.Group) // Only root may give a file away.
	made := m.look([]string{name})[name]
	if want.Kind == file {
		made.Parts, made.Staged = want.Parts, want.Staged
	}
	m.now[name] = made
	m.synced(name)
	return nil
}

// putFile writes a draft and renames it, so that a crash leaves either the old content or all of the new.
func (m mover) putFile(ctx context.Context, name string, s *step) error {
	want := s.Change.Before
	if err := m.draft(ctx, name, want); err != nil {
		return err
	}
	draft := m.drafts[name]
	mode := want.Mode
	if s.Found.Kind == file && s.Change.After.Kind == file && s.Found.Mode != s.Change.After.Mode {
		mode = s.Found.Mode // Somebody else has set that since.
	}
	_ = m.root.Chmod(draft, mode) // Some file systems have no modes.
	// A file that was written over gets a new time, or build tools would take their output for fresh.
	if want.Modified != 0 && (!s.Found.exists() || want.Parts == "") {
		_ = m.root.Chtimes(draft, time.Time{}, time.Unix(0, want.Modified))
	}
	if !m.isAsFound(name) {
		return errBlocked
	}
	return m.root.Rename(draft, name)
}

// draft puts a file's content near its place, unless that has been done.
func (m mover) draft(ctx context.Context, name string, want entry) error {
	if m.drafts[name] != "" {
		return nil
	}
	draft := path.Join(m.nearestFolder(name), textfile.DraftName())
	if m.drafts[name] = draft; m.hasWhole(want) && m.linkBack(want, draft) == nil {
		return nil
	}
	if want.Size > m.limits.large && want.Size > m.spare(m.root.Name()) {
		return errors.New("the disk has no room for it")
	}
	f, err := m.root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = m.writeContent(ctx, f, want); err == nil && m.careful {
		err = f.Sync()
	}
	return cmp.Or(err, f.Close())
}

// setMode also closes a folder again that unlock opened.
func (m mover) setMode(_ context.Context, name string, s *step) error {
	e, want := m.now[name], s.Change.Before
	switch {
	case e.isFolder() && !want.isFolder():
		want.Mode = s.Found.Mode
	case !e.isFolder() && (!e.same(want) || s.replaces() && s.From == ""):
		return nil
	}
	if e.Mode == want.Mode || !m.isAsFound(name) {
		return nil
	}
	return m.chmod(name, want.Mode)
}

func (m mover) chmod(name string, mode fs.FileMode) error {
	err := m.root.Chmod(name, mode)
	if e := m.now[name]; err == nil {
		e.Mode = mode
		m.now[name] = e
	}
	return err
}

// isAsFound reports whether nobody has changed a name since the move looked at it.
func (m mover) isAsFound(name string) bool {
	e, known := m.look([]string{name})[name], m.now[name]
	return e.isFolder() && known.isFolder() || e.self() == known.self() && e.Target == known.Target
}

// makeFolder is like MkdirAll, but accepts no link on the way.
func (m mover) makeFolder(name string) error {
	if name == "." || m.look([]string{name})[name].isFolder() {
		return nil
	}
	if err := m.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	err := m.root.Mkdir(name, 0o777)
	if errors.Is(err, fs.ErrExist) {
		return errBlocked
	}
	m.now[name] = m.look([]string{name})[name]
	return err
}

func (m mover) synced(name string) {
	if m.careful {
		textfile.SyncFolder(m.root, name)
	}
}
