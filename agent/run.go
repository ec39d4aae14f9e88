package agent

import (
	"context"
	"errors"
	"slices"

	"github.com/sayso/sayso/agent/internal/advice"
	"github.com/sayso/sayso/agent/internal/owntools"
	"github.com/sayso/sayso/agent/journal"
)

// errWaiting unwinds a run once what it waits for is on record.
var errWaiting = errors.New("waiting for a person or a sub-agent")

// A run is one stretch of work on a conversation. It only chooses which of its parts goes next.
// All that it must not forget is in the journal.
type run struct {
	conv  *conversation
	terms terms
	// compact says that the run is to summarise the conversation, and nothing else.
	compact bool

	intake     intake
	composer   composer
	consultant consultant
	replies    replies
	summariser summariser
	executor   executor
	delegator  delegator
}

// resume works until the run ends or waits.
func (r *run) resume(ctx context.Context) error {
	if r.conv.child && r.ended() {
		return nil
	}
	for ctx.Err() == nil {
		err := r.next(ctx)
		if why, failed := errors.AsType[failure](err); failed {
			return r.end(ctx, Ending{journal.Failed, string(why)}, mail{})
		}
		if errors.Is(err, errWaiting) {
			return nil
		}
		if err != nil || r.ended() {
			return err
		}
	}
	return context.Cause(ctx)
}

func (r *run) ended() bool { return r.conv.log.Newest().Kind == journal.Ended }

// next does the one thing that the journal calls for.
func (r *run) next(ctx context.Context) error {
	switch open := r.conv.log.OpenCalls(); {
	case len(open) > 0:
		return r.advance(ctx, open)
	case r.compact:
		return r.summarise(ctx)
	}
	return r.iterate(ctx)
}

// advance takes the open calls one step further, unless one of them waits for a person.
func (r *run) advance(ctx context.Context, open []journal.Open) error {
	if slices.ContainsFunc(open, journal.Open.Waits) {
		return errWaiting
	}
	s, err := r.terms.settings(ctx)
	if err != nil {
		return err
	}
	if open[0].Name == owntools.Spawn {
		return r.delegator.delegate(ctx, open, s)
	}
	return r.executor.work(ctx, open, s)
}

func (r *run) summarise(ctx context.Context) error {
	s, err := r.terms.settings(ctx)
	if err != nil {
		return err
	}
	return r.summariser.compactOnRequest(ctx, s.Model)
}

// iterate asks the model once, and records its reply.
func (r *run) iterate(ctx context.Context) error {
	if given := advice.OnRepetition(r.conv.log); given.Kind != advice.None {
		if err := r.conv.record(ctx, given.Entry()); err != nil {
			return err
		}
	}
	if err := r.intake.record(ctx); err != nil {
		return err
	}
	s, err := r.terms.settings(ctx)
	if err != nil {
		return err
	}
	iteration := r.conv.memo().Iteration + 1
	a, err := r.consultant.consult(ctx, &s, iteration)
	if err != nil {
		return err
	}
	return r.replies.record(ctx, a, iteration)
}

// endOnRequest is the whole of a run whose Assignment has an Ending.
func (r *run) endOnRequest(ctx context.Context, end Ending) error {
	var unread mail
	if !r.conv.child {
		unread = r.intake.receive(ctx)
	}
	if len(unread.inputs) == 0 && !r.conv.log.UnderWay() {
		return nil
	}
	return r.end(ctx, end, unread)
}

func (r *run) end(ctx context.Context, end Ending, unread mail) error {
	step, err := endingStep(r.conv, end, unread)
	if err != nil {
		return err
	}
	return r.conv.commit(ctx, step)
}
