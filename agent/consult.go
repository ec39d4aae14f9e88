package agent

import (
	"context"
	"errors"
	"fmt"

	"github.com/sayso/sayso/providers"
)

// A consultant gets a run its next reply, whatever stands in the way: a model
// that is out, a window that overflows, or something that the provider refuses.
type consultant struct {
	conv     *conversation
	models   *lineup
	composer composer
	fitter   fitter
	caller   caller
}

// consult gets the next reply, from a fallback if the chat's model is out.
func (c consultant) consult(ctx context.Context, s *Settings, iteration int) (*answer, error) {
	chain := c.models.chain(s.Model)
	for i := min(c.models.failed, len(chain)-1); ; i++ {
		c.models.failed = i
		name, final := chain[i], i == len(chain)-1
		attempts := fewAttempts
		if final {
			attempts = mostAttempts
		}
		a, err := c.ask(ctx, name, s, iteration, attempts)
		cause, ok := errors.AsType[*providers.Error](err)
		switch {
		case ctx.Err() != nil && err != nil:
			return nil, context.Cause(ctx)
		case !ok:
			return a, err
		}
		why, mendable := handover(cause)
		if final || !mendable {
			return nil, explain(name, err)
		}
		notice := fmt.Sprintf("%s %s, so %s takes over for this run.", name, why, chain[i+1])
		if err := c.conv.commit(ctx, Step{Notices: []string{notice}}); err != nil {
			return nil, err
		}
	}
}

// handover reports whether another model could mend an error, and words the reason for trying one.
func handover(e *providers.Error) (why string, mendable bool) {
	switch e.Kind {
	case providers.Overload, providers.RateLimit, providers.Quota, providers.NotFound:
		return fmt.Sprintf("is unavailable (%s)", e.Kind), true
	case providers.Refusal:
		return fmt.Sprintf("declined to answer (%s)", e.Message), true
	}
	return "", false
}

// ask fits the conversation to one model and calls it. It answers an overflow in two
// ways, once each: by keeping to a lower limit that the error names, and by giving up history.
func (c consultant) ask(ctx context.Context, name string, s *Settings, iteration, attempts int) (*answer, error) {
	m, err := c.models.open(ctx, name, attempts)
	if err != nil {
		if providers.KindOf(err) == "" {
			err = explain(name, err)
		}
		return nil, err
	}
	for limited, overflowed := false, false; ; m = c.models.windows.limited(m) {
		req := c.composer.newRequest(m, s, iteration, attempts)
		if err := c.fitter.fit(ctx, req, overflowed); err != nil {
			return nil, err
		}
		a, err := c.send(ctx, req)
		switch {
		case err == nil:
			return a, nil
		case providers.KindOf(err) != providers.Overflow:
			return c.askWithout(ctx, req, err)
		case overflowed:
			return nil, err
		case !limited && c.models.windows.limited(m).Window < m.Window:
			limited = true
		default:
			overflowed = true
		}
	}
}

// send makes the call as it was last rendered.
func (c consultant) send(ctx context.Context, req *request) (*answer, error) {
	purpose := ForAgent
	if c.conv.child {
		purpose = forSubAgent
	}
	a, err := c.caller.call(ctx, &req.model, &req.Request, purpose, req.attempts)
	if err != nil {
		return nil, err
	}
	a.record.Model, a.record.Guide, a.record.Omitted = req.model.Name, req.guide, req.history.Omitted
	a.record.Fallback = c.models.failed
	a.record.Omitted.Refused = req.view.Refused // What was refused before is on record with earlier replies.
	return a, nil
}
