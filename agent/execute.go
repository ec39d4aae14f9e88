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
	// A shutdown gives the call a few seconds to finish, and a stop as long to record what it did.
	lingering, cancel := wait.Linger(ctx, shutdownGrace)
	defer cancel()
	recording := t.beginRecording(ctx)
	if ctx.Err() == nil && t.needsWarning(recording) {
		_ = recording.Cancel(lingering) // Nothing has changed, so a failure loses nothing.
		t.unrecordable = recording.Failure
		return r.settle(ctx, t.needsPerson())
	}
	what := t.headline()
	err := context.Cause(ctx)
	if err == nil {
		err = r.commit(ctx, Step{Entries: []journal.Entry{{Kind: journal.Started, Call: t.call.ID, Text: what}},
			Audit: &Action{what, t.verdict}, Notices: t.undoNotices(recording)})
	}
	if err != nil {
		_ = recording.Cancel(lingering)
		return err
	}
	working, stop := context.WithCancel(lingering)
	defer stop()
	defer context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), ErrStopped) {
			stop()
		}
	})()
	t.record.Mutated = true
	err = t.execute(working)
	if t.endRecording(lingering, recording); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return r.settle(ctx, t)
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
	} else if t.result.Saved != "" {
		t.run.spare(ctx, t.result.Saved)
	}
	return nil
}

func (t *task) recoverTo(err *error) {
	if cause := recover(); cause != nil {
		t.run.cfg.Log.Error("a tool panicked", "tool", t.call.Name, "cause", cause, "stack", string(debug.Stack()))
		*err = fmt.Errorf("%s crashed (%v); try another way", t.call.Name, cause)
	}
}
