package undo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"
)

// A fuse is a context that ends once it has been asked so many times, as a crash would end a move.
type fuse struct {
	context.Context
	left   *atomic.Int64
	cancel context.CancelFunc
}

func newFuse(ctx context.Context, after int) fuse {
	f := fuse{left: new(atomic.Int64)}
	f.Context, f.cancel = context.WithCancel(ctx)
	f.left.Store(int64(after))
	return f
}

func (f fuse) Err() error {
	if f.left.Add(-1) < 0 {
		f.cancel()
	}
	return f.Context.Err()
}

// crashInMove makes a move that may be cut off anywhere, and then repeats its request, as a restart does.
func (d *desk) crashInMove(rt *rapid.T, r Request) (Outcome, error) {
	if t := r.Task; rapid.Bool().Draw(rt, "crash") {
		if t == "" {
			t, _, _ = d.store.choose(d.Context(), r)
		}
		_ = d.store.with(d.Context(), d.dir, func(ctx context.Context, v *vault) error {
			f := newFuse(ctx, rapid.IntRange(0, 40).Draw(rt, "after"))
			defer f.cancel()
			if v.reach(r, t) == nil {
				return nil
			}
			return v.move(f, v.find(t), r, "")
		})
	}
	return d.store.Move(d.Context(), r)
}

// A hand changes a workspace at random. Each content that it writes is new.
type hand struct {
	*desk
	rt      *rapid.T
	root    *os.Root
	written int
}

func newHand(t *testing.T, rt *rapid.T) *hand {
	h := &hand{desk: newDesk(t, tree{"a": "first a", "b": "-> a", "d/a": "first d/a", "d/e/": ""}), rt: rt}
	var err error
	h.root, err = os.OpenRoot(h.dir)
	h.check(err)
	rt.Cleanup(func() { _ = h.root.Close() })
	return h
}

func (h *hand) name() string {
	return rapid.SampledFrom([]string{"a", "a-wal", "b", "d", "d/a", "d/e", "d/e/f", "n", "n/m"}).Draw(h.rt, "name")
}

func (h *hand) content() []byte {
	h.written++
	return fmt.Append(nil, "content ", h.written)
}

// scribble does anything. It may fail, as commands do.
func (h *hand) scribble() {
	from, to := h.name(), h.name()
	_ = []func() error{
		func() error { return h.root.WriteFile(to, h.content(), 0o600) },
		func() error { return h.root.WriteFile(to, []byte(h.read(from)), 0o644) },
		func() error { return h.root.Rename(from, to) },
		func() error { return h.root.RemoveAll(from) },
		func() error { return h.root.MkdirAll(to, 0o750) },
		func() error { return h.root.Symlink(from, to) },
		func() error { return h.root.Chmod(from, 0o711) },
	}[rapid.IntRange(0, 6).Draw(h.rt, "scribble")]()
}

// edit writes or moves as a file tool does, which first resolves all links.
func (h *hand) edit(t Task, end func(Recording)) {
	from, to := h.name(), h.name()
	for _, name := range []string{from, to} {
		for ; name != "."; name = path.Dir(name) {
			if _, err := h.root.Readlink(name); err == nil {
				return
			}
		}
	}
	r := h.store.Begin(h.Context(), h.dir, t, Scope{Named: []Named{{from, Moved}, {to, Removed}}})
	h.check(r.Failure)
	if _ = h.root.MkdirAll(path.Dir(to), 0o755); rapid.Bool().Draw(h.rt, "write") {
		_ = h.root.WriteFile(to, h.content(), 0o644)
	} else {
		_ = h.root.Rename(from, to)
	}
	end(r)
}

// endOrKill ends a recording in order, or as a crash does.
func (h *hand) endOrKill(r Recording) {
	if rapid.Bool().Draw(h.rt, "killed") {
		kill(r)
		h.check(h.store.recoverAll(h.Context()))
	} else {
		h.check(r.End(h.Context()))
	}
}

func (h *hand) contents() map[string]bool {
	all := map[string]bool{}
	h.check(fs.WalkDir(h.root.FS(), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.Type().IsRegular() {
			all[h.read(name)] = true
		}
		return err
	}))
	return all
}

// reachable gives the contents that some move would bring back, once all that is needless has been deleted.
func (h *hand) reachable() map[string]bool {
	all := map[string]bool{}
	h.check(h.store.with(h.Context(), h.dir, func(_ context.Context, v *vault) error {
		err := v.collect()
		for _, t := range v.Tasks {
			for _, side := range t.Sides {
				cs, failure := loadList[changes](v, side.List)
				for _, c := range cs {
					content, _ := v.readAll(c.Before, maxCompared)
					all[string(content)] = true
				}
				err = errors.Join(err, failure)
			}
		}
		return err
	}))
	return all
}

func TestAnyTaskGoesBackAndForthWhereverACrashComes(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		h := newHand(t, rt)
		before := h.state()
		var running []Recording // Sub-agents work side by side.
		for range rapid.IntRange(1, 8).Draw(rt, "steps") {
			switch op := rapid.IntRange(0, 4).Draw(rt, "op"); {
			case op == 0:
				h.edit(h.task, h.endOrKill)
			case op == 1 && len(running) > 0:
				h.endOrKill(running[0])
				running = running[1:]
			case op == 2 || len(running) == 0:
				running = append(running, h.begin(program()))
				fallthrough
			default:
				h.scribble()
			}
		}
		for _, r := range running {
			h.endOrKill(r)
		}
		after := h.state()
		for i, want := range []string{before, after, before} {
			o, err := h.crashInMove(rt, h.request(Direction(i%2)))
			if before != after && (err != nil || h.state() != want) {
				rt.Fatalf("move %d: %s, %v\n%s\nwant\n%s", i, o.Text, err, h.state(), want)
			}
		}
	})
}

// A history is what a property test knows of two chats that share a workspace with a person and a job.
type history struct {
	*hand
	tasks   [2]Task
	running [3]*Recording // each chat's command, and the job
	// owed is the contents that only a person may destroy: what stood there when a task began, and what a move removed.
	owed map[string]bool
}

// outside does something that no task answers for, and that may destroy what it likes.
func (h *history) outside(do func()) {
	before := h.contents()
	do()
	if h.running[0] == nil && h.running[1] == nil {
		now := h.contents()
		maps.DeleteFunc(h.owed, func(content string, _ bool) bool { return before[content] && !now[content] })
	}
}

func (h *history) startTask(chat int) {
	h.tasks[chat] = Task{ID: "task " + string(h.content()), Chat: fmt.Sprint(chat), Asked: true}
	if !slices.ContainsFunc(h.running[:], func(r *Recording) bool { return r != nil }) {
		maps.Copy(h.owed, h.contents())
	}
}

func (h *history) move(chat int) {
	r := h.request(Direction(rapid.IntRange(0, 1).Draw(h.rt, "direction")))
	r.Chat, r.Force = fmt.Sprint(chat), Force(rapid.IntRange(0, 2).Draw(h.rt, "force"))
	before := h.contents()
	o, err := h.crashInMove(h.rt, r)
	if err != nil && !errors.Is(err, ErrNoTask) {
		h.rt.Fatal(err)
	}
	now := h.contents()
	for content := range before {
		h.owed[content] = h.owed[content] || !now[content]
	}
	// What comes back under a command's hands is the command's to overwrite.
	if h.running[0] != nil || h.running[1] != nil {
		maps.DeleteFunc(h.owed, func(content string, _ bool) bool { return now[content] && !before[content] })
	}
	h.rt.Log(o.Text)
}

func (h *history) step(chat int) {
	switch op := rapid.IntRange(0, 5).Draw(h.rt, "op"); {
	case op == 0:
		h.outside(h.scribble)
	case op == 1 && h.running[2] == nil:
		h.running[2] = new(h.store.Begin(h.Context(), h.dir, Task{}, program()))
	case op == 1:
		h.endOrKill(*h.running[2])
		h.running[2] = nil
	case h.running[chat] != nil:
		h.scribble()
		h.endOrKill(*h.running[chat])
		h.running[chat] = nil
	case op == 2:
		h.startTask(chat)
		h.running[chat] = new(h.store.Begin(h.Context(), h.dir, h.tasks[chat], program()))
		h.scribble()
	case op == 3:
		h.startTask(chat)
		h.edit(h.tasks[chat], h.endOrKill)
	default:
		h.move(chat)
	}
}

func TestNoMixOfWorkAndMovesDestroysTheLastCopy(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		h := &history{hand: newHand(t, rt), owed: map[string]bool{}}
		for range rapid.IntRange(1, 20).Draw(rt, "steps") {
			h.step(rapid.IntRange(0, 1).Draw(rt, "chat"))
		}
		for _, r := range h.running {
			if r != nil {
				h.endOrKill(*r)
			}
		}
		present, reachable := h.contents(), h.reachable()
		for content, owed := range h.owed {
			if owed && strings.TrimSpace(content) != "" && !present[content] && !reachable[content] {
				rt.Fatalf("%q is gone for good\n%s", content, h.state())
			}
		}
	})
}
