package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/internal/wait"
)

const (
	maxParallel = 10
	// shutdownGrace is how long a call that changes something may go on, so that its outcome is known.
	shutdownGrace = 5 * time.Second
)

// work advances the open calls: the harmless ones at the front all at once, or else the first.
func (r *run) work(ctx context.Context, open []journal.Open) error {
	if undecided(open) {
		return errWaiting
	}
	s, err := r.settings(ctx)
	if err != nil {
		return err
	}
	if open[0].Name == spawnName {
		return r.delegate(ctx, open, s)
	}
	first := r.prepare(ctx, open[0], s)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case first.card != nil:
		return r.offer(ctx, r.gather(ctx, first, open[1:], s)...)
	case !first.harmless():
		return r.mutate(ctx, first)
	}
	return r.readTogether(ctx, first, open[1:], s)
}

// readTogether executes first, and the harmless calls that directly follow it, side by side.
func (r *run) readTogether(ctx context.Context, first *task, rest []journal.Open, s Settings) error {
	batch := []*task{first}
	for _, call := range rest[:min(len(rest), maxParallel-1)] {
		if call.Name == spawnName {
			break
		}
		next := r.prepare(ctx, call, s)
		if !next.harmless() {
			break
		}
		batch = append(batch, next)
	}
	errs := make([]error, len(batch))
	var running sync.WaitGroup
	for i, t := range batch {
		if !t.done {
			running.Go(func() { errs[i] = t.execute(ctx) })
		}
	}
	running.Wait()
	if err := cmp.Or(context.Cause(ctx), errors.Join(errs...)); err != nil {
		return err
	}
	return r.settle(ctx, batch...)
}

// settle records the results of tasks that were executed, and waits if one of them has met a sign-in.
func (r *run) settle(ctx context.Context, tasks ...*task) error {
	waits := func(t *task) bool { return t.card != nil }
	if finished := slices.DeleteFunc(slices.Clone(tasks), waits); len(finished) > 0 {
		if err := r.finish(ctx, finished...); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(tasks, waits); i >= 0 {
		return r.offer(ctx, tasks[i])
	}
	return nil
}

func undecided(open []journal.Open) bool { return slices.ContainsFunc(open, journal.Open.Waits) }

// mutate runs a call at most once: it is on record as started before it acts.
func (r *run) mutate(ctx context.Context, t *task) error {
	var step Step
	mark, err := t.beginCheckpoint(ctx)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && !t.approved: // The task's allowance covers only what can be undone, so this call needs a card.
		t.unrecordable = err
		return r.settle(ctx, t.needsPerson())
	case err != nil && t.call.Approved == "": // A card would have said that /undo cannot help, but this call had none.
		step.Notices = r.undoWarning(err)
	}
	what := t.headline()
	step.Entries = []journal.Entry{{Kind: journal.Started, Call: t.call.ID, Text: what, Checkpoint: mark}}
	step.Audit = &Action{what, t.verdict}
	if err := r.commit(ctx, step); err != nil {
		return err
	}
	// A shutdown gives the call a few seconds to finish, but /stop ends it at once.
	working, cancel := wait.Linger(ctx, shutdownGrace)
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), ErrStopped) {
			cancel()
		}
	})()
	t.record.Mutated = true
	if err := t.execute(working); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	r.endCheckpoint(ctx, mark, &t.result)
	return r.settle(ctx, t)
}

// undoWarning tells the chat, once in a stretch of work, that no checkpoint could be made where one is expected.
func (r *run) undoWarning(cause error) []string {
	if r.cfg.Checkpoints == nil || r.cfg.Volatile || r.warnedOfUndo {
		return nil
	}
	r.warnedOfUndo = true
	return []string{"⚠️ /undo cannot take back what these commands do: " + cause.Error() + "."}
}

// execute gives the task its result, or a sign-in to wait for. An error means that it has neither.
func (t *task) execute(ctx context.Context) error {
	event := Event{Type: ToolStart, Tool: t.call.Name, Call: t.call.ID, Text: t.headline()}
	t.run.observe(event)
	err := func() (err error) {
		defer t.recoverTo(&err)
		t.result, err = t.proposal.Execute(ctx, t.approved)
		return err
	}()
	event.Type = ToolEnd
	t.run.observe(event)
	if err != nil && ctx.Err() != nil {
		return err
	}
	if err != nil {
		t.failWith(err)
	}
	return nil
}

func (t *task) recoverTo(err *error) {
	if cause := recover(); cause != nil {
		t.run.cfg.Log.Error("a tool panicked", "tool", t.call.Name, "cause", cause, "stack", string(debug.Stack()))
		*err = fmt.Errorf("%s crashed (%v); try another way", t.call.Name, cause)
	}
}
