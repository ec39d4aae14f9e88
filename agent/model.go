package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sayso/sayso/providers"
)

// Attempts at one model call.
const (
	mostAttempts = 5 // when no other model can take over
	fewAttempts  = 3 // before a fallback, and for summaries and the classifier
)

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

// consult gets the next reply, from a fallback if the chat's model is out.
func (r *run) consult(ctx context.Context, iteration int) (*answer, error) {
	s, err := r.settings(ctx)
	if err != nil {
		return nil, err
	}
	chain := r.chain(s)
	for r.fallback = min(r.fallback, len(chain)-1); ; r.fallback++ {
		name, final := chain[r.fallback], r.fallback == len(chain)-1
		attempts := fewAttempts
		if final {
			attempts = mostAttempts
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

// ask fits the conversation to one model and calls it. It answers an overflow in two
// ways, once each: by keeping to a lower limit that the error names, and by giving up history.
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
	a, err := r.call(ctx, &m, &req, purpose, fewAttempts)
	if err != nil {
		return "", err
	}
	return a.Text, r.commit(ctx, Step{Usage: a.usage})
}

// helper opens the model for summaries and the classifier.
func (r *run) helper(ctx context.Context) (model, error) {
	s, err := r.settings(ctx)
	if err != nil {
		return model{}, err
	}
	chain := r.chain(s)
	return r.openModel(ctx, cmp.Or(r.cfg.Helper, chain[min(r.fallback, len(chain)-1)]), fewAttempts)
}
