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

// fromPerson reports whether somebody typed or tapped a.
func fromPerson(a record.Arrival) bool {
	return a.Alarm == nil && a.Delivery == nil && a.JobEnd == nil && a.Cancelled == "" && a.SignedIn == ""
}

func isMessage(a record.Arrival) bool {
	e := a.Event
	return fromPerson(a) && e.Tap == nil && e.Command == "" && !e.Joined && !e.Anonymous
}

func (l *loop) handle(ctx context.Context, a record.Arrival) {
	defer func() {
		if cause := recover(); cause != nil {
			l.cfg.Log.Error("handling an event panicked", "chat", l.key, "cause", cause, "stack", string(debug.Stack()))
			l.answer(ctx, a, func(*tx) command.Reply { return reply(textBroken) })
		}
	}()
	switch {
	case a.Alarm != nil:
		l.alarmDue(ctx, a)
	case a.Cancelled != "":
		l.alarmCancelled(ctx, a)
	case a.Delivery != nil:
		l.cardDelivered(ctx, a)
	case a.SignedIn != "":
		l.signedIn(ctx, a)
	case a.JobEnd != nil:
		l.jobEnded(ctx, a)
	default:
		l.handlePerson(ctx, a)
	}
}

func (l *loop) handlePerson(ctx context.Context, a record.Arrival) {
	e := a.Event
	if e.At.Private && l.chat.Began.Before(l.people.Person(e.From.ID).Since) { // nothing from an earlier role may carry over
		_ = l.update(ctx, func(tx *tx) { tx.Renew(e.From) })
	}
	switch {
	case !l.stillAdmits(e):
		_ = l.update(ctx, func(tx *tx) { tx.consume(a) })
	case e.Joined:
		l.answer(ctx, a, func(*tx) command.Reply {
			return reply(strings.TrimSpace(textJoined + "\n\n" + command.HearingLimit(l.platform())))
		})
	case e.Anonymous:
		l.answer(ctx, a, func(*tx) command.Reply { return reply(textAnonymous) })
	case e.Edited && e.Command != "":
		l.answer(ctx, a, func(*tx) command.Reply { return reply(textEditedCommand) })
	case isMessage(a):
		l.enqueue(ctx, a)
	case command.Name(e) == "" && e.Tap != nil:
		l.cardTapped(ctx, a)
	default:
		l.handleCommand(ctx, a)
	}
}
