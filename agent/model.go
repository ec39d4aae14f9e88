package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/providers"
)

// Attempts at one model call.
const (
	attemptsAlone  = 5
	attemptsBefore = 3 // before a fallback, and for side calls
)

// bytesPerToken is near enough where no count is at hand.
const bytesPerToken = 4

// A model is one that has been opened. Its Window may be less than the listed one.
type model struct {
	providers.Model
	providers.Info
	listed listing
}

// A listing is a model's name and window, as its provider states them. A local
// server that is restarted with another window has a new listing, to which no old limit applies.
type listing struct {
	name   string
	window int
}

// openModel may have to ask a local server, which can be down like any provider.
func (r *run) openModel(ctx context.Context, name string, attempts int) (m model, err error) {
	err = providers.Retry(ctx, attempts, func() (err error) {
		m.Model, m.Info, err = r.cfg.Models.Open(ctx, name)
		return err
	})
	m.listed = listing{m.Name, m.Window}
	return r.agent.limited(m), err
}

// limited gives m the window that its provider has held it to.
func (a *Agent) limited(m model) model {
	if limit, ok := a.limits.Load(m.listed); ok {
		m.Window = min(m.Window, limit.(int))
	}
	return m
}

// chain lists the chat's model, then the others that can take over.
func (r *run) chain(s Settings) []string {
	return append([]string{s.Model}, slices.DeleteFunc(slices.Clone(r.cfg.Fallbacks), func(name string) bool { return name == s.Model })...)
}

// settings are the host's, with the run's profile laid over them.
func (r *run) settings(ctx context.Context) (Settings, error) {
	if r.broken != nil {
		return Settings{}, failf("I cannot go on: %v. Mend its file, or pick another /agent.", r.broken)
	}
	if r.parent != nil {
		s, err := r.parent.settings(ctx)
		s.Model = cmp.Or(r.spawn.Model, s.Model)
		return r.profile.over(s, true), err
	}
	s, err := r.host.Settings(ctx)
	if err != nil {
		return s, cmp.Or(context.Cause(ctx), failf("%v", err))
	}
	return r.profile.over(s, s.Strict || !r.job.owner()), nil
}

// consult gets the next reply, from a fallback if the chat's model is out.
func (r *run) consult(ctx context.Context, iteration int) (*answer, error) {
	s, err := r.settings(ctx)
	if err != nil {
		return nil, err
	}
	chain := r.chain(s)
	for r.fallback = min(r.fallback, len(chain)-1); ; r.fallback++ {
		name, final := chain[r.fallback], r.fallback == len(chain)-1
		attempts := attemptsBefore
		if final {
			attempts = attemptsAlone
		}
		a, err := r.ask(ctx, name, &s, iteration, attempts)
		cause, ok := errors.AsType[*providers.Error](err)
		switch {
		case ctx.Err() != nil && err != nil:
			return nil, context.Cause(ctx)
		case !ok:
			return a, err
		case final || handover(cause) == "":
			return nil, explain(name, err)
		}
		if err := r.announceFallback(ctx, name, chain[r.fallback+1], cause); err != nil {
			return nil, err
		}
	}
}

func (r *run) announceFallback(ctx context.Context, from, to string, cause *providers.Error) error {
	return r.commit(ctx, Step{Notices: []string{fmt.Sprintf("%s %s, so %s takes over for this run.", from, handover(cause), to)}})
}

// handover says why a fallback takes over, or is "" for an error that another model would not mend.
func handover(e *providers.Error) string {
	switch e.Kind {
	case providers.Overload, providers.RateLimit, providers.Quota, providers.NotFound:
		return fmt.Sprintf("is unavailable (%s)", e.Kind)
	case providers.Refusal:
		return fmt.Sprintf("declined to answer (%s)", e.Message)
	}
	return ""
}

// ask fits the conversation to one model and calls it. After an overflow it tries
// again within the limit that the error names, if that is new, and once more with less history.
func (r *run) ask(ctx context.Context, name string, s *Settings, iteration, attempts int) (*answer, error) {
	m, err := r.openModel(ctx, name, attempts)
	if err != nil {
		if providers.KindOf(err) == "" {
			err = explain(name, err)
		}
		return nil, err
	}
	for limited, overflowed := false, false; ; m = r.agent.limited(m) {
		req := r.newRequest(m, s, iteration, attempts)
		if err := r.fit(ctx, req, overflowed); err != nil {
			return nil, err
		}
		a, err := r.send(ctx, req)
		switch {
		case err == nil:
			return a, nil
		case providers.KindOf(err) != providers.Overflow:
			return r.askWithout(ctx, req, err)
		case overflowed:
			return nil, err
		case !limited && r.agent.limited(m).Window < m.Window:
			limited = true
		default:
			overflowed = true
		}
	}
}

// aside puts one question to the helper model, and records what it cost.
func (r *run) aside(ctx context.Context, m model, purpose Purpose, system, prompt string) (string, error) {
	req := providers.Request{System: system, Messages: []providers.Message{{Role: providers.User, Text: prompt}},
		Reasoning: providers.Disable, CacheKey: string(purpose)}
	a, err := r.call(ctx, &m, &req, purpose, attemptsBefore)
	if err != nil {
		return "", err
	}
	return a.Text, r.commit(ctx, Step{Usage: a.usage})
}

func (r *run) helper(ctx context.Context) (model, error) {
	s, err := r.settings(ctx)
	if err != nil {
		return model{}, err
	}
	chain := r.chain(s)
	return r.openModel(ctx, cmp.Or(r.cfg.Helper, chain[min(r.fallback, len(chain)-1)]), attemptsBefore)
}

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
	began, heard, written, relay := time.Now(), false, 0, newRelay(r)
	reply, err := m.Stream(ctx, *req, func(e providers.Event) {
		heard, written = true, written+len(e.Text)
		if shown {
			relay.pass(e)
		}
	})
	if err == nil && !reply.Truncated {
		_ = relay.text.Flush()
	}
	a := &answer{Reply: reply, window: m.Window, usage: []Usage{{Time: began, Run: r.job.Run, Chat: r.job.Chat, User: r.job.User,
		Model: m.Name, Purpose: purpose, SubAgent: r.subAgent(), Usage: reply.Usage, Failed: err != nil, Took: time.Since(began)}}}
	u := &a.usage[0]
	if u.Input+u.Output == 0 && !heard && err != nil {
		return a, err
	}
	// The provider bills for a stream that ended before its usage came, or with only the prompt's.
	for _, call := range reply.Calls {
		written += len(call.Name) + len(call.Arguments)
	}
	if output := written / bytesPerToken; output > u.Output && (err != nil || u.Input == 0) {
		u.Output, u.Estimated = output, true
	}
	if u.Input == 0 {
		u.Input, u.Estimated = r.agent.counter.Estimate(m.Name, *req), true
	} else if shown { // a side call is short, so its framing would skew the ratio
		r.agent.counter.Calibrate(m.Info, *req, u.Input)
	}
	u.Cost = m.Cost(u.Usage)
	return a, err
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
