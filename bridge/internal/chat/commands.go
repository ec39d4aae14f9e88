package chat

import (
	"context"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
)

func callOf(l *loop, e bridge.Event) command.Call {
	return command.Call{Event: e, Role: l.people.Role(e), Chat: *l.chat,
		Platform: l.platform, People: l.people, Jobs: l.cfg.Jobs.Count(l.key)}
}

// control carries out a command that acts on the chat's runs, within the transaction.
func control(tx *tx, a record.Arrival) {
	answer(tx, a, tx.cfg.Commands.Control(tx, callOf(tx.loop, a.Event)))
}

// startCommand gives a command that could take a while a routine, and a copy of the chat.
func startCommand(ctx context.Context, l *loop, a record.Arrival) {
	call := callOf(l, a.Event)
	var r command.Reply
	l.routines.start(ctx, commandRoutine, func(ctx context.Context, _ *routine) (err error) {
		role := call.Role
		if role == record.Owner && record.ForGuests(l.key) {
			role = record.Member
		}
		run := newRun(l.cfg, &call.Chat, a.Event.From, role)
		call.Assignment = assignmentFor(l.cfg, &call.Chat, &run)
		if call.Settings, err = settingsFor(l.cfg, &call.Chat, run); err == nil {
			r = l.cfg.Commands.Run(ctx, call)
		}
		return err
	}, func(err error) {
		switch {
		case ctx.Err() != nil: // The command stays in the inbox for the next start.
		case err != nil:
			l.cfg.Log.Error("a command broke down", "chat", l.key, "error", err)
			_ = l.update(ctx, func(tx *tx) { answerWith(textBroken)(tx, a) })
		default:
			_ = l.update(ctx, func(tx *tx) { answer(tx, a, r) })
		}
	})
}

func answerWith(markdown string) func(*tx, record.Arrival) {
	return func(tx *tx, a record.Arrival) { answer(tx, a, command.Say("%s", markdown)) }
}

// answer stores a command's effect, its reply and its consumption together.
func answer(tx *tx, a record.Arrival, r command.Reply) {
	tx.consume(a)
	notePrivate(tx, a.Event.From)
	tx.change.Add(r.Writes)
	if r.Edit != nil {
		r.Edit(tx.chat)
	}
	tx.addNews(r.News)
	if r.Request != "" {
		tx.change.Arrivals = append(tx.change.Arrivals, relay(a, r.Request))
	}
	postReply(tx, a.Event, r)
	tx.after(func() { tx.cfg.Sender.Acknowledge(a.Event, r.Note) })
}

// relay turns a command into a message to the model, from the same person.
func relay(a record.Arrival, text string) record.Arrival {
	a.Event.ID += ":request"
	a.Event.Command, a.Event.Tap, a.Event.Text = "", nil, text
	a.Relayed = true
	return a
}

func postReply(tx *tx, e bridge.Event, r command.Reply) {
	m := r.Message
	m.Answers = e.ID
	if e.Tap == nil && r.Note != "" {
		m.Text, m.Personal = card.Prose(r.Note), true
	}
	if m.File != nil {
		tx.post(record.Post{Message: bridge.Message{File: m.File, Answers: m.Answers, Personal: m.Personal}})
		m.File = nil
	}
	// A tapped menu is replaced by its answer, but not for a guest: Telegram lets
	// a tap name any message, so a guest could overwrite an owner's card.
	replaces := e.Tap != nil && e.Tap.Message != "" && tx.loop.people.Role(e) != record.Guest
	switch {
	case m.Text == "":
	case replaces && !r.Apart && tx.fits(m.Text):
		tx.post(record.Post{Op: record.Edit, Target: e.Tap.Message, Message: m})
	default:
		tx.say(m)
	}
}
