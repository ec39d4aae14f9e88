package bridge

import (
	"context"
	"strings"
	"time"
)

const (
	maxQueue = 50 // messages of one chat that wait for a run
	// A chat may send floodBurst events at once, then one in floodEvery.
	floodBurst = 150
	floodEvery = 2 * time.Second
	// floodQuiet is how long a flood must pause before it gets another refusal.
	floodQuiet = time.Minute
)

// floods reports whether a is one too many. What ends or settles a run never is.
func (s *session) floods(a Arrival) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := a.Event
	if a.Alarm != nil || s.chat.settledBy(e) {
		return false
	}
	return !s.events.Allow() || e.Tap == nil && e.Command == "" && len(s.queue) >= maxQueue
}

// settledBy reports whether e stops the chat's run or answers its card.
func (c Chat) settledBy(e Event) bool {
	if e.Tap == nil {
		return c.Run.ID != "" && e.Command == "stop"
	}
	return c.Run.ID != "" && e.Tap.Data == c.stopButton().Data || c.Card.ID != "" && strings.HasPrefix(e.Tap.Data, c.Card.ID)
}

func (s *session) refuseFlood(ctx context.Context, refused []Arrival) {
	const text = "That is too many messages at once, so I am skipping the newest. Send them again once I have answered."
	_ = s.update(ctx, func(tx *tx) {
		tx.consume(refused...)
		if time.Since(s.flooded) > floodQuiet {
			tx.say(Message{Text: text, Answers: refused[0].Event.ID})
		}
	})
	s.flooded = time.Now()
	for _, a := range refused {
		s.link.acknowledge(a.Event, "Too many at once. Try again soon.")
	}
}
