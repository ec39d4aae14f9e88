package chat

import (
	"context"
	"runtime/debug"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/access"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
)

// Route names the chat that an event belongs to, and says whether its sender may use that chat.
// A tap belongs to the chat that made the button.
func Route(people *access.List, e bridge.Event) (key string, admitted bool) {
	role := people.Role(e)
	if e.Tap == nil {
		return record.ChatKey(e.At, role != record.Owner && !e.At.Private), role != record.Stranger
	}
	forGuests := card.ReadTap(e.Tap.Data).ForGuests
	key = record.ChatKey(e.At, forGuests)
	switch {
	case role == record.Owner, role == record.Stranger:
		return key, role == record.Owner
	case e.At.Private:
		return key, !forGuests
	}
	return key, forGuests // in a group, only owners may tap in the owners' chat
}

// stillAdmits reports whether a stored event belongs to this chat, as its sender's role may have changed since.
func (l *loop) stillAdmits(e bridge.Event) bool {
	key, admitted := Route(l.people, e)
	return admitted && key == l.key
}

func isMessage(a record.Arrival) bool {
	e := a.Event
	return a.Kind == record.FromPerson && e.Tap == nil && e.Command == "" && !e.Joined && !e.Anonymous
}

// handleBacklog handles all arrivals that need not wait, but for those past the chat's limits.
func (l *loop) handleBacklog(ctx context.Context) {
	var flood []record.Arrival
	for ctx.Err() == nil {
		commanding := l.routines.has(commandRoutine)
		a, pause := l.backlog.take(l.chat, commanding)
		if pause > 0 {
			l.wakeIn(pause)
		}
		if a == nil {
			break
		}
		counts := a.Kind == record.FromPerson && !stopsOrSettles(l.chat, commanding, a.Event)
		if counts && (!l.floods.Allow() || isMessage(*a) && len(l.queue.messages) >= maxQueue) {
			flood = append(flood, *a)
		} else {
			l.handle(ctx, *a)
		}
	}
	if len(flood) > 0 {
		_ = l.update(ctx, func(tx *tx) { refuseFlood(tx, flood) })
	}
}

func refuseFlood(tx *tx, flood []record.Arrival) {
	tx.consume(flood...)
	if tx.loop.floods.Refuse() {
		tx.say(bridge.Message{Text: textFlood, Answers: flood[0].Event.ID})
	}
	for _, a := range flood {
		tx.after(func() { tx.cfg.Sender.Acknowledge(a.Event, noteFlood) })
	}
}

func (l *loop) handle(ctx context.Context, a record.Arrival) {
	with := func(handler func(*tx, record.Arrival)) { _ = l.update(ctx, func(tx *tx) { handler(tx, a) }) }
	defer func() {
		if cause := recover(); cause != nil {
			l.cfg.Log.Error("handling an event panicked", "chat", l.key, "cause", cause, "stack", string(debug.Stack()))
			with(answerWith(textBroken))
		}
	}()
	switch a.Kind {
	case record.FromPerson:
		l.handlePerson(ctx, a, with)
	case record.AlarmDue:
		if a.Alarm.Trigger != "" {
			l.queue.payloads = append(l.queue.payloads, a)
		} else {
			with(alarmDue)
		}
	case record.AlarmCancelled:
		with(alarmCancelled)
	case record.CardDelivered:
		with(cardDelivered)
	case record.SignedIn:
		with(signedIn)
	case record.ServerGone:
		with(grantsRevoked)
	case record.JobEnded:
		with(jobEnded)
		l.tend(ctx, tellOfHeldJobs)
	default:
		l.cfg.Log.Error("an arrival is of no known kind", "chat", l.key, "kind", a.Kind)
		with(ignore)
	}
}

func (l *loop) handlePerson(ctx context.Context, a record.Arrival, with func(func(*tx, record.Arrival))) {
	e := a.Event
	// Nothing from a person's earlier role may carry over into their new one.
	if e.At.Private && l.chat.Began.Before(l.people.Person(e.From.ID).Since) {
		_ = l.update(ctx, func(tx *tx) { tx.Renew(e.From) })
	}
	switch {
	case !l.stillAdmits(e):
		with(ignore)
	case e.Joined:
		with(answerWith(strings.TrimSpace(textJoined + "\n\n" + command.HearingLimit(l.platform))))
	case e.Anonymous:
		with(answerWith(textAnonymous))
	case e.Edited && e.Command != "":
		with(answerWith(textEditedCommand))
	case isMessage(a):
		l.queue.messages = append(l.queue.messages, a)
		l.tend(ctx, func(tx *tx) { tellOfWait(tx, a) })
	case command.Name(e) == "" && e.Tap != nil:
		with(cardTapped)
	case l.cfg.Commands.Controls(e):
		with(control)
	default:
		startCommand(ctx, l, a)
	}
}

func ignore(tx *tx, a record.Arrival) { tx.consume(a) }
