package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/sayso/sayso/agent/internal/owntools"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/internal/wait"
)

const (
	maxParallel = 10
	// shutdownGrace is how long a call that changes something may go on, so that its outcome is known.
	shutdownGrace = 5 * time.Second
)

// An executor carries out the calls that the gate lets through.
type executor struct {
	conv    *conversation
	gate    gate
	undoer  *undoer
	results results
}

// work advances the open calls: the harmless ones at the front all at once, or else the first.
func (x executor) work(ctx context.Context, open []journal.Open, s Settings) error {
	first := x.gate.examine(ctx, open[0], s)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case first.card != nil:
		return x.gate.offer(ctx, x.gate.gather(ctx, first, open[1:], s)...)
	case !first.harmless():
		return x.mutate(ctx, first)
	}
	return x.readTogether(ctx, first, open[1:], s)
}

// readTogether executes first, and the harmless calls that directly follow it, side by side.
func (x executor) readTogether(ctx context.Context, first *toolCall, rest []journal.Open, s Settings) error {
	batch := []*toolCall{first}
	for _, call := range rest[:min(len(rest), maxParallel-1)] {
		if call.Name == owntools.Spawn {
			break
		}
		next := x.gate.examine(ctx, call, s, batch...)
		// A link that comes twice is read once, and then has its saved result.
		repeats := func(c *toolCall) bool { return c.record.Followed != nil && c.Arguments == next.Arguments }
		if !next.harmless() || slices.ContainsFunc(batch, repeats) {
			break
		}
		batch = append(batch, next)
	}
	errs := make([]error, len(batch))
	var running sync.WaitGroup
	for i, c := range batch {
		if !c.done {
			running.Go(func() { errs[i] = x.execute(ctx, c) })
		}
	}
	running.Wait()
	if err := cmp.Or(context.Cause(ctx), errors.Join(errs...)); err != nil {
		return err
	}
	return x.settle(ctx, batch...)
}

// settle records the results of calls that were executed, and waits if one of them has met a sign-in.
func (x executor) settle(ctx context.Context, calls ...*toolCall) error {
	waits := func(c *toolCall) bool { return c.card != nil }
	if finished := slices.DeleteFunc(slices.Clone(calls), waits); len(finished) > 0 {
		if err := x.results.record(ctx, finished...); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(calls, waits); i >= 0 {
		return x.gate.offer(ctx, calls[i])
	}
	return nil
}

// mutate runs a call at most once: it is on record as started before it acts.
func (x executor) mutate(ctx context.Context, c *toolCall) error {
	// A shutdown gives the call a few seconds to finish, and a stop as long to record what it did.
	lingering, cancel := wait.Linger(ctx, shutdownGrace)
	defer cancel()
	recording := x.undoer.begin(ctx, c)
	if ctx.Err() == nil && needsWarning(c, recording) {
		_ = recording.Cancel(lingering) // Nothing has changed, so a failure loses nothing.
		c.unrecordable = recording.Failure
		x.gate.refer(c)
		return x.settle(ctx, c)
	}
	err := context.Cause(ctx)
	if err == nil {
		started := journal.Entry{Kind: journal.Started, Call: c.ID, Text: c.headline}
		err = x.conv.commit(ctx, Step{Entries: []journal.Entry{started},
			Audit: []Action{{c.headline, c.verdict}}, Notices: x.undoer.warnInChat(c, recording)})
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
	c.record.Mutated = true
	err = x.execute(working, c)
	if x.undoer.end(lingering, c, recording); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return x.settle(ctx, c)
}

// execute gives the call its result, or a sign-in to wait for. An error means that it has neither.
func (x executor) execute(ctx context.Context, c *toolCall) error {
	event := Event{Type: ToolStart, Tool: c.Name, Call: c.ID, Text: c.headline}
	x.conv.observe(event)
	err := func() (err error) {
		defer recoverTool(x.conv.logger, c.Name, &err)
		c.result, err = c.proposal.Execute(ctx, c.ruling.Reach)
		return err
	}()
	event.Type = ToolEnd
	x.conv.observe(event)
	if err != nil && ctx.Err() != nil {
		return err
	}
	if err != nil {
		x.gate.handleError(c, err)
	} else if c.result.Saved != "" {
		x.undoer.spare(ctx, c.result.Saved)
	}
	return nil
}
