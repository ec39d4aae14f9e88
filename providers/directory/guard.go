package directory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/wire"
)

const (
	longestCall = 15 * time.Minute
	// largestReply, in bytes of text and reasoning, is for servers that are sent no output limit.
	largestReply = 1 << 20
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

func (g *guarded) Stream(
	ctx context.Context, req providers.Request, emit func(providers.Event),
) (providers.Reply, error) {
	call, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	giveUp := func(limit time.Duration, kind providers.Kind, format string) *time.Timer {
		return time.AfterFunc(limit, func() { cancel(g.endpoint.Fail(kind, fmt.Sprintf(format, limit.Minutes()))) })
	}
	idle := g.idle()
	silence := giveUp(idle, providers.Overload, "the model sent nothing for %.0f minutes")
	defer silence.Stop()
	defer giveUp(longestCall, providers.Runaway, "the reply had not ended after %.0f minutes").Stop()

	var pieces, size int
	reply, err := g.stream(call, req, func(event providers.Event) {
		if event.Kind == providers.Alive {
			silence.Reset(idle)
			pieces++
		}
		size += len(event.Text)
		if size > largestReply && call.Err() == nil {
			cancel(g.endpoint.Fail(providers.Runaway, "the reply had not ended after "+human.Size(largestReply)))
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
	if providers.KindOf(err) == providers.Runaway { // The reply was paid for, but its usage never came.
		reply.Usage.Input = cmp.Or(reply.Usage.Input, textSize(req)/clip.BytesPerToken)
		reply.Usage.Output = max(reply.Usage.Output, pieces, size/clip.BytesPerToken)
	}
	return reply, err
}

func textSize(req providers.Request) int {
	size := len(req.System)
	for _, tool := range req.Tools {
		size += len(tool.Description) + len(tool.Schema)
	}
	for _, m := range req.Messages {
		size += len(m.Text)
		for _, call := range m.Calls {
			size += len(call.Arguments)
		}
	}
	return size
}

func (g *guarded) stream(
	ctx context.Context, req providers.Request, emit func(providers.Event),
) (providers.Reply, error) {
	if !g.spec.Tools {
		req.Tools = nil
	}
	req.Tools = wire.MendTools(g.spec, req.Tools)
	reply, err := g.adapter.Stream(ctx, req, emit)
	// A signature may be bound to the conversation before it, which offloading and compaction change.
	badReplay := wire.Refused(err, "signature", "thinking` block", "thinking block",
		"encrypted content", "encrypted_content", "'reasoning'")
	if badReplay && slices.ContainsFunc(req.Messages, g.wrote) {
		req.Messages = slices.Clone(req.Messages)
		for i := range req.Messages {
			req.Messages[i].Replay = nil
		}
		reply, err = g.adapter.Stream(ctx, req, emit)
		reply.StaleReplay = err == nil
	}
	if req.MustAnswer && len(reply.Calls) > 0 { // Not every server can be told to make no calls, or obeys.
		reply.Calls, reply.Replay = nil, nil
	}
	return reply, err
}

// wrote reports whether m has replay data from this very model.
func (g *guarded) wrote(m providers.Message) bool {
	return m.Replay != nil && m.Replay.Model == g.spec.Name
}
