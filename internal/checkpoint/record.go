package checkpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"
)

// Records are stored, so their fields keep their names and meaning. The version tells the two kinds apart.
const (
	FileVersion    = 1
	commandVersion = 2
)

// A commandRecord names the checkpoints on either side of a command.
type commandRecord struct {
	Version int    `json:"version"`
	Before  string `json:"before"`
	After   string `json:"after"`
	// Began and Time are when the two were made, in Unix nanoseconds.
	Began int64 `json:"began"`
	Time  int64 `json:"time"`
}

// A FileRecord is one change by a file tool. It needs no store.
type FileRecord struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	To      string `json:"to,omitempty"` // set for a move
	// Before and After are sums of what stood at Name, or "" for nothing.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Entries is what was replaced or deleted, unless that was too much to keep.
	Entries []Entry `json:"entries,omitempty"`
	// Folders were made for the change, the deepest first.
	Folders []string `json:"folders,omitempty"`
	// Written is the new content, for diffs. Older records lack it.
	Written *Splice `json:"written,omitempty"`
	// Time is when the change was made, in Unix nanoseconds. It also makes the records of two equal changes differ.
	Time int64 `json:"time,omitempty"`
}

// An Entry is a file, a folder or a link in a FileRecord.
type Entry struct {
	// Below is the path under the record's Name, in bytes, as JSON would mangle a name that is not UTF-8.
	Below []byte      `json:"below,omitempty"`
	Mode  fs.FileMode `json:"mode"`
	Data  []byte      `json:"data,omitempty"` // a file's content or a link's target
}

// A Splice gives new content briefly: how many bytes of the old content stay at each end, and what comes between them.
type Splice struct {
	Head   int    `json:"head,omitempty"`
	Middle []byte `json:"middle,omitempty"`
	Tail   int    `json:"tail,omitempty"`
}

// NewSplice returns the splice that turns before into after.
func NewSplice(before, after []byte) *Splice {
	var s Splice
	shorter := min(len(before), len(after))
	for s.Head < shorter && before[s.Head] == after[s.Head] {
		s.Head++
	}
	for s.Head+s.Tail < shorter && before[len(before)-1-s.Tail] == after[len(after)-1-s.Tail] {
		s.Tail++
	}
	s.Middle = after[s.Head : len(after)-s.Tail]
	return &s
}

func (s *Splice) apply(before []byte) *[]byte {
	if s == nil || s.Head < 0 || s.Tail < 0 || s.Head+s.Tail > len(before) {
		return nil
	}
	return new(slices.Concat(before[:s.Head], s.Middle, before[len(before)-s.Tail:]))
}

// A change is what happened to one name.
type change struct {
	name          string
	before, after state
	// stays marks something new that undoing must not remove.
	stays bool
	// shared marks a name that somebody else changed between two of the run's changes.
	shared bool
}

func (c change) isNothing() bool {
	return c.before.same(c.after) && c.before.mode == c.after.mode
}

// isDisposable reports whether all that came, went or changed is a disposable cache.
func (c change) isDisposable() bool {
	cacheOrNothing := func(s state) bool { return s.kind == closed || s.kind == absent }
	return isDisposable(path.Base(c.name)) && cacheOrNothing(c.before) && cacheOrNothing(c.after)
}

// label is the name as people are told it, with a slash after a folder.
func (c change) label() string {
	if c.before.isFolder() || c.before.kind == absent && c.after.isFolder() {
		return c.name + "/"
	}
	return c.name
}

// A move is a file or folder that got another name.
type move struct{ From, To string }

// An action is what one record says: changes, and then moves.
type action struct {
	changes      []change
	moves        []move
	historyMoved bool
	expired      bool // its checkpoints are no longer kept
}

func (a action) empty() bool { return len(a.changes) == 0 && len(a.moves) == 0 && !a.historyMoved }

// A stored record is one of either kind, as it is read back. The two kinds share
// the names of their fields, and only a command's record has Began.
type stored struct {
	FileRecord
	Began int64 `json:"began"`
}

func (r stored) valid() bool {
	return r.Version == commandVersion || r.Version == FileVersion && r.Name != ""
}

// actions reads records of both kinds.
func (v vault) actions(ctx context.Context, records [][]byte) (actions []action, err error) {
	var all []stored
	for _, data := range records {
		var r stored
		if json.Unmarshal(data, &r) != nil || !r.valid() {
			return nil, errors.New("this change was recorded in a form that this version of Sayso cannot read")
		}
		all = v.absorb(all, r)
	}
	for _, r := range all {
		var a action
		if r.Version == FileVersion {
			a = r.action()
		} else if a, err = v.compare(ctx, commandRecord{Before: r.Before, After: r.After}); errors.Is(err, errGone) {
			a = action{expired: true}
		} else if err != nil {
			return nil, err
		}
		actions = append(actions, a)
	}
	return actions, nil
}

func (r FileRecord) action() (a action) {
	for _, name := range r.Folders {
		a.changes = append(a.changes, change{name: name, after: state{kind: folder}})
	}
	if r.To != "" {
		a.moves = []move{{r.Name, r.To}}
		return a
	}
	top, old := change{name: r.Name}, []byte(nil)
	if len(r.Entries) > 0 {
		top.before, old = r.Entries[0].state(), r.Entries[0].Data
		for _, e := range r.Entries[1:] {
			a.changes = append(a.changes, change{name: r.Name + string(e.Below), before: e.state()})
		}
	} else if r.Before != "" {
		top.before = state{kind: file, size: -1} // no copy was kept, and no real file is the same as this
	}
	if r.After != "" {
		top.after = state{kind: file, mode: cmp.Or(top.before.mode, 0o644), sum: r.After, inline: r.Written.apply(old)}
	}
	a.changes = append(a.changes, top)
	return a
}

func (e Entry) state() state {
	return state{kind: kindOf(e.Mode), mode: keptMode(e.Mode), size: int64(len(e.Data)), sum: Sum(e.Data), inline: &e.Data}
}
