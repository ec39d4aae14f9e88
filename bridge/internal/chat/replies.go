package chat

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/record"
)

// cardFor returns the card that a queued message answers, or the zero Wait.
// That is the card it replies to, or else the newest of the run in the foreground.
// A scheduled run's card came unasked, so only a reply is taken to be about it.
func (l *loop) cardFor(a record.Arrival) (newest record.Wait) {
	for _, w := range l.chat.Waits {
		switch {
		case !l.mayAnswer(a, w):
		case l.repliesTo(a.Event, w):
			return w
		case rootOf(l.chat, w.Run).Scheduled == nil:
			newest = w
		}
	}
	return newest
}

// mayAnswer reports whether a is from a card's requester, and was written when they could see the card.
func (l *loop) mayAnswer(a record.Arrival, w record.Wait) bool {
	if w.Card == nil || w.Card.Delivered.IsZero() || a.Event.Edited || a.Relayed {
		return false
	}
	root := rootOf(l.chat, w.Run)
	if !sentBy(root.By)(a) || a.ID <= root.Replied {
		return false
	}
	clockWentBack := w.Card.Delivered.After(time.Now())
	return (a.Received.After(w.Card.Delivered) || clockWentBack) && !card.Precedes(a.Event.Message, l.messageOf(w))
}

// repliesTo reports whether e is a reply to a card. If the platform does not say
// which message a reply is to, it is taken to be to a question, but never to a request.
func (l *loop) repliesTo(e bridge.Event, w record.Wait) bool {
	switch {
	case e.Quote == nil || e.Quote.Forwarded:
		return false
	case e.Quote.Message == "":
		return w.Card.Kind == record.Question
	}
	return e.Quote.Message == l.messageOf(w)
}

// messageOf returns the platform's id of a card's message, or "" if the store cannot say.
func (l *loop) messageOf(w record.Wait) string {
	id, _ := l.cfg.Store.Tagged(w.ID)
	return id
}

// requests returns the queued messages of one person that answer no card.
func (l *loop) requests(by bridge.User) []record.Arrival {
	return slices.DeleteFunc(slices.Clone(l.queue), func(a record.Arrival) bool { return a.Event.From.ID != by.ID || l.cardFor(a).Card != nil })
}

// typedReply finds the oldest whole message that answers a card.
func (l *loop) typedReply() (record.Wait, intake.Message) {
	for _, first := range l.queue {
		w := l.cardFor(first)
		if w.Card == nil {
			continue
		}
		answers := slices.DeleteFunc(slices.Clone(l.queue), func(a record.Arrival) bool { return a.ID < first.ID || !l.mayAnswer(a, w) })
		messages, hold := intake.Gather(answers)
		if len(messages) > 0 {
			return w, messages[0]
		}
		l.wakeIn(hold)
		break
	}
	return record.Wait{}, nil
}

// readReply settles a card with a typed message, which denies a request and answers a question.
func (l *loop) readReply(ctx context.Context) {
	if l.routines[replyRoutine] != nil {
		return
	}
	w, m := l.typedReply()
	if m == nil {
		return
	}
	if w.Card.Kind == record.Question && l.repliesTo(m[0].Event, w) && m[0].Event.Quote.Message != "" {
		m[0].Event.Quote = nil // it only repeats the model's own question
	}
	chat, root := l.chat, *rootOf(l.chat, w.Run)
	var reading intake.Reading
	l.start(ctx, replyRoutine, func(working context.Context, r *routine) (err error) {
		reading, err = messageReader{ctx, l, r, chat, root}.read(working, m)
		return err
	}, func(err error) {
		switch {
		case ctx.Err() != nil, errors.Is(err, agent.ErrStopped), errors.Is(err, errAbandoned): // it is read again if its card is still open
		case !slices.ContainsFunc(l.queue, func(a record.Arrival) bool { return a.ID == m[0].ID }): // nothing of it could be used
		case findWait(l.chat, w.ID).Card == nil: // a tap came first, so the message joins the run
		case err != nil:
			_ = l.update(ctx, func(tx *tx) { tx.breakDown(w.Run, err) })
		default:
			_ = l.update(ctx, func(tx *tx) { tx.settleByTyping(findWait(tx.chat, w.ID), m, reading) })
		}
	})
}

func (tx *tx) settleByTyping(w record.Wait, m intake.Message, reading intake.Reading) {
	e, text := m[0].Event, tx.cfg.Secrets.Hide(reading.Text)
	rootOf(tx.chat, w.Run).Replied = m[len(m)-1].ID
	switch {
	case w.Card.Kind == record.Question:
		tx.decide(w, e.From, journal.Decision{}, text, card.Answered(intake.Name(e.From), cmp.Or(e.Text, reading.Spoken, text)))
	case card.IsAssent(cmp.Or(e.Text, reading.Spoken)):
		tx.consume(m...)
		tx.say(bridge.Message{Text: textTapToApprove, Answers: e.ID, ReplyTo: e.Message, Buttons: [][]bridge.Button{{command.ShowCardButton(tx.chat.Key)}}})
		return
	default:
		tx.decide(w, e.From, journal.Decision{}, text, card.Denied(intake.Name(e.From)))
	}
	// A picture or a quote reaches the model as a message too, so that it is marked as outside content.
	if root := rootOf(tx.chat, w.Run); !reading.Outside || root == nil || root.Scheduled != nil {
		tx.consume(m...)
	}
}
