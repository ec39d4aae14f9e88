package bridge

import (
	"context"
	"slices"
	"time"
)

// pieceGap is how long the next piece of a partial message is waited for.
const pieceGap = 1500 * time.Millisecond

// enqueue keeps a message for a run. It stays in the inbox until a step consumes it.
func (s *session) enqueue(ctx context.Context, a Arrival) {
	s.mu.Lock()
	s.queue = append(s.queue, a)
	chat := s.chat
	s.mu.Unlock()
	if chat.Card.ID == "" || a.Alarm != nil || a.Event.From.ID == chat.Run.By.ID || a.ID <= chat.Card.Told {
		return
	}
	_ = s.update(ctx, func(tx *tx) {
		if tx.Card.ID != "" {
			tx.Card.Told = a.ID
			tx.say(Message{Text: "I will get to that once the waiting card is settled.", Answers: a.Event.ID})
		}
	})
}

// gather returns a user's whole messages, each as its pieces. If the last may
// still grow, it is left out, and hold says for how long.
func gather(queue []Arrival, from User) (messages [][]Arrival, hold time.Duration) {
	var last Arrival
	for _, a := range queue {
		if a.Alarm != nil || a.Event.From.ID != from.ID {
			continue
		}
		if last.Event.Partial && a.Received.Sub(last.Received) <= pieceGap {
			messages[len(messages)-1] = append(messages[len(messages)-1], a)
		} else {
			messages = append(messages, []Arrival{a})
		}
		last = a
	}
	if hold = min(pieceGap-time.Since(last.Received), pieceGap); last.Event.Partial && hold > 0 {
		return messages[:len(messages)-1], hold
	}
	return messages, 0
}

// forRun returns the messages that the run should hear next. A scheduled prompt
// starts a run, but joins none. The caller holds s.mu.
func (s *session) forRun() [][]Arrival {
	if !s.chat.Run.Begun && len(s.queue) > 0 && s.queue[0].Alarm != nil {
		return [][]Arrival{{s.queue[0]}}
	}
	messages, _ := gather(s.queue, s.chat.Run.By)
	return messages
}

// repliesToCard returns what the requester has typed since the card appeared. The caller holds s.mu.
func (s *session) repliesToCard() (messages [][]Arrival, hold time.Duration) {
	since := slices.DeleteFunc(slices.Clone(s.queue), func(a Arrival) bool { return !a.Received.After(s.chat.Card.Asked) })
	return gather(since, s.chat.Run.By)
}
