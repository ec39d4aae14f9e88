package agent

import (
	"context"
	"errors"
	"slices"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/providers"
)

// Shares of a model's window, in percent.
const (
	compactAt = 80 // Above this, room is made.
	roomy     = 65 // If stubs alone get a request down to this, no summary is needed.
	trimAt    = 95 // Above this, the oldest messages are dropped, down to trimTo.
	trimTo    = 70
)

// A fitter decides when a request needs room in its model's window, and how to make it.
type fitter struct {
	conv       *conversation
	composer   composer
	summariser summariser
	caller     caller
	counter    *window.Counter
}

// fit renders req, after making room for it if that is needed: by stubs, which
// lose nothing, then by a summary, and last by trimming. Overflowed says that the
// provider has refused it as too long, so room is made even if it seems to fit.
func (f fitter) fit(ctx context.Context, req *request, overflowed bool) error {
	m := req.model.Info
	tokens, err := f.measure(ctx, req)
	asked := overflowed || compactionAsked(f.conv.log)
	if err != nil || tokens <= share(m, compactAt) && !asked {
		return err
	}
	// These checks come first, so that no history is given up for a call that cannot be made anyway.
	if f.counter.Estimate(m.Name, providers.Request{System: req.System, Tools: req.Tools}) > share(m, trimAt) {
		return failf("%s has a window of %d tokens, too few for my instructions and tools. Pick a larger /model.",
			m.Name, m.Window)
	}
	funds, err := f.caller.fund(ctx, &req.model, &req.Request)
	if err != nil {
		return err
	}
	funds.release()

	req.view.Early = true
	if tokens, err = f.measure(ctx, req); err != nil || tokens <= share(m, roomy) && !asked {
		return err
	}
	switch err := f.summariser.compact(ctx, m, req.history, asked); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil:
		overflowed = false
	case !errors.Is(err, errNothingToCompact):
		f.conv.logger.Warn("a summary failed, and will be tried again", "kind", providers.KindOf(err))
	}
	if tokens, err = f.measure(ctx, req); err != nil || tokens <= share(m, compactAt) && !overflowed {
		return err
	}
	req.view.Keep = 0
	return f.trimToFit(ctx, req, overflowed)
}

// share is a percentage of the model's window, in tokens.
func share(m providers.Info, percent int) int { return m.Window * percent / 100 }

// measure renders req and counts its tokens.
func (f fitter) measure(ctx context.Context, req *request) (tokens int, err error) {
	if err := f.composer.render(ctx, req); err != nil {
		return 0, err
	}
	return f.counter.Tokens(req.model.Name, req.Request, share(req.model.Info, compactAt)), nil
}

// trimToFit drops the oldest messages. It may have to do so twice, since the
// skills, findings and request among them move into the summary, which then grows.
func (f fitter) trimToFit(ctx context.Context, req *request, overflowed bool) error {
	for m := req.model.Info; ; overflowed = false {
		tokens, err := f.measure(ctx, req)
		if err != nil || tokens <= share(m, trimAt) && !overflowed {
			return err
		}
		size, estimate := f.counter.Sizer(m.Name), f.counter.Estimate(m.Name, req.Request)
		// The instructions, the tools and the summary stay, whatever is dropped.
		fixed := estimate - size(req.Messages[len(req.history.Summary):])
		room := func(percent int) int {
			// After an overflow, the real window is known to be smaller than the request.
			target := min(m.Window, tokens) * percent / 100
			// Messages are sized by estimate, so the target is converted from the better count.
			return target*estimate/tokens - fixed
		}
		first := req.history.Trim(size, room(trimTo), room(trimAt))
		if first == 0 {
			return nil
		}
		if err := f.summariser.trim(ctx, m, req.history, first); err != nil {
			return err
		}
	}
}

// compactionAsked reports whether the model called summarize_context in its newest reply, with no summary since.
func compactionAsked(log journal.Log) bool {
	for _, e := range slices.Backward(log.Entries) {
		if e.Kind == journal.Assistant || log.Summary != nil && log.Summary.Seq > e.Seq {
			break
		}
		if e.Result != nil && e.Result.Compact {
			return true
		}
	}
	return false
}
