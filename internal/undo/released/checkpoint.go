package released

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// errExpired says that a command's checkpoints have been pruned.
var errExpired = errors.New("what they changed is no longer on record")

// The kinds and roles in a checkpoint's listing.
const (
	kindFile = iota + 1
	kindLink
	kindFolder
	kindClosed

	roleRepository = 1
	roleHistory    = 4
)

// A vault is the folder with one workspace's checkpoints, each a tree of listings that are named by their sums.
type vault string

// A listed is one line of a listing.
type listed struct {
	kind, role int
	mode       fs.FileMode
	size, time int64
	sum        string
}

func (v vault) read(sum string) []byte {
	content, err := os.ReadFile(filepath.Join(string(v), "objects", filepath.Base(sum)))
	if err != nil || sumOf(content) != sum {
		return nil
	}
	return content
}

// tree lists a checkpoint.
func (v vault) tree(into map[string]listed, dir, sum string) error {
	listing := v.read(sum)
	if listing == nil {
		return errExpired
	}
	for line := range strings.Lines(string(listing)) {
		var l listed
		var base string
		_, err := fmt.Sscanf(line, "%d %d %o %d %d %q %q\n",
			&l.kind, &l.role, &l.mode, &l.size, &l.time, &l.sum, &base)
		if err != nil {
			return err
		}
		if into[path.Join(dir, base)] = l; l.kind == kindFolder {
			if err := v.tree(into, path.Join(dir, base), l.sum); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v vault) state(l listed) State {
	s := State{Exists: l.kind != 0, Mode: l.mode, Closed: l.kind == kindClosed, Size: l.size, Modified: l.time}
	switch l.kind {
	case kindFolder, kindClosed:
		s.Mode |= fs.ModeDir
		return s
	case kindLink:
		s.Mode |= fs.ModeSymlink
	}
	if l.sum != "" {
		s.Content, s.Is = func() []byte { return v.read(l.sum) }, hasSum(l.sum)
	}
	return s
}

func (v vault) action(r record) (Action, error) {
	a, before, after := Action{ByProgram: true}, map[string]listed{}, map[string]listed{}
	if err := v.tree(before, ".", r.Before); err != nil {
		return a, err
	}
	branches := takeHistory(before)
	for name, l := range before {
		generated := []string{"build", "dist", "vendor", "venv", ".cache"}
		a.Blind = a.Blind || l.kind == kindClosed && slices.Contains(generated, path.Base(name))
	}
	if r.After == "" {
		a.Unended = map[string]State{}
		for name, l := range before {
			a.Unended[name] = v.state(l)
		}
		return a, nil
	}
	if err := v.tree(after, ".", r.After); err != nil {
		return a, err
	}
	a.GitMoved = !maps.Equal(branches, takeHistory(after))
	closeLoneRepositories(before, after)
	closeLoneRepositories(after, before)
	a.Moves = takeMoves(before, after)
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		was, is := before[name], after[name]
		unchanged := was.kind == is.kind && was.mode == is.mode &&
			(was.kind == kindFolder || was.sum != "" && was.sum == is.sum)
		// Nothing is known of the inside of a closed folder, unless the folder is gone.
		if !unchanged && was != is && is.kind != kindClosed && (was.kind != kindClosed || is.kind == 0) {
			a.Changes = append(a.Changes, Change{name, v.state(was), v.state(is)})
		}
	}
	return a, nil
}

// takeHistory takes git's branches out of a tree, since they were only watched.
func takeHistory(tree map[string]listed) map[string]listed {
	history := maps.Clone(tree)
	maps.DeleteFunc(history, func(_ string, l listed) bool { return l.role != roleHistory })
	maps.DeleteFunc(tree, func(_ string, l listed) bool { return l.role == roleHistory })
	return history
}

// closeLoneRepositories hides what is known of a repository that only one
// side has, as its settings alone are of no use.
func closeLoneRepositories(side, other map[string]listed) {
	for name, l := range side {
		if l.role == roleRepository && other[name].role != roleRepository {
			maps.DeleteFunc(side, func(inner string, _ listed) bool { return strings.HasPrefix(inner, name+"/") })
			side[name] = listed{kind: kindClosed, mode: l.mode, sum: l.sum}
		}
	}
}

// takeMoves pairs what has vanished without a copy with what has appeared, and takes both out of their trees.
func takeMoves(before, after map[string]listed) (moves []Move) {
	appeared := map[listed]string{}
	for name, l := range after {
		if before[name].kind == 0 {
			appeared[l] = name
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		l := before[name]
		unread := l.kind == kindClosed || l.kind == kindFile && l.sum == ""
		if to := appeared[l]; to != "" && after[name].kind == 0 && unread {
			moves = append(moves, Move{name, to})
			delete(before, name)
			delete(after, to)
			delete(appeared, l)
		}
	}
	return moves
}

// Prune deletes each workspace's checkpoints once the newest was made before a time.
func Prune(checkpoints string, cutoff time.Time) (err error) {
	vaults, _ := os.ReadDir(checkpoints) // Most data folders have none.
	for _, v := range vaults {
		marks, _ := os.ReadDir(filepath.Join(checkpoints, v.Name(), "marks"))
		recent := slices.ContainsFunc(marks, func(mark fs.DirEntry) bool {
			info, err := mark.Info()
			return err == nil && info.ModTime().After(cutoff)
		})
		if !recent {
			err = errors.Join(err, os.RemoveAll(filepath.Join(checkpoints, v.Name())))
		}
	}
	_ = os.Remove(checkpoints) // It stays while it holds anything.
	return err
}
