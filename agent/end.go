package agent

import (
	"context"

	"github.com/sayso/sayso/agent/journal"
)

const interrupted = "The call was interrupted, and its outcome is unknown. It may have taken effect: check before you repeat it."

// endOnRequest is the whole of a run whose Assignment has an Ending.
func (r *run) endOnRequest(ctx context.Context) error {
	var unread []Input
	if r.parent == nil {
		unread = r.host.Receive(ctx)
	}
	if len(unread) == 0 && !r.log.UnderWay() {
		return nil
	}
	step, err := r.ending(ctx, r.job.Ending, unread)
	if err != nil {
		return err
	}
	return r.commit(ctx, step)
}

// ending is the step that ends a run early: a result for each open call, the unread messages, and the outcome.
func (r *run) ending(ctx context.Context, end Ending, unread []Input) (Step, error) {
	var step Step
	for _, call := range r.log.OpenCalls() {
		begun, err := r.begun(call)
		if err != nil {
			return Step{}, err
		}
		text := "Not run: the run ended first."
		switch {
		case begun:
			text = interrupted
		case end.Outcome == journal.Expired && call.Proposal != nil:
			text = "Not run: nobody answered in time, so it counts as denied."
		}
		step.Entries = append(step.Entries, journal.Entry{Kind: journal.Finished, Call: call.ID, Text: text,
			Result: &journal.Result{Tool: call.Name, Size: len(text), Failed: true}})
	}
	r.addInputs(ctx, &step, unread)
	step.Entries = append(step.Entries, journal.Entry{Kind: journal.Ended, Outcome: end.Outcome, Text: end.Why})
	return step, nil
}

// begun reports whether an open call may have had an effect.
func (r *run) begun(call journal.Open) (bool, error) {
	if call.Name != spawnName {
		return call.Started != "", nil
	}
	log, err := r.cfg.Store.Log(childName(r.job.Conversation, call))
	return log.Last > 0, err
}
