package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"slices"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/textfile"
)

// errBlocked says that somebody has put something else in the way.
var errBlocked = errors.New("something else is in the way")

// A restorer carries out the steps of one undo. It never acts through a link.
type restorer struct {
	root    *os.Root
	vault   vault
	maxFile int64
	done    Undone
}

// A repair is a change that will be taken back, with what stands there now.
type repair struct {
	change
	now state
}

// restore takes back changes, which come in the order of their names.
func (r *restorer) restore(ctx context.Context, changes []change) error {
	var repairs []repair
	for _, c := range changes {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if now := r.look(c.name); r.canRepair(c, now) {
			repairs = append(repairs, repair{c, now})
			if now.kind == folder && now.mode&0o700 != 0o700 {
				_ = r.root.Chmod(c.name, now.mode|0o700) // if it stays closed, the repairs in it say so
			}
		}
	}
	// A folder is emptied before it is removed, and made before it is filled.
	inwards, outwards := slices.All(repairs), slices.Backward(repairs)
	for _, pass := range []struct {
		order iter.Seq2[int, repair]
		do    func(repair) error
	}{{outwards, r.remove}, {inwards, r.put}, {outwards, r.setMode}} {
		for _, p := range pass.order {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if err := r.noteFailure(p.label(), pass.do(p)); err != nil {
				return err
			}
		}
	}
	return nil
}

// canRepair reports whether a change can be taken back, and otherwise notes why not.
func (r *restorer) canRepair(c change, now state) bool {
	if c.shared {
		r.done.Left = append(r.done.Left, c.label())
	}
	// An undo that crashed may have removed a folder and not yet put the file back, or the reverse.
	halfDone := now.kind == absent && c.before.kind != c.after.kind
	switch {
	case c.isNothing():
	case c.after.kind == closed && c.before.kind == absent:
		// A new folder whose inside is not on record may hold anybody's files.
		if now.kind != absent {
			r.done.Kept = append(r.done.Kept, c.label())
		}
	case now.same(c.before) && c.after.kind != closed:
		// The content is as it was, so at most the mode is left to repair.
		modeChanged := now.mode == c.after.mode && now.mode != c.before.mode
		return now.kind == folder || now.kind == file && modeChanged
	case (c.before.kind == closed || c.after.kind == closed) && c.before.isFolder() && now.kind == folder:
		// The inside is not on record on one side. If a change of mode is why, that can still be taken back.
		r.done.Kept = append(r.done.Kept, c.label())
		return c.before.kind == folder && now.mode == c.after.mode
	case c.after.kind == closed || !r.hasCopy(c.before):
		r.done.Lost = append(r.done.Lost, c.label())
	case now.same(c.after) || halfDone:
		return true
	default:
		r.done.Left = append(r.done.Left, c.label())
	}
	return false
}

func (r *restorer) hasCopy(s state) bool {
	if s.kind == absent || s.kind == folder {
		return true
	}
	_, err := r.vault.read(s)
	return !s.uncopied() && err == nil
}

// noteFailure notes an obstacle as somebody else's change, and words any other error.
func (r *restorer) noteFailure(name string, err error) error {
	switch {
	case errors.Is(err, errBlocked):
		r.done.Left = append(r.done.Left, name)
	case err != nil:
		return fmt.Errorf("%s cannot be put back: %w", clip.Name(name), cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}

// remove takes away what cannot simply be written over.
func (r *restorer) remove(p repair) error {
	if p.now.kind == absent || p.now.same(p.before) || p.now.kind == file && p.before.kind == file {
		return nil
	}
	if p.now.kind == folder {
		r.removeLoneCaches(p.name)
	}
	err := r.root.Remove(p.name)
	if p.now.kind == folder && errors.Is(err, fs.ErrExist) {
		return nil // it holds something that stays
	}
	if err == nil && p.before.kind == absent {
		textfile.SyncFolder(r.root, p.name)
		r.done.Removed = append(r.done.Removed, p.label())
	}
	return err
}

// removeLoneCaches empties a folder if it holds nothing but disposable caches, which would keep it from being removed.
func (r *restorer) removeLoneCaches(name string) {
	entries, _ := fs.ReadDir(r.root.FS(), name)
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() || !isDisposable(e.Name()) }) {
		return
	}
	for _, e := range entries {
		_ = r.root.RemoveAll(path.Join(name, e.Name())) // If this fails, the folder stays.
	}
}

// put makes what stood there before.
func (r *restorer) put(p repair) error {
	if p.before.kind == absent || p.now.same(p.before) {
		return nil
	}
	err := r.makeFolder(path.Dir(p.name))
	if err != nil {
		return err
	}
	// Only the file that was looked at may be written over. Anything else has been removed by now, or is not ours.
	if info, err := r.root.Lstat(p.name); err == nil && (p.now.kind != file || !info.Mode().IsRegular()) {
		return errBlocked
	}
	if err := r.create(p); err != nil {
		return err
	}
	r.done.Restored = append(r.done.Restored, p.label())
	return nil
}

func (r *restorer) create(p repair) error {
	if p.before.kind == folder {
		return r.root.Mkdir(p.name, 0o700)
	}
	content, err := r.vault.read(p.before)
	if err != nil {
		return err
	}
	if p.before.kind == link {
		return r.root.Symlink(string(content), p.name)
	}
	mode := p.before.mode
	if p.now.kind == file && p.now.mode != p.after.mode {
		mode = p.now.mode // somebody else changed that since
	}
	return textfile.Replace(r.root, p.name, content, mode)
}

// setMode comes last, so that a read-only folder is filled first.
func (r *restorer) setMode(p repair) error {
	kept := p.now.same(p.before)
	if p.before.kind != folder && !kept || !r.isFolder(path.Dir(p.name)) {
		return nil
	}
	info, err := r.root.Lstat(p.name)
	if err != nil || kindOf(info.Mode()) != p.before.kind || keptMode(info.Mode()) == p.before.mode {
		return nil //nolint:nilerr // it could not be made, which has been noted
	}
	if kept {
		r.done.Restored = append(r.done.Restored, p.label())
	}
	return r.root.Chmod(p.name, p.before.mode)
}

func (r *restorer) moveBack(m move) error {
	switch from, to := r.stat(m.From), r.stat(m.To); {
	case from.kind != absent && to.kind == absent:
		return nil // it is back already
	case from.kind != absent || to.kind == absent:
		return r.noteFailure(m.To, errBlocked)
	}
	err := r.makeFolder(path.Dir(m.From))
	if err == nil {
		err = r.root.Rename(m.To, m.From)
	}
	if err == nil {
		textfile.SyncFolder(r.root, m.From)
		r.done.noteMovedBack(m)
	}
	return r.noteFailure(m.To, err)
}

// stat gives what stands at name, without reading it. A name behind a link or a file counts as absent.
func (r *restorer) stat(name string) state {
	if !r.isFolder(path.Dir(name)) {
		return state{}
	}
	info, err := r.root.Lstat(name)
	if err != nil {
		return state{}
	}
	return stateOf(info)
}

// look is stat with the sum, if the content can be read and is small enough to have a copy.
func (r *restorer) look(name string) state {
	s := r.stat(name)
	switch {
	case s.kind == link:
		target, _ := r.root.Readlink(name)
		s.sum = Sum([]byte(target))
	case s.kind == file && s.size <= r.maxFile:
		if f, size, err := textfile.Open(r.root.OpenFile, name); err == nil {
			defer f.Close()
			s.sum, _ = sumOf(io.LimitReader(f, size)) // the sum of a part matches nothing
		}
	}
	return s
}

func (r *restorer) isFolder(name string) bool {
	return name == "." || r.stat(name).kind == folder
}

// makeFolder is like MkdirAll, but accepts no link on the way.
func (r *restorer) makeFolder(name string) error {
	if r.isFolder(name) {
		return nil
	}
	if err := r.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	err := r.root.Mkdir(name, 0o777)
	if errors.Is(err, fs.ErrExist) {
		return errBlocked
	}
	return err
}
