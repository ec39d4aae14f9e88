// Package released reads what formats 1 and 2 stored for /undo: records in the
// database, and for commands the checkpoints that those name. It changes nothing.
package released

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
)

// A State is what stood at one name.
type State struct {
	Exists bool
	Mode   fs.FileMode
	// Closed marks a folder whose inside was not recorded.
	Closed         bool
	Size, Modified int64
	// Content gives a file's content or a link's target. It is nil, or gives nil, if none was kept.
	Content func() []byte
	// Is reports whether some content is this file's. It is nil if only its size and time are known.
	Is func(content []byte) bool
}

// A Change is what happened to one name.
type Change struct {
	Name          string
	Before, After State
}

// A Move is a file or a folder that got another name.
type Move struct{ From, To string }

// An Action is what one record says: changes, and then moves.
type Action struct {
	// Skill says that the names start from the folder of skills, and not from the workspace.
	Skill     bool
	ByProgram bool
	// Blind says that folders with people's files were not recorded, and GitMoved that git's branches changed.
	Blind, GitMoved bool
	Changes         []Change
	Moves           []Move
	// Unended is set for a command that was cut off. It holds what stood in the workspace before.
	Unended map[string]State
}

// A record is one of any kind, as it was stored.
type record struct {
	Version int
	// Before and After are sums. A skill's Before is its text in base64.
	Before, After string

	Name, To string
	Entries  []struct {
		Below, Data []byte
		Mode        fs.FileMode
	}
	Folders []string
	Written *struct {
		Head, Tail int
		Middle     []byte
	}

	Skill, Folder string
}

const (
	fileVersion    = 1
	commandVersion = 2
)

// Read decodes a record. Checkpoints is the folder that held those of all workspaces.
func Read(data []byte, checkpoints, workspace string) (Action, error) {
	var r record
	err := json.Unmarshal(data, &r)
	switch {
	case err != nil:
	case r.Version == fileVersion && r.Name != "":
		return r.fileAction(), nil
	case r.Version == commandVersion:
		return vault(filepath.Join(checkpoints, sumOf([]byte(filepath.Clean(workspace)))[:32])).action(r)
	case r.Skill != "" && filepath.IsLocal(filepath.FromSlash(r.Folder)):
		return r.skillAction(data)
	}
	return Action{}, errors.New("this change was recorded in a form that this version of Sayso cannot read")
}

// sumOf is how both formats named content.
func sumOf(content []byte) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "\"\" 0 %x\n", sha256.Sum256(content)))
	return hex.EncodeToString(sum[:])
}

func holding(mode fs.FileMode, content []byte) State {
	content = append([]byte{}, content...) // An empty file has content too.
	return State{Exists: true, Mode: mode, Size: int64(len(content)), Content: func() []byte { return content }}
}

func hasSum(sum string) func([]byte) bool {
	return func(content []byte) bool { return sumOf(content) == sum }
}

func (r record) fileAction() (a Action) {
	for _, name := range r.Folders {
		a.Changes = append(a.Changes, Change{Name: name, After: State{Exists: true, Mode: fs.ModeDir | 0o755}})
	}
	if r.To != "" {
		a.Moves = []Move{{r.Name, r.To}}
		return a
	}
	top, old := Change{Name: r.Name, Before: State{Exists: r.Before != "", Size: -1}}, []byte(nil)
	for i, e := range r.Entries {
		if i == 0 {
			top.Before, old = holding(e.Mode, e.Data), e.Data
		} else {
			a.Changes = append(a.Changes, Change{Name: r.Name + string(e.Below), Before: holding(e.Mode, e.Data)})
		}
	}
	mode := cmp.Or(top.Before.Mode, 0o644)
	if w := r.Written; w != nil && w.Head >= 0 && w.Tail >= 0 && w.Head+w.Tail <= len(old) {
		top.After = holding(mode, slices.Concat(old[:w.Head], w.Middle, old[len(old)-w.Tail:]))
	} else if r.After != "" {
		top.After = State{Exists: true, Mode: mode, Size: -1, Is: hasSum(r.After)}
	}
	a.Changes = append(a.Changes, top)
	return a
}

func (r record) skillAction(data []byte) (Action, error) {
	var text struct{ Before []byte }
	if err := json.Unmarshal(data, &text); err != nil {
		return Action{}, err
	}
	c := Change{Name: path.Join(r.Folder, "SKILL.md"), After: State{Exists: true, Mode: 0o644, Size: -1}}
	c.After.Is = func(content []byte) bool { return fmt.Sprintf("%x", sha256.Sum256(content)) == r.After }
	if text.Before != nil {
		c.Before = holding(0o644, text.Before)
		return Action{Skill: true, Changes: []Change{c}}, nil
	}
	folder := Change{Name: r.Folder, After: State{Exists: true, Mode: fs.ModeDir | 0o700}}
	return Action{Skill: true, Changes: []Change{c, folder}}, nil
}
