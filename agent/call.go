package agent

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/providers"
)

const (
	// likelyReply is how many tokens of output are set aside for a call that comes out of an allowance.
	likelyReply = 8_000
	// longestRefusal is how long a provider may take to fail a call without having worked on it.
	longestRefusal = time.Minute
)

// A caller makes a run's calls to models, and sees to it that each is paid for and recorded.
type caller struct {
	conv       *conversation
	assignment Assignment
	ledger     *ledger
	counter    *window.Counter
	windows    *windows
}

// call is the one way to a model. It records failed attempts. The usage that
// the answer holds is the caller's to commit, along with the reply.
//
// The model and the request are passed by pointer, since copies would enlarge the stack of every run that waits here.
func (c caller) call(
	ctx context.Context, m *model, req *providers.Request, purpose Purpose, attempts int,
) (a *answer, err error) {
	hidden := hideRequest(c.conv.secrets, *req)
	err = providers.Retry(ctx, attempts, func() error {
		funds, err := c.fund(ctx, m, &hidden)
		if err != nil {
			return err
		}
		defer funds.release()
		if a, err = c.attempt(ctx, m, &hidden, purpose, funds); err != nil {
			return c.recordFailure(ctx, m, a.usage, err)
		}
		if funds != nil { // The cost must be on record before the money is free for another run.
			err, a.usage = c.conv.commit(ctx, Step{Usage: a.usage}), nil
		}
		return err
	})
	return a, err
}

// fund refuses a call that the day's limits leave no money for. If the call comes out of
// an allowance, it returns the money that is set aside for it.
func (c caller) fund(ctx context.Context, m *model, req *providers.Request) (*hold, error) {
	info := c.ledger.charging(m.Info)
	if info.Counted(providers.Usage{Input: 1, Output: 1}) == 0 {
		return nil, nil
	}
	var q quote
	if !c.assignment.owner() {
		tokens := c.counter.Estimate(m.Name, *req)
		plain := info.Counted(providers.Usage{Input: tokens})
		q.upFront = max(plain, info.Counted(providers.Usage{Input: tokens, CacheWrite: tokens}))
		q.perToken = (info.Counted(providers.Usage{Input: tokens, Output: likelyReply}) - plain) / likelyReply
	}
	return c.ledger.reserve(ctx, c.assignment, q)
}

// recordFailure stores what a failed attempt cost and what it taught, and returns its error.
func (c caller) recordFailure(ctx context.Context, m *model, usage []Usage, err error) error {
	c.windows.learn(m, err)
	if _, explained := errors.AsType[failure](err); !explained && ctx.Err() == nil {
		c.conv.logger.Warn("a model call failed", "model", m.Name, "kind", providers.KindOf(err))
		c.conv.logger.Debug("the provider's explanation", "error", err) // It may quote the prompt.
		if providers.KindOf(err) == "" {
			err = explain(m.Name, err)
		}
	}
	return errors.Join(err, c.conv.commit(ctx, Step{Usage: usage}))
}

// attempt calls the model once. Even with an error, the answer holds the usage.
// A reply that outgrows its funds is cut off.
func (c caller) attempt(
	ctx context.Context, m *model, req *providers.Request, purpose Purpose, funds *hold,
) (*answer, error) {
	ctx, cutOff := context.WithCancel(ctx)
	defer cutOff()
	var unfunded error
	shown := purpose == ForAgent || purpose == forSubAgent
	if shown {
		c.conv.observe(Event{Type: ModelCall, Text: m.Name})
	}
	began, relay := time.Now(), newRelay(c.conv)
	heard, written := false, 0
	reply, err := m.Stream(ctx, *req, func(e providers.Event) {
		heard, written = true, written+len(e.Text)
		if unfunded == nil {
			unfunded = funds.cover(written / clip.BytesPerToken)
		}
		if unfunded != nil {
			cutOff()
		} else if shown {
			relay.pass(e)
		}
	})
	if err != nil {
		err = cmp.Or(unfunded, err)
	}
	if err == nil && !reply.Truncated {
		_ = relay.text.Flush()
	}
	for _, call := range reply.Calls {
		written += len(call.Name) + len(call.Arguments)
	}
	usage := Usage{Time: began, Run: c.assignment.Run, Chat: c.assignment.Chat, User: c.assignment.User,
		Payer: c.assignment.payer(), Model: m.Name, Purpose: purpose, SubAgent: c.conv.subAgent(),
		Usage: reply.Usage, Failed: err != nil, Took: time.Since(began)}
	if shown && reply.Usage.Input > 0 { // The other calls are short, so their framing would skew the ratio.
		c.counter.Calibrate(m.Info, *req, reply.Usage.Input)
	}
	// A provider bills for a prompt that it has begun on, so stopping each call early must not spare an allowance.
	abandoned := funds != nil && (ctx.Err() != nil || time.Since(began) > longestRefusal)
	if billed := err == nil || heard || abandoned || reply.Usage.Input+reply.Usage.Output > 0; billed {
		c.price(&usage, m, req, written)
	}
	return &answer{Reply: reply, window: m.Window, usage: []Usage{usage}}, err
}

// price sets the cost of a call that wrote so many bytes. It first estimates any tokens
// that are missing, since a provider also bills for a stream that ended before its usage came.
func (c caller) price(u *Usage, m *model, req *providers.Request, written int) {
	if output := written / clip.BytesPerToken; output > u.Output && (u.Failed || u.Input == 0) {
		u.Output, u.Estimated = output, true
	}
	if u.Input == 0 {
		u.Input, u.Estimated = c.counter.Estimate(m.Name, *req), true
	}
	if u.Cost = m.Cost(u.Usage); u.Cost == nil {
		u.Assumed = m.Counted(u.Usage)
	} else if *u.Cost > 0 && m.Local() {
		c.ledger.noteBiller(m.Name)
	}
}

// aside puts one question to the helper model, and records what it cost.
func (c caller) aside(ctx context.Context, m model, purpose Purpose, system, question string) (string, error) {
	req := providers.Request{System: system, Reasoning: providers.Disable, CacheKey: string(purpose),
		Messages: []providers.Message{{Role: providers.User, Text: question}}}
	a, err := c.call(ctx, &m, &req, purpose, fewAttempts)
	if err != nil {
		return "", err
	}
	return a.Text, c.conv.commit(ctx, Step{Usage: a.usage})
}
