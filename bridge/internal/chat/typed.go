package chat

import (
	"cmp"
	"context"
	"errors"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/record"
)

// readReply settles a card with a typed message, which denies a request and answers a question.
func readReply(ctx context.Context, l *loop) {
	if l.routines.has(replyRoutine) {
		return
	}
	w, m, hold := l.replies().typed()
	if hold > 0 {
		l.wakeIn(hold)
	}
	if m == nil {
		return
	}
	if w.Card.Kind == record.Question && l.replies().repliesTo(m[0].Event, w) && m[0].Event.Quote.Message != "" {
		m[0].Event.Quote = nil // it only repeats the model's own question
	}
	chat, root := l.chat, *rootOf(l.chat, w.Run)
	var reading intake.Reading
	l.routines.start(ctx, replyRoutine, func(working context.Context, r *routine) (err error) {
		reading, err = messageReader{ctx, l, r, chat, root}.read(working, m)
		return err
	}, func(err error) {
		switch {
		case ctx.Err() != nil, errors.Is(err, agent.ErrStopped), errors.Is(err, errAbandoned):
			// It is read again if its card is still open.
		case !l.queue.holds(m[0].ID): // nothing of it could be used
		case findWait(l.chat, w.ID).Card == nil: // a tap came first, so the message joins the run
		case err != nil:
			_ = l.update(ctx, func(tx *tx) { tx.breakDown(w.Run, err) })
		default:
			_ = l.update(ctx, func(tx *tx) { settleByTyping(tx, findWait(tx.chat, w.ID), m, reading) })
		}
	})
}

func settleByTyping(tx *tx, w record.Wait, m intake.Message, reading intake.Reading) {
	e, text := m[0].Event, tx.cfg.Secrets.Hide(reading.Text)
	typed := journal.Decision{Said: reading.Authors.Said, Outside: reading.Outside}
	rootOf(tx.chat, w.Run).Replied = m[len(m)-1].ID
	switch {
	case w.Card.Kind == record.Question:
		tx.decide(w, e.From, typed, text, card.Answered(intake.Name(e.From), cmp.Or(e.Text, reading.Spoken, text)))
	case card.IsAssent(cmp.Or(e.Text, reading.Spoken)):
		tx.consume(m...)
		tx.say(bridge.Message{Text: textTapToApprove, Answers: e.ID, ReplyTo: e.Message,
			Buttons: [][]bridge.Button{{command.ShowCardButton(tx.chat.Key)}}})
		return
	default:
		tx.decide(w, e.From, typed, text, card.Denied(intake.Name(e.From)))
	}
	// A picture or a quote reaches the model as a message too, so that it is marked as outside content.
	if root := rootOf(tx.chat, w.Run); !reading.Outside || root == nil || root.Scheduled != nil {
		tx.consume(m...)
	}
}
