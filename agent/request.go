package agent

import (
	"context"
	"slices"
	"time"

	"github.com/sayso/sayso/agent/internal/advice"
	"github.com/sayso/sayso/agent/internal/owntools"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

// maxUnlocked keeps a request under the 128 tools that providers take.
const maxUnlocked = 64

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

// A composer makes the requests of a run from its instructions, its tools and its journal.
type composer struct {
	conv         *conversation
	instructions instructions
	tools        tools.Registry
	steps        int
	keepResults  int // as in Config
}

// newRequest begins a request. It has no messages or tools until it is rendered.
func (c composer) newRequest(m model, s *Settings, iteration, attempts int) *request {
	guide, text := c.instructions.pinGuide(s.Folder)
	req := &request{model: m, attempts: attempts, guide: guide, view: c.view(m.Info), Request: providers.Request{
		System:    c.instructions.system(*s, window.Part(text, m.Window/8*clip.BytesPerToken, "")),
		Reasoning: s.Reasoning, CacheKey: c.conv.name,
		Notice: advice.StepsLeft(iteration, c.steps), MustAnswer: iteration >= c.steps,
	}}
	if iteration == 1 && c.cacheIsCold(m.Info) {
		req.view.Early, req.view.Relock = true, true
	}
	return req
}

// cacheIsCold reports whether the provider has surely forgotten the conversation, so that changing it costs nothing.
func (c composer) cacheIsCold(m providers.Info) bool {
	last := c.conv.log.LastReply()
	return last.Reply != nil && m.CacheLife > 0 && time.Since(last.Time) > m.CacheLife
}

func (c composer) view(m providers.Info) window.View {
	return window.View{Window: m.Window, Keep: c.keepResults, Retrievable: c.tools.Has(owntools.Retrieve),
		Blob: c.conv.blob}
}

// render fills in the request's messages and tools from the log.
func (c composer) render(ctx context.Context, req *request) (err error) {
	if req.history, err = req.view.History(c.conv.log); err != nil {
		return failf("This conversation's record is damaged: %v. Start a /new one.", err)
	}
	req.Messages, req.Tools = req.history.Messages(), c.offered(ctx, req.history.Unlocked)
	return nil
}

// offered lists the eager tools, then the unlocked ones.
func (c composer) offered(ctx context.Context, unlocked []string) (specs []providers.ToolSpec) {
	offer := func(t tools.Tool) {
		specs = append(specs, providers.ToolSpec{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	for _, t := range c.tools.All() {
		if !t.Deferred {
			offer(t)
		}
	}
	for _, name := range unlocked[max(len(unlocked)-maxUnlocked, 0):] {
		if t, err := c.tools.Find(ctx, name); err == nil && t.Deferred {
			offer(t)
		}
	}
	return specs
}

// preview is the next request as far as it is known, and so without a reply whose calls are still open.
func (c composer) preview(ctx context.Context, m providers.Info, s Settings) (providers.Request, error) {
	log := c.conv.log
	if open := log.OpenCalls(); len(open) > 0 {
		reply := slices.IndexFunc(log.Entries, func(e journal.Entry) bool { return e.Seq == open[0].Reply })
		log.Entries = log.Entries[:reply]
	}
	history, err := c.view(m).History(log)
	return providers.Request{System: c.instructions.system(s, c.instructions.readGuide(s.Folder)),
		Tools: c.offered(ctx, history.Unlocked), Messages: history.Messages()}, err
}
