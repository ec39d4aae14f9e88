package hubtest

import (
	"context"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/wait"
)

// A sendHook is a platform whose sends pass through a function first, which may delay or fail them.
type sendHook struct {
	bridge.Platform
	before func(context.Context, bridge.Message) error
}

func (h sendHook) Send(ctx context.Context, to bridge.Address, m bridge.Message) (string, error) {
	if err := h.before(ctx, m); err != nil {
		return "", err
	}
	return h.Platform.Send(ctx, to, m)
}

// BeforeSend restarts with a function that sees each message first, and may delay or fail it.
func (w *World) BeforeSend(before func(context.Context, bridge.Message) error) {
	w.Wrap = func(p bridge.Platform) bridge.Platform { return sendHook{p, before} }
	w.Restart()
}

// Delayed holds up the messages that match.
func Delayed(d time.Duration, match func(bridge.Message) bool) func(context.Context, bridge.Message) error {
	return func(ctx context.Context, m bridge.Message) error {
		if !match(m) {
			return nil
		}
		return wait.Sleep(ctx, d)
	}
}

// IsFile matches the messages that carry a file.
func IsFile(m bridge.Message) bool { return m.File != nil }
