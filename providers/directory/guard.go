package directory

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/wire"
)

const (
	ceiling = 15 * time.Minute
	// The longest silences. A model may reason unseen, and a local one may
	// first be loaded and then read a long prompt on a CPU.
	plainIdle     = 2 * time.Minute
	reasoningIdle = 5 * time.Minute
	localIdle     = 10 * time.Minute
)

// guarded adds to an adapter what holds for every protocol.
type guarded struct {
	adapter  providers.Model
	endpoint *wire.Endpoint
	spec     wire.Spec
}

func (g *guarded) idle() time.Duration {
	switch {
	case g.endpoint.Local || g.endpoint.Moved:
		return localIdle
	case g.spec.Reasons || !g.spec.Listed:
		return reasoningIdle
	}
	return plainIdle
}

func (g *guarded) Stream(ctx context.Context, req providers.Request, emit func(providers.Event)) (providers.Reply, error) {
	call, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	giveUp := func(limit time.Duration, format string) *time.Timer {
		return time.AfterFunc(limit, func() { cancel(g.endpoint.Fail(providers.Overload, fmt.Sprintf(format, limit.Minutes()))) })
	}
	idle := g.idle()
	silence := giveUp(idle, "the model sent nothing for %.0f minutes")
	defer silence.Stop()
	defer giveUp(ceiling, "the reply took more than %.0f minutes").Stop()

	reply, err := g.stream(call, req, func(event providers.Event) {
		if event.Kind == providers.Alive {
			silence.Reset(idle)
		}
		if emit != nil {
			emit(event)
		}
	})
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = ctx.Err()
	case call.Err() != nil:
		err = context.Cause(call)
	}
	return reply, err
}

func (g *guarded) stream(ctx context.Context, req providers.Request, emit func(providers.Event)) (providers.Reply, error) {
	if !g.spec.Tools {
		req.Tools = nil
	}
	req.Tools = wire.MendTools(req.Tools)
	reply, err := g.adapter.Stream(ctx, req, emit)
	again := func(change func(*providers.Message)) {
		req.Messages = slices.Clone(req.Messages)
		for i := range req.Messages {
			change(&req.Messages[i])
		}
		reply, err = g.adapter.Stream(ctx, req, emit)
	}
	// Servers differ in the formats and sizes that they read, and a picture stays in its conversation.
	if wire.Refused(err, "image") && g.spec.Vision && slices.ContainsFunc(req.Messages, func(m providers.Message) bool { return len(m.Images) > 0 }) {
		again(func(m *providers.Message) { wire.Hide(m, func(providers.Image) bool { return true }) })
	}
	// A signature may be bound to the conversation before it, which offloading and compaction change.
	if wire.Refused(err, "signature", "thinking` block", "thinking block", "encrypted content", "encrypted_content", "'reasoning'") && slices.ContainsFunc(req.Messages, g.wrote) {
		again(func(m *providers.Message) { m.Replay = nil })
		reply.StaleReplay = err == nil
	}
	if req.MustAnswer && len(reply.Calls) > 0 { // not every server has, or heeds, a tool choice
		reply.Calls, reply.Replay = nil, nil
	}
	return reply, err
}

func (g *guarded) wrote(m providers.Message) bool {
	return m.Replay != nil && m.Replay.Model == g.spec.Name
}
