package chat

import (
	"context"
	"sync/atomic"
)

// guestShare is the part of the runs that all guests together may take.
const guestShare = 0.25

// Slots limits how many runs are at work at once.
type Slots struct {
	all, guests chan struct{}
	queued      atomic.Int64
}

// NewSlots returns n slots.
func NewSlots(n int) *Slots {
	return &Slots{all: make(chan struct{}, n), guests: make(chan struct{}, max(int(float64(n)*guestShare), 1))}
}

// Count returns the runs at work, and those that queue for their turn.
func (s *Slots) Count() (working, queued int) { return len(s.all), int(s.queued.Load()) }

// take waits for a slot, and holds it until ctx ends, so that a stopped run whose tool hangs keeps no other waiting.
func (s *Slots) take(ctx context.Context, guest bool) error {
	s.queued.Add(1)
	defer s.queued.Add(-1)
	needed := []chan struct{}{s.all}
	if guest {
		needed = []chan struct{}{s.guests, s.all}
	}
	for _, slot := range needed {
		select {
		case slot <- struct{}{}:
			context.AfterFunc(ctx, func() { <-slot })
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}
