package agent

import (
	"context"
	"time"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/providers"
)

// A request is one step's call to one model, while it is being fitted to that model.
type request struct {
	providers.Request
	model    model
	attempts int
	guide    journal.Guide
	// view says what to leave out, and history is what it last gave.
	view    window.View
	history window.History
}

func (r *run) newRequest(m model, s *Settings, iteration, attempts int) *request {
	req := &request{model: m, attempts: attempts, view: r.view(m.Info), Request: providers.Request{Reasoning: s.Reasoning,
		CacheKey: r.job.Conversation, Notice: budgetNotice(iteration, r.limit), MustAnswer: iteration >= r.limit}}
	var guide string
	req.guide, guide = r.guide(s.Folder)
	req.System = r.system(*s, window.Part(guide, m.Window/8*clip.BytesPerToken, ""))
	if iteration == 1 && r.cacheIsCold(m.Info) {
		req.view.Early, req.view.Relock = true, true
	}
	return req
}

// cacheIsCold reports whether the provider has surely forgotten the conversation, so that changing it costs nothing.
func (r *run) cacheIsCold(m providers.Info) bool {
	last := r.log.LastReply()
	return last.Reply != nil && m.CacheLife > 0 && time.Since(last.Time) > m.CacheLife
}

func (r *run) view(m providers.Info) window.View {
	return window.View{Window: m.Window, Keep: r.cfg.KeepResults, Retrievable: r.tools.Has(retrieveName), Blob: r.blob}
}

// render fills in the request's messages and tools from the log.
func (r *run) render(ctx context.Context, req *request) (err error) {
	if req.history, err = req.view.History(r.log); err != nil {
		return failf("This conversation's record is damaged: %v. Start a /new one.", err)
	}
	req.Messages, req.Tools = req.history.Messages(), r.offered(ctx, req.history.Unlocked)
	return nil
}

// send makes the call as it was last rendered.
func (r *run) send(ctx context.Context, req *request) (*answer, error) {
	purpose := ForAgent
	if r.parent != nil {
		purpose = forSubAgent
	}
	a, err := r.call(ctx, &req.model, &req.Request, purpose, req.attempts)
	if err != nil {
		return nil, err
	}
	a.record.Model, a.record.Guide, a.record.Omitted = req.model.Name, req.guide, req.history.Omitted
	a.record.Omitted.Refused = req.view.Refused // What was refused before is on record with earlier replies.
	return a, nil
}
