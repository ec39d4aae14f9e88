package undo

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/internal/undo/released"
)

// maxReleasedFile is the largest file of which an earlier format kept a sum.
const maxReleasedFile = 16 << 20

// Released says where formats 1 and 2 kept their records. The zero Released has none.
type Released struct {
	Records ReleasedRecords
	// Checkpoints and Skills are the folders that the records are about, beside the workspace.
	Checkpoints, Skills string
}

// ReleasedRecords are the rows of the database that earlier formats wrote.
type ReleasedRecords interface {
	// ReleasedTask returns one of a chat's tasks, or its newest if id is "". Without one, the ID is "".
	ReleasedTask(chat, id string) (ReleasedTask, error)
	DropReleasedTask(chat, id string) error
}

// A ReleasedTask is the records of one task, the oldest first.
type ReleasedTask struct {
	ID      string
	Time    time.Time
	Records [][]byte
}

func (r Released) prune(cutoff time.Time) error {
	if r.Checkpoints == "" {
		return nil
	}
	return released.Prune(r.Checkpoints, cutoff)
}

// adopt moves a task from an earlier format into the store, and returns its id. If id is "", it
// takes the newest. That is put off until the task's turn, as its moves depend on what is there then.
func (s *Store) adopt(ctx context.Context, r Request, id string) (string, error) {
	if s.released.Records == nil {
		return id, nil
	}
	old, err := s.released.Records.ReleasedTask(r.Chat, id)
	if err != nil || old.ID == "" || old.Time.Before(r.Since.Truncate(time.Millisecond)) {
		return id, err
	}
	byFolder, gap := map[string][]released.Action{r.Folders[0]: nil}, ""
	for _, record := range old.Records {
		a, err := released.Read(record, s.released.Checkpoints, r.Folders[0])
		if err != nil {
			gap = err.Error()
			continue
		}
		folder := r.Folders[0]
		if a.Skill {
			folder = s.rootSkill(a)
		}
		byFolder[folder] = append(byFolder[folder], a)
	}
	for folder, actions := range byFolder {
		err = errors.Join(err, s.with(ctx, folder, func(ctx context.Context, v *vault) error {
			if t := v.touch(Task{ID: old.ID, Chat: r.Chat, Asked: true}); !t.Adopted {
				t.Adopted, t.Gap, v.target = true, gap, t
				return v.prepend(ctx, t, actions, old.Time)
			}
			return nil
		}))
	}
	if err == nil {
		err = s.released.Records.DropReleasedTask(r.Chat, old.ID)
	}
	return old.ID, err
}

// rootSkill names a skill's changes from the folder that really holds the skill's own, and returns that.
func (s *Store) rootSkill(a released.Action) string {
	own := filepath.Dir(filepath.FromSlash(a.Changes[0].Name))
	resolved := fspath.FollowLinks(filepath.Join(s.released.Skills, own))
	for i, c := range a.Changes {
		a.Changes[i].Name = filepath.Base(resolved) + strings.TrimPrefix(c.Name, filepath.ToSlash(own))
	}
	return filepath.Dir(resolved)
}

// prepend puts some actions before the changes that a task has in the store.
func (v *vault) prepend(ctx context.Context, t *task, actions []released.Action, at time.Time) error {
	later, err := loadList[changes](v, t.Sides[Back].List)
	if err != nil {
		return err
	}
	// A move says only two names. What went with it is found by going back from what is there now.
	past := snapshot{}
	for name, c := range later {
		past[name] = c.Before
	}
	steps := []changes{later}
	for _, a := range slices.Backward(actions) {
		if a.Blind {
			t.Risked = []string{"."}
		}
		if a.GitMoved {
			t.Gap = "git's commits and branches stay, as the earlier version of Sayso did not record them"
		}
		for _, m := range a.Moves {
			moved, err := v.adoptMove(ctx, m, past)
			if err != nil {
				return err
			}
			steps = append(steps, moved)
		}
		cs, err := v.adoptChanges(ctx, a)
		if err != nil {
			return err
		}
		for name, c := range cs {
			past[name] = c.Before
		}
		steps = append(steps, cs)
	}
	all := changes{}
	for _, cs := range slices.Backward(steps) {
		// Sub-agents that worked side by side each have the others' changes on record too.
		maps.DeleteFunc(cs, func(name string, c change) bool {
			return among(all)(name) && all[name].After.same(c.After)
		})
		if err := v.setAside(t, Back, all.fold(cs)); err != nil {
			return err
		}
	}
	if t.Sides[Back].Turn.IsZero() && (len(all) > 0 || t.Gap != "") {
		t.Sides[Back].Turn = at
	}
	if err := v.setChanges(&t.Sides[Back], all); err != nil {
		return err
	}
	return v.commit()
}

// adoptMove gives a move as changes, and takes it back in past, which holds what differs from the present.
func (v *vault) adoptMove(ctx context.Context, m released.Move, past snapshot) (changes, error) {
	moved, err := v.scan(ctx, m.To)
	if err == nil {
		err = v.keep(ctx, moved, toCompare)
	}
	maps.Copy(moved, past)
	cs := changes{}
	for name, e := range moved {
		if isBelow(name, m.To) && e.exists() {
			from := m.From + strings.TrimPrefix(name, m.To)
			cs[from], cs[name] = change{Before: e}, change{After: e}
			past[from], past[name] = e, entry{}
		}
	}
	return cs, err
}

func (v *vault) adoptChanges(ctx context.Context, a released.Action) (cs changes, err error) {
	if a.Unended != nil {
		if a.Changes, err = v.changesSince(ctx, a.Unended); err != nil {
			return nil, err
		}
	}
	cs = changes{}
	for _, old := range a.Changes {
		c := change{ByProgram: a.ByProgram, Unsure: a.Unended != nil}
		if c.Before, err = v.adoptState(ctx, old.Name, old.Before); err != nil {
			return nil, err
		}
		if c.After, err = v.adoptState(ctx, old.Name, old.After); err != nil {
			return nil, err
		}
		cs[old.Name] = c
	}
	return cs, nil
}

// changesSince compares the folder with the checkpoint before a command that was cut off, leaving out git's own files.
func (v *vault) changesSince(
	ctx context.Context, before map[string]released.State,
) (found []released.Change, err error) {
	now, err := v.scan(ctx, ".")
	if err != nil {
		return nil, err
	}
	for name := range before {
		if _, there := now[name]; !there {
			now[name] = entry{} // It has been removed.
		}
	}
	for name, e := range now {
		was := before[name]
		_, part := inRepository(name)
		closed := func(dir string) bool { return before[dir].Closed }
		unknown := slices.ContainsFunc(slices.Collect(parents(name)), closed)
		alike := was.Exists && e.exists() && was.Size == e.Size && (e.Kind != file || was.Modified == e.Modified)
		if part == notGit && !unknown && !alike && e.Kind != link {
			is := released.State{Exists: e.exists(), Mode: e.Mode, Size: e.Size, Modified: e.Modified}
			if e.isFolder() {
				is.Mode |= fs.ModeDir
			}
			found = append(found, released.Change{Name: name, Before: was, After: is})
		}
	}
	return found, nil
}

// adoptState copies a state's content. If only its sum is known, the file that is there now may have it.
func (v *vault) adoptState(ctx context.Context, name string, s released.State) (e entry, err error) {
	if !s.Exists {
		return entry{}, nil
	}
	const unchanged = -1 // No owner was recorded.
	e = entry{Kind: kindOf(s.Mode), Mode: s.Mode.Perm(), Size: s.Size, Modified: s.Modified,
		Owner: unchanged, Group: unchanged}
	var content []byte
	if s.Content != nil {
		content = s.Content()
	}
	if content == nil && s.Is != nil {
		if present, err := textfile.Read(v.root.OpenFile, name, maxReleasedFile); err == nil && s.Is(present) {
			content = append([]byte{}, present...)
		}
	}
	switch {
	case s.Closed:
		e.Kind = closed
	case e.Kind == link:
		e.Mode, e.Target = 0, string(content)
	case e.Kind == file && content != nil:
		e.Size = int64(len(content))
		e.Parts, err = v.put(ctx, bytes.NewReader(content), e.Size)
	}
	return e, err
}
