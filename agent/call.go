package agent

import (
	"context"
	"errors"
	"time"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/providers"
)

// call is the one way to a model. It records failed attempts; the usage of the
// one that succeeds is the caller's to commit, along with the reply.
//
// The model and the request are passed by pointer, since copies would enlarge the stack of every run that waits here.
func (r *run) call(ctx context.Context, m *model, req *providers.Request, purpose Purpose, attempts int) (a *answer, err error) {
	hidden := hideRequest(r.cfg.Secrets, *req)
	err = providers.Retry(ctx, attempts, func() error {
		if err := r.checkCap(m.Info); err != nil {
			return err
		}
		if a, err = r.attempt(ctx, m, &hidden, purpose); err != nil {
			return r.recordFailure(ctx, m, a.usage, err)
		}
		return nil
	})
	return a, err
}

// recordFailure stores what a failed attempt cost and what it taught, and returns its error.
func (r *run) recordFailure(ctx context.Context, m *model, usage []Usage, err error) error {
	if e, ok := errors.AsType[*providers.Error](err); ok && e.Kind == providers.Overflow && e.Limit > 0 && e.Limit < m.Window {
		r.agent.limits.Store(m.listed, e.Limit)
	}
	if ctx.Err() == nil {
		r.cfg.Log.Warn("a model call failed", "model", m.Name, "kind", providers.KindOf(err))
		r.cfg.Log.Debug("the provider's explanation", "error", err) // it may quote the prompt
		if providers.KindOf(err) == "" {
			err = explain(m.Name, err)
		}
	}
	return errors.Join(err, r.commit(ctx, Step{Usage: usage}))
}

// attempt calls the model once. Even with an error, the answer holds the usage.
func (r *run) attempt(ctx context.Context, m *model, req *providers.Request, purpose Purpose) (*answer, error) {
	shown := purpose == ForAgent || purpose == forSubAgent
	if shown {
		r.observe(Event{Type: ModelCall, Text: m.Name})
	}
	began, relay := time.Now(), newRelay(r)
	heard, written := false, 0
	reply, err := m.Stream(ctx, *req, func(e providers.Event) {
		heard, written = true, written+len(e.Text)
		if shown {
			relay.pass(e)
		}
	})
	if err == nil && !reply.Truncated {
		_ = relay.text.Flush()
	}
	for _, call := range reply.Calls {
		written += len(call.Name) + len(call.Arguments)
	}
	a := &answer{Reply: reply, window: m.Window, usage: []Usage{{Time: began, Run: r.job.Run, Chat: r.job.Chat, User: r.job.User,
		Model: m.Name, Purpose: purpose, SubAgent: r.subAgent(), Usage: reply.Usage, Failed: err != nil, Took: time.Since(began)}}}
	if shown && reply.Usage.Input > 0 { // The other calls are short, so their framing would skew the ratio.
		r.agent.counter.Calibrate(m.Info, *req, reply.Usage.Input)
	}
	if billed := err == nil || heard || reply.Usage.Input+reply.Usage.Output > 0; billed {
		r.price(&a.usage[0], m, req, written)
	}
	return a, err
}

// price sets the cost of a call that wrote so many bytes. It first estimates any tokens
// that are missing, since a provider also bills for a stream that ended before its usage came.
func (r *run) price(u *Usage, m *model, req *providers.Request, written int) {
	if output := written / clip.BytesPerToken; output > u.Output && (u.Failed || u.Input == 0) {
		u.Output, u.Estimated = output, true
	}
	if u.Input == 0 {
		u.Input, u.Estimated = r.agent.counter.Estimate(m.Name, *req), true
	}
	u.Cost = m.Cost(u.Usage)
}

// checkCap refuses a priced call once the day, by the host's clock, has cost its cap.
func (r *run) checkCap(m providers.Info) error {
	if r.cfg.DailyCap == nil || m.Price == nil || m.Price.Input+m.Price.Output == 0 {
		return nil
	}
	spent, err := r.cfg.Store.Spent(wait.LastMidnight())
	if err != nil || spent < *r.cfg.DailyCap {
		return err
	}
	return failf("Today's cost cap of %s is reached (%s spent). It resets at midnight, server time. "+
		"Until then, pick a local /model or raise SAYSO_DAILY_COST_CAP_USD.", clip.Dollars(*r.cfg.DailyCap), clip.Dollars(spent))
}
