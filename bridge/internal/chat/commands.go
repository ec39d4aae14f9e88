package chat

import (
	"context"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
)

func reply(markdown string) command.Reply {
	return command.Reply{Message: bridge.Message{Text: markdown}}
}

// handleCommand carries out a command. One that could take a while gets a routine, and a copy of the chat.
func (l *loop) handleCommand(ctx context.Context, a record.Arrival) {
	call := command.Call{Event: a.Event, Role: l.people.Role(a.Event), Chat: *l.chat}
	if l.cfg.Commands.Controls(a.Event) {
		l.answer(ctx, a, func(tx *tx) command.Reply { return l.cfg.Commands.Control(tx, call) })
		return
	}
	var r command.Reply
	l.start(ctx, commandRoutine, func(ctx context.Context, _ *routine) (err error) {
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
		if ctx.Err() != nil {
			return // it stays in the inbox for the next start
		}
		if err != nil {
			l.cfg.Log.Error("a command broke down", "chat", l.key, "error", err)
			r = reply(textBroken)
		}
		l.answer(ctx, a, func(*tx) command.Reply { return r })
	})
}

// answer stores a command's effect, its reply and its consumption together.
func (l *loop) answer(ctx context.Context, a record.Arrival, carryOut func(*tx) command.Reply) {
	var note string
	_ = l.update(ctx, func(tx *tx) {
		r := carryOut(tx)
		tx.consume(a)
		tx.notePrivate(a.Event.From)
		tx.apply(a, r)
		tx.postReply(a.Event, r)
		note = r.Note
	})
	l.cfg.Sender.Acknowledge(a.Event, note)
}

func (tx *tx) apply(a record.Arrival, r command.Reply) {
	c, more := &tx.change, r.Change
	c.Arrivals = append(c.Arrivals, more.Arrivals...)
	c.Posts = append(c.Posts, more.Posts...)
	c.Values = append(c.Values, more.Values...)
	c.Alarms = append(c.Alarms, more.Alarms...)
	c.Rearmed = append(c.Rearmed, more.Rearmed...)
	c.Disarmed = append(c.Disarmed, more.Disarmed...)
	for tag, value := range more.Tags {
		tx.setTag(tag, value)
	}
	if r.Edit != nil {
		r.Edit(tx.chat)
	}
	if r.News != "" {
		tx.addNews(r.News, false)
	}
	if r.Request != "" {
		e := &a.Event
		e.ID += ":request"
		e.Command = ""
		e.Tap = nil
		e.Text = r.Request
		a.Relayed = true
		c.Arrivals = append(c.Arrivals, a)
	}
}

func (tx *tx) postReply(e bridge.Event, r command.Reply) {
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
