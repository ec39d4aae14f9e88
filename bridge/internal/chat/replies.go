package chat

import (
	"slices"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/record"
)

// replies tells the queued messages that answer a card from those that are requests. It changes nothing.
type replies struct {
	chat   *record.Chat
	queued []record.Arrival
	store  Store
}

// cardFor returns the card that a queued message answers, or the zero Wait.
// That is the card it replies to, or else the newest of the run in the foreground.
// A scheduled run's card came unasked, so only a reply is taken to be about it.
func (r replies) cardFor(a record.Arrival) (newest record.Wait) {
	for _, w := range r.chat.Waits {
		switch {
		case !r.mayAnswer(a, w):
		case r.repliesTo(a.Event, w):
			return w
		case rootOf(r.chat, w.Run).Scheduled == nil:
			newest = w
		}
	}
	return newest
}

// mayAnswer reports whether a is from a card's requester, and was written when they could see the card.
func (r replies) mayAnswer(a record.Arrival, w record.Wait) bool {
	if w.Card == nil || w.Card.Delivered.IsZero() || a.Event.Edited || a.Relayed {
		return false
	}
	root := rootOf(r.chat, w.Run)
	if !sentBy(root.By)(a) || a.ID <= root.Replied {
		return false
	}
	clockWentBack := w.Card.Delivered.After(time.Now())
	return (a.Received.After(w.Card.Delivered) || clockWentBack) && !card.Precedes(a.Event.Message, r.messageOf(w))
}

// repliesTo reports whether e is a reply to a card. If the platform does not say
// which message a reply is to, it is taken to be to a question, but never to a request.
func (r replies) repliesTo(e bridge.Event, w record.Wait) bool {
	switch {
	case e.Quote == nil || e.Quote.Forwarded:
		return false
	case e.Quote.Message == "":
		return w.Card.Kind == record.Question
	}
	return e.Quote.Message == r.messageOf(w)
}

// messageOf returns the platform's id of a card's message, or "" if the store cannot say.
func (r replies) messageOf(w record.Wait) string {
	id, _ := r.store.Tagged(w.ID)
	return id
}

// requests returns the queued messages of one person that answer no card.
func (r replies) requests(by bridge.User) []record.Arrival {
	return slices.DeleteFunc(slices.Clone(r.queued), func(a record.Arrival) bool {
		return a.Event.From.ID != by.ID || r.cardFor(a).Card != nil
	})
}

// messagesFor returns the whole messages that wait for a person's run.
func (r replies) messagesFor(by bridge.User) []intake.Message {
	messages, _ := intake.Gather(r.requests(by))
	return messages
}

// typed finds the oldest whole message that answers a card. If more of it may yet come, it says how long to hold on.
func (r replies) typed() (w record.Wait, m intake.Message, hold time.Duration) {
	for _, first := range r.queued {
		if w = r.cardFor(first); w.Card == nil {
			continue
		}
		unrelated := func(a record.Arrival) bool { return a.ID < first.ID || !r.mayAnswer(a, w) }
		answers := slices.DeleteFunc(slices.Clone(r.queued), unrelated)
		messages, hold := intake.Gather(answers)
		if len(messages) > 0 {
			return w, messages[0], 0
		}
		return record.Wait{}, nil, max(hold, time.Nanosecond)
	}
	return record.Wait{}, nil, 0
}
