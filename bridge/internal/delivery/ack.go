package delivery

import (
	"context"
	"log/slog"

	"github.com/sayso/sayso/bridge"
)

const (
	ackWorkers = 4
	maxAcks    = 256 // waiting to be sent; more are dropped, and their taps still count
)

type ack struct {
	tap  bridge.Event
	note string
}

// Acknowledge answers e if it is a tap, without waiting for the platform.
func (s *Sender) Acknowledge(e bridge.Event, note string) {
	if e.Tap == nil {
		return
	}
	select {
	case s.outlets[e.At.Platform].acks <- ack{e, s.cfg.Secrets.Hide(note)}:
	default:
	}
}

func (o *outlet) sendAcks(ctx context.Context, log *slog.Logger) {
	for {
		select {
		case a := <-o.acks:
			if err := o.platform.Acknowledge(ctx, a.tap, a.note); err != nil && ctx.Err() == nil {
				log.Warn("a tap could not be acknowledged", "platform", o.traits.Name, "error", err)
			}
		case <-ctx.Done():
			return
		}
	}
}
