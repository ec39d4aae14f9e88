package agent

import (
	"cmp"
	"context"

	"github.com/sayso/sayso/agent/journal"
)

// maxCardCalls is how many file changes share a card.
const maxCardCalls = 20

// offer records a card, and waits for it.
func (r *run) offer(ctx context.Context, tasks ...*task) error {
	if tasks[0].card.SignIn == nil {
		r.warnOfUndo(ctx, tasks)
	}
	var entries []journal.Entry
	for _, t := range tasks {
		entries = append(entries, journal.Entry{Kind: journal.Proposed, Call: t.call.ID, Proposal: t.card})
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return cmp.Or(r.record(ctx, entries...), errWaiting)
}

// gather adds the file changes that follow first to its card. Each is proposed
// as if those before it had been made, so that its fingerprint fits when its turn comes.
func (r *run) gather(ctx context.Context, first *task, rest []journal.Open, s Settings) []*task {
	tasks, earlier := []*task{first}, first.proposal.Effects
	if len(earlier) == 0 || first.card.Renewed {
		return tasks
	}
	for _, call := range rest[:min(len(rest), maxCardCalls-1)] {
		t := &task{run: r, call: call, earlier: earlier}
		if call.Proposal != nil || t.prepare(ctx, s).card == nil || len(t.proposal.Effects) == 0 {
			break
		}
		tasks, earlier = append(tasks, t), append(earlier, t.proposal.Effects...)
	}
	return tasks
}
