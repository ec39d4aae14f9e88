package undo

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Direction is one of the two ways to move. It is also the index of the changes that such a move takes back.
type Direction int

// The directions.
const (
	Back  Direction = iota // /undo
	Forth                  // /redo
)

func (d Direction) opposite() Direction { return Forth - d }

// A Force takes back what a move would otherwise leave.
type Force int

// The forces. Like every move, they record what they replace.
const (
	NoForce      Force = 0
	ForceUnsure  Force = 1 // what may not be the task's doing, or may be the remains of something lost
	ForceChanged Force = 2 // what somebody has changed since
)

func (f Force) has(other Force) bool { return f&other != 0 }

// Errors of Move and Skip.
var (
	ErrNoTask = errors.New("there is no such task")
	ErrBusy   = errors.New("the task has not ended")
)

// A Request asks for a move in one chat.
type Request struct {
	// ID tells this request from the chat's last. A repeat gets the same outcome, and moves nothing.
	ID, Chat  string
	Direction Direction
	// Task is "" for the latest on offer.
	Task  string
	Force Force
	// Folders are the chat's workspace, and then any other folders that its tasks may have changed.
	Folders []string
	// Tasks from before Since are out of reach, and those in Busy are still under way.
	Since time.Time
	Busy  []string
}

// An Outcome is what a move did.
type Outcome struct {
	Task string
	// Text is a few lines of plain text, for people and for the model.
	Text string
	// Moved says that something was changed, and Stuck that the task is still the next on offer.
	Moved, Stuck bool
	// Unsure and Changed say that ForceUnsure or ForceChanged would take back more.
	Unsure, Changed bool
}

// A move is on the ledger from when its plan is safely stored until it has been carried out.
type move struct {
	Request, Chat, Task string
	Direction           Direction
	Force               Force
	Plan                string // a list
	Label               string // what stands before the names in its report
}

// Move takes back a task, or the undoing of one. It first records what is there, so that the opposite move reverses it.
func (s *Store) Move(ctx context.Context, r Request) (Outcome, error) {
	id, answered, err := s.choose(ctx, r)
	if err != nil {
		return Outcome{}, err
	}
	all := Outcome{Task: id}
	var lines message
	err = s.inFolders(ctx, r, func(ctx context.Context, v *vault, label string) error {
		t := v.reach(r, id)
		if _, done := answered[v.dir]; !done && t != nil {
			if err := v.move(ctx, t, r, label); err != nil {
				return err
			}
			answered[v.dir] = v.Answers[r.Chat].Outcome
		}
		o := answered[v.dir]
		lines.add(o.Text != "", o.Text)
		all.Moved, all.Stuck = all.Moved || o.Moved, all.Stuck || o.Stuck
		all.Unsure, all.Changed = all.Unsure || o.Unsure, all.Changed || o.Changed
		return nil
	})
	if err == nil && len(answered) == 0 {
		err = ErrNoTask
	}
	all.Text = cmp.Or(strings.Join(lines, "\n"), "The files are already as they were.")
	return all, err
}

// choose finds the task that a request is about, and the vaults that have answered it before a crash.
func (s *Store) choose(ctx context.Context, r Request) (id string, answered map[string]Outcome, err error) {
	answered = map[string]Outcome{}
	var latest time.Time
	var repeated string
	// A force is asked for below a report, and holds only while that is the chat's last.
	stale := r.Force != NoForce && r.Task != ""
	err = s.inFolders(ctx, r, func(_ context.Context, v *vault, _ string) error {
		a := v.Answers[r.Chat]
		stale = stale && (a.Outcome.Task != r.Task || a.Direction != r.Direction)
		if a.Request == r.ID && r.ID != "" || v.resumed != nil && v.resumed.Chat == r.Chat {
			repeated, answered[v.dir] = a.Outcome.Task, a.Outcome
		}
		for _, t := range v.Tasks {
			turn := t.Sides[r.Direction].Turn
			if v.reach(r, t.ID) != nil && turn.After(latest) && (t.Asked || r.Direction == Forth) {
				id, latest = t.ID, turn
			}
		}
		return nil
	})
	if id = cmp.Or(repeated, r.Task, id); err == nil && repeated == "" && r.Direction == Back {
		id, err = s.adopt(ctx, r, id)
	}
	if slices.Contains(r.Busy, id) {
		err = ErrBusy
	} else if err == nil && stale {
		err = ErrNoTask
	}
	return id, answered, err
}

// Skip takes a task off offer, so that the next move in that direction goes on with the one before.
func (s *Store) Skip(ctx context.Context, r Request) error {
	found := ErrNoTask
	err := s.inFolders(ctx, r, func(_ context.Context, v *vault, _ string) error {
		if t := v.reach(r, r.Task); t != nil && !t.Sides[r.Direction].Turn.IsZero() {
			t.Sides[r.Direction].Turn, found = time.Time{}, nil
			return v.commit()
		}
		return nil
	})
	return cmp.Or(err, found)
}

// Unasked returns the chat's latest task that nobody asked for and that is still in effect, or "".
func (s *Store) Unasked(ctx context.Context, r Request) (id string, err error) {
	var latest time.Time
	err = s.inFolders(ctx, r, func(_ context.Context, v *vault, _ string) error {
		for _, t := range v.Tasks {
			if turn := t.Sides[Back].Turn; v.reach(r, t.ID) != nil && !t.Asked && turn.After(latest) {
				id, latest = t.ID, turn
			}
		}
		return nil
	})
	return id, err
}

// inFolders visits the vaults of a request's folders. Label goes before the names in any but the workspace.
func (s *Store) inFolders(
	ctx context.Context, r Request, visit func(ctx context.Context, v *vault, label string) error,
) error {
	for i, folder := range r.Folders {
		label := ""
		if i > 0 {
			label = filepath.Base(folder) + "/"
		}
		if !s.knows(folder) {
			continue
		}
		labelled := func(ctx context.Context, v *vault) error { return visit(ctx, v, label) }
		if err := s.with(ctx, folder, labelled); err != nil {
			return err
		}
	}
	return nil
}

// reach returns a task if the request may move it.
func (v *vault) reach(r Request, id string) *task {
	if t := v.find(id); t != nil && t.Chat == r.Chat && !t.Time.Before(r.Since) {
		return t
	}
	return nil
}

func (v *vault) move(ctx context.Context, t *task, r Request, label string) error {
	v.target = t
	cs, err := loadList[changes](v, t.Sides[r.Direction].List)
	if err != nil {
		return err
	}
	if last := v.Answers[r.Chat]; r.Force != NoForce && last.Outcome.Task == t.ID && last.Direction == r.Direction {
		r.Force |= last.Force // One unit may need both.
	}
	p, err := v.plan(ctx, t, cs, r)
	if err != nil {
		return err
	}
	v.Moving = &move{Request: r.ID, Chat: r.Chat, Task: t.ID, Direction: r.Direction, Force: r.Force, Label: label}
	if v.Moving.Plan, err = saveList(v, p); err != nil {
		return err
	}
	if err := v.commit(); err != nil {
		return err
	}
	now := snapshot{}
	for name, s := range p {
		now[name] = s.Found
	}
	return v.finishMove(ctx, p, now)
}

// resumeMove goes on with a move that a crash cut off.
func (v *vault) resumeMove(ctx context.Context) error {
	v.target = v.find(v.Moving.Task)
	p, err := loadList[plan](v, v.Moving.Plan)
	if err != nil {
		return err
	}
	now := v.look(inOrder(p))
	if err := v.keep(ctx, now, toReplace); err != nil {
		return err
	}
	return v.finishMove(ctx, p, now)
}

// finishMove carries out a plan, and hands what it took back to the other side of its task.
func (v *vault) finishMove(ctx context.Context, p plan, now snapshot) error {
	m, t := v.Moving, v.target
	failures, err := v.apply(ctx, p, now)
	if err != nil {
		return err
	}
	from, to := &t.Sides[m.Direction], &t.Sides[m.Direction.opposite()]
	left, err := loadList[changes](v, from.List)
	if err != nil {
		return err
	}
	made, err := loadList[changes](v, to.List)
	if err != nil {
		return err
	}
	if err := v.setAside(t, m.Direction.opposite(), made.fold(p.reversal(now))); err != nil {
		return err
	}
	maps.DeleteFunc(left, func(name string, _ change) bool { return p[name].isDone(now[name]) })

	o := report{plan: p, now: now, failures: failures, move: m, gap: t.Gap}.outcome()
	if t.Time = v.now(); !o.Stuck {
		from.Turn = time.Time{}
	}
	if o.Moved {
		to.Turn = t.Time
	}
	if v.Answers == nil {
		v.Answers = map[string]answer{}
	}
	v.Answers[m.Chat], v.Moving = answer{m.Request, m.Direction, m.Force, o}, nil
	maps.DeleteFunc(now, func(_ string, e entry) bool { return !e.exists() })
	if err := cmp.Or(v.setChanges(from, left), v.setChanges(to, made), v.rebase(now, among(p))); err != nil {
		return err
	}
	return v.commit()
}

// hasMoved reports whether a move has changed what it found at a name.
func (s *step) hasMoved(now entry) bool {
	return s != nil && s.Verdict == goes && !(change{Before: s.Found, After: now}).isNothing()
}

// isDone reports whether a name is as its step wanted it.
func (s *step) isDone(now entry) bool {
	return s != nil && s.Verdict == goes && (now.same(s.Change.Before) || !s.replaces())
}

// reversal gives the changes that the move itself has made, so that the opposite move can take them back.
func (p plan) reversal(now snapshot) changes {
	made, units := changes{}, map[string]bool{}
	for name, s := range p {
		if !s.hasMoved(now[name]) {
			continue
		}
		c := change{Before: s.Found, After: now[name]}
		if !s.isDone(now[name]) && now[name].exists() { // Somebody has changed it after a crash, and that stays.
			c.After = s.Change.Before
		}
		made[name], units[s.Unit] = c, true
	}
	for name, s := range p {
		repository, _ := inRepository(name)
		switch _, known := made[name]; {
		case known || s.Found.Kind != file:
		case units[s.Unit]:
			made[name] = change{Before: s.Found, After: s.Found}
		case s.isLooseStock(name) && s.Change.isNew() && units[repository]:
			// The commits stay in the repository, but no branch holds them now, so git may delete them before /redo.
			made[name] = change{Before: s.Found}
		}
	}
	return made
}
