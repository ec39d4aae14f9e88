package agent

import (
	"context"
	"errors"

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

// fit renders req, after making room for it if that is needed: by stubs, which
// lose nothing, then by a summary, and last by trimming. Overflowed says that the
// provider has refused it as too long, so room is made even if it seems to fit.
func (r *run) fit(ctx context.Context, req *request, overflowed bool) error {
	m := req.model.Info
	tokens, err := r.measure(ctx, req)
	asked := overflowed || r.compactionAsked()
	if err != nil || tokens <= share(m, compactAt) && !asked {
		return err
	}
	// These checks come first, so that no history is given up for a call that cannot be made anyway.
	if r.agent.counter.Estimate(m.Name, providers.Request{System: req.System, Tools: req.Tools}) > share(m, trimAt) {
		return failf("%s has a window of %d tokens, too few for my instructions and tools. Pick a larger /model.", m.Name, m.Window)
	}
	funds, err := r.fund(ctx, &req.model, &req.Request)
	if err != nil {
		return err
	}
	funds.release()

	req.view.Early = true
	if tokens, err = r.measure(ctx, req); err != nil || tokens <= share(m, roomy) && !asked {
		return err
	}
	switch err := r.compact(ctx, m, req.history, asked); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil:
		overflowed = false
	case !errors.Is(err, errNothingToCompact):
		r.cfg.Log.Warn("a summary failed, and will be tried again", "kind", providers.KindOf(err))
	}
	if tokens, err = r.measure(ctx, req); err != nil || tokens <= share(m, compactAt) && !overflowed {
		return err
	}
	req.view.Keep = 0
	return r.trimToFit(ctx, req, overflowed)
}

// share is a percentage of the model's window, in tokens.
func share(m providers.Info, percent int) int { return m.Window * percent / 100 }

// measure renders req and counts its tokens.
func (r *run) measure(ctx context.Context, req *request) (tokens int, err error) {
	if err := r.render(ctx, req); err != nil {
		return 0, err
	}
	return r.agent.counter.Tokens(req.model.Name, req.Request, share(req.model.Info, compactAt)), nil
}

// trimToFit drops the oldest messages. It may have to do so twice, since the
// skills, findings and request among them move into the summary, which then grows.
func (r *run) trimToFit(ctx context.Context, req *request, overflowed bool) error {
	for m := req.model.Info; ; overflowed = false {
		tokens, err := r.measure(ctx, req)
		if err != nil || tokens <= share(m, trimAt) && !overflowed {
			return err
		}
		size, estimate := r.sizer(m), r.agent.counter.Estimate(m.Name, req.Request)
		fixed := estimate - size(req.Messages[len(req.history.Summary):]) // the instructions, the tools and the summary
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
		if err := r.trim(ctx, m, req.history, first); err != nil {
			return err
		}
	}
}

func (r *run) sizer(m providers.Info) window.Sizer {
	return func(messages []providers.Message) int {
		return r.agent.counter.Estimate(m.Name, providers.Request{Messages: messages})
	}
}

// trim drops the blocks before first from view.
func (r *run) trim(ctx context.Context, m providers.Info, history window.History, first int) error {
	entry := r.view(m).Cover(r.log, history, first, r.summary())
	entry.Memo.Trimmed = true
	return r.cover(ctx, entry, "A summary could not make room, so I trimmed the oldest messages from my view. /export still has them.")
}
