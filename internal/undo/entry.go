package undo

import (
	"io/fs"
	"iter"
	"maps"
	"path"
	"slices"
	"time"
)

// A kind is what stands at a name. Kinds are stored, so their numbers stay.
type kind uint8

const (
	absent kind = iota
	file
	link
	folder
	closed  // a folder whose inside is not recorded
	special // a pipe, a socket or a device, which is never recorded
)

// An entry is what stood at one name at one time. Entries are stored, so their fields keep their names.
type entry struct {
	Kind         kind
	Mode         fs.FileMode
	Owner, Group int
	Target       string // of a link

	// These tell a file or a closed folder from any other, without reading it.
	Size, Modified int64
	Inode          uint64
	// Changed is the time of the file's last change of any kind. It is 0 if another could have had the same time.
	Changed int64

	// Parts holds the sums of the copied pieces of a file, one after another.
	Parts string
	// Whole names a clone of the file or, if Linked is set, a hard link to it.
	Whole  string
	Linked bool
	// Immutable says that nothing ever writes to it, although git may set its time.
	Immutable bool
	// Staged sums up what git's index holds, since git often writes that file anew with the same meaning.
	Staged string
}

// entryOf gives all of an entry that can be known without reading, as of a moment before info was taken.
func entryOf(info fs.FileInfo, at time.Time) entry {
	e := entry{Kind: kindOf(info.Mode())}
	id := identityOf(info)
	e.Owner, e.Group = id.owner, id.group
	switch e.Kind {
	case file: // Its setuid and setgid bits are left out, as undoing must not grant those.
		e.Mode, e.Size, e.Modified, e.Inode = info.Mode().Perm(), info.Size(), info.ModTime().UnixNano(), id.inode
		if isSettled(id.changed, at) {
			e.Changed = id.changed
		}
	case folder:
		e.Mode = info.Mode() & (fs.ModePerm | fs.ModeSetgid | fs.ModeSticky)
	}
	return e
}

// An identity is what the system knows of a file beside fs.FileInfo.
type identity struct {
	inode        uint64
	changed      int64
	owner, group int
}

// isSettled reports whether the file system's clock had moved past a change at
// the given time. Until then, another write could get the same time.
func isSettled(changed int64, at time.Time) bool {
	tick := 100 * time.Millisecond
	if changed%int64(time.Second) == 0 {
		tick = 2 * time.Second // This file system counts whole seconds, or pairs of them.
	}
	return changed < at.Add(-tick).UnixNano()
}

func kindOf(mode fs.FileMode) kind {
	switch mode.Type() {
	case 0:
		return file
	case fs.ModeSymlink:
		return link
	case fs.ModeDir:
		return folder
	}
	return special
}

func (e entry) exists() bool   { return e.Kind != absent }
func (e entry) isFolder() bool { return e.Kind == folder || e.Kind == closed }

// isKept reports whether the entry can be made again once it is gone.
func (e entry) isKept() bool {
	return e.Kind < closed && (e.Kind != file || e.Parts != "" || e.Whole != "")
}

// same reports whether two entries have the same content. All recorded folders
// count as the same, since what they hold is compared name by name.
func (e entry) same(other entry) bool {
	switch {
	case e.Kind != other.Kind:
		return false
	case e.Kind == closed:
		return e.Inode == other.Inode
	case e.Kind != file:
		return e.Target == other.Target
	case e.Staged != "" && other.Staged != "":
		return e.Staged == other.Staged
	case e.Parts != "" && other.Parts != "":
		return e.Parts == other.Parts
	}
	return e.Size == other.Size && (e.Immutable || e.Modified == other.Modified)
}

// A self is the same for a file or a closed folder under any name, for as long as nobody writes to it.
type self struct {
	kind           kind
	inode          uint64
	size, modified int64
}

func (e entry) self() self { return self{e.Kind, e.Inode, e.Size, e.Modified} }

// isUntouchedSince also gives away a program that sets the time of modification back.
func (e entry) isUntouchedSince(earlier entry) bool {
	return e.Changed != 0 && e.Changed == earlier.Changed && e.self() == earlier.self()
}

// A snapshot is a folder, or a part of one, at one time. Its names are slash-separated.
type snapshot map[string]entry

// hides reports whether name lies in a folder whose inside the snapshot does not know.
func (s snapshot) hides(name string) bool {
	for parent := range parents(name) {
		if s[parent].Kind == closed {
			return true
		}
	}
	return false
}

// parents gives the folders above a name, the nearest first.
func parents(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
			if !yield(dir) {
				return
			}
		}
	}
}

// inOrder gives the names of a map so that each folder comes before what it holds.
func inOrder[M ~map[string]V, V any](m M) []string { return slices.Sorted(maps.Keys(m)) }
