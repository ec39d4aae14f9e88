// Package undo records what tasks do to a folder, and moves between the recorded states.
//
// Each folder has a vault, with copies of its files and a ledger. The ledger
// holds the folder's last known state and who is at work in it. Whenever somebody
// starts or stops, the folder is looked at again, and what has changed goes to
// the tasks that were at work. Taking changes back is itself recorded first, as
// the opposite changes, so that /redo is /undo with the two lists swapped.
//
// Every access to a folder goes through an os.Root, and no program is run.
package undo

import (
	"errors"
	"os"
	"time"
)

// errNoStore says that there is no folder to keep anything in.
var errNoStore = errors.New("there is no disk to keep copies on")

// limits bound what is kept for one folder.
type limits struct {
	entries int   // files, folders and links in one scan
	copies  int64 // bytes of all copies, of which the present state may take half
	large   int64 // the size above which a file is cloned, if the file system can
}

const (
	maxDepth = 64
	maxTime  = 5 * time.Minute // for one look at a folder, with its copying
	maxTasks = 50              // of one chat, and as many again that nobody asked for
	keepFor  = 7 * 24 * time.Hour
)

// A Store keeps the vaults of all folders. Several goroutines and processes may share one.
type Store struct {
	dir      string
	released Released
	limits   limits
	// These ask the file system, and tests stand in for a full one or one that cannot clone.
	spare     func(path string) int64
	cloneFile func(original *os.File, path string) error
}

// Open returns the store in dir, which is made when it is first needed. With "", nothing can be recorded.
func Open(dir string, released Released) *Store {
	return &Store{dir: dir, released: released, spare: spareRoom, cloneFile: cloneFile,
		limits: limits{entries: 200_000, copies: 2 << 30, large: 4 << 20}}
}

// A Task is a run with its sub-agents. The zero Task is work that cannot be taken back, such as a job.
type Task struct {
	ID, Chat string
	// Asked says that a person asked for the work or tapped its card. Plain /undo passes over other tasks.
	Asked bool
}

// A Scope is what a call may change. The zero Scope is nothing.
type Scope struct {
	// Anything is set for a program, which may change all of the folder.
	Anything bool
	// Named is what a program's text plainly names, or else all that Sayso itself will change.
	Named []Named
	// Folder takes the place of the run's workspace, if it is set.
	Folder string
}

// IsZero reports whether the call changes nothing that could be recorded.
func (s Scope) IsZero() bool { return !s.Anything && len(s.Named) == 0 }

// Named is a path, slash-separated and from the top of the folder, and what a call does with it.
// That of a program may be a pattern, or lie outside.
type Named struct {
	Path string
	Use  Use
}

// A Use is what a call does with a path.
type Use int

// The uses.
const (
	Given   Use = iota // to a program that may do anything with it
	Moved              // to or from another name
	Removed            // with all that it holds, or replaced by a new file
	Written            // in place
)
