package agent

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/tools"
)

// maxCardCalls is how many file changes share a card.
const maxCardCalls = 20

var errNoCheckpoints = errors.New("no checkpoints are kept here")

// Checkpoints records a workspace around a call, so that what the call did can be undone.
type Checkpoints interface {
	// Check says what a checkpoint would leave out, or why none can be made.
	Check(ctx context.Context, workspace string) (uncovered string, err error)
	// Begin returns a short text that is stored, and given to End even after a restart.
	Begin(ctx context.Context, workspace string) (mark []byte, err error)
	// End returns what undoes the changes since Begin, or nil if there are none.
	End(ctx context.Context, workspace string, mark []byte) (undo []byte, err error)
}

// offer records a card, and waits for it.
func (r *run) offer(ctx context.Context, tasks ...*task) error {
	var uncovered string
	var unrecordable error
	if first := tasks[0]; first.card.SignIn == nil && (first.card.Request.Contained || first.proposal.Checkpoint) {
		uncovered, unrecordable = r.coverage(ctx, first)
	}
	var entries []journal.Entry
	for _, t := range tasks {
		t.card.Uncovered = uncovered
		t.card.Request.Contained = t.card.Request.Contained && unrecordable == nil
		if unrecordable != nil && t.proposal.Checkpoint {
			t.card.Uncovered = "/undo cannot take this back: " + unrecordable.Error() + "."
		}
		entries = append(entries, journal.Entry{Kind: journal.Proposed, Call: t.call.ID, Proposal: t.card})
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return cmp.Or(r.record(ctx, entries...), errWaiting)
}

// coverage says what a checkpoint would leave out, or why none can be made.
func (r *run) coverage(ctx context.Context, t *task) (uncovered string, err error) {
	switch {
	case t.unrecordable != nil:
		return "", t.unrecordable
	case r.cfg.Checkpoints == nil:
		return "", errNoCheckpoints
	}
	return r.cfg.Checkpoints.Check(ctx, r.job.Workspace)
}

// gather adds the file changes that follow first to its card. Each is proposed
// as if those before it had been made, so that its fingerprint fits when its turn comes.
func (r *run) gather(ctx context.Context, first *task, rest []journal.Open, s Settings) []*task {
	tasks, earlier := []*task{first}, first.proposal.Effects
	if !r.job.Delegates || len(earlier) == 0 || first.card.Renewed {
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

// beginCheckpoint records the workspace before the call. The mark is "" if the call needs no checkpoint.
func (t *task) beginCheckpoint(ctx context.Context) (mark string, err error) {
	checkpoints := t.run.cfg.Checkpoints
	switch {
	case !t.checkpointed:
		return "", nil
	case checkpoints == nil:
		return "", errNoCheckpoints
	}
	begun, err := checkpoints.Begin(ctx, t.run.job.Workspace)
	return string(begun), err
}

// endCheckpoint gives result what undoes its call. A stop does not cut it short, as undoing matters most then.
func (r *run) endCheckpoint(ctx context.Context, mark string, result *tools.Result) {
	if mark == "" || r.cfg.Checkpoints == nil {
		return
	}
	undo, err := r.cfg.Checkpoints.End(context.WithoutCancel(ctx), r.job.Workspace, []byte(mark))
	if err != nil {
		warning := "⚠️ /undo cannot take back the last command: " + err.Error() + "."
		result.Notice = strings.TrimPrefix(result.Notice+"\n"+warning, "\n")
	} else if undo != nil {
		result.Undo = undo
	}
}
