package chat

import (
	"context"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge/internal/access"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/internal/platform"
	"github.com/sayso/sayso/internal/record"
)

// urgentAfter is how long a /stop or a tap on a card keeps its place behind a slow command.
const urgentAfter = 250 * time.Millisecond

// Route names the chat that an event belongs to, if its sender may use that.
// A tap belongs to the chat that made the button.
func Route(people *access.List, e platform.Event) (key string, admitted bool) {
	role := people.Role(e)
	if e.Tap == nil {
		return record.ChatKey(e.At, role != record.Owner && !e.At.Private), role != record.Stranger
	}
	forGuests := card.ReadTap(e.Tap.Data).ForGuests
	return record.ChatKey(e.At, forGuests), role == record.Owner || role != record.Stranger && forGuests != e.At.Private
}

// handleBacklog handles arrivals in order. While a command or the end of a run
// is still taking effect, the next ones wait, so that they meet the new state.
func (l *loop) handleBacklog(ctx context.Context) {
	var flood []record.Arrival
	for len(l.backlog) > 0 && ctx.Err() == nil {
		next := 0
		if !l.isSettling() {
			l.heldSince = time.Time{}
		} else if next = l.nextUrgent(); next < 0 {
			break
		}
		a := l.backlog[next]
		l.backlog = slices.Delete(l.backlog, next, next+1)
		if l.isFlood(a) {
			flood = append(flood, a)
		} else {
			l.handle(ctx, a)
		}
	}
	if len(flood) > 0 {
		l.refuseFlood(ctx, flood)
	}
}

func (l *loop) isSettling() bool {
	return l.routines[commandRoutine] != nil || slices.ContainsFunc(record.Runs(&l.chat), func(r *record.Run) bool { return r.State == record.Ending })
}

// nextUrgent finds an arrival in the backlog that may pass those before it, or returns -1.
func (l *loop) nextUrgent() int {
	if l.heldSince.IsZero() {
		l.heldSince = time.Now()
	}
	i := slices.IndexFunc(l.backlog, func(a record.Arrival) bool { return a.Delivery != nil || l.stopsOrSettles(a.Event) })
	if left := urgentAfter - time.Since(l.heldSince); i >= 0 && left > 0 {
		l.wakeIn(left)
		return -1
	}
	if i < 0 || command.Name(l.backlog[i].Event) != "stop" {
		return i
	}
	// A /stop also covers the messages before it, so those go first.
	if message := slices.IndexFunc(l.backlog[:i], isMessage); message >= 0 {
		return message
	}
	return i
}

// stopsOrSettles reports whether e stops one of the chat's runs or answers one of its cards.
func (l *loop) stopsOrSettles(e platform.Event) bool {
	if e.Tap == nil {
		return e.Command == "stop" && !e.Edited && (len(record.Runs(&l.chat)) > 0 || l.routines[commandRoutine] != nil)
	}
	tap := card.ReadTap(e.Tap.Data)
	return tap.Command == "stop" && findRun(&l.chat, tap.Argument) != nil || findWait(&l.chat, tap.Card).Card != nil
}

// fromPerson reports whether somebody typed or tapped a.
func fromPerson(a record.Arrival) bool {
	return a.Alarm == nil && a.Delivery == nil && a.JobEnd == nil && a.Cancelled == "" && a.SignedIn == ""
}

func isMessage(a record.Arrival) bool {
	e := a.Event
	return fromPerson(a) && e.Tap == nil && e.Command == "" && !e.Joined && !e.Anonymous
}

// isFlood reports whether a is one too many. What ends or settles a run never is.
func (l *loop) isFlood(a record.Arrival) bool {
	if !fromPerson(a) || l.stopsOrSettles(a.Event) {
		return false
	}
	return !l.floods.Allow() || isMessage(a) && len(l.queue) >= maxQueue
}

func (l *loop) refuseFlood(ctx context.Context, flood []record.Arrival) {
	tell := l.floods.Refuse()
	_ = l.update(ctx, func(tx *tx) {
		tx.consume(flood...)
		if tell {
			tx.say(platform.Message{Text: textFlood, Answers: flood[0].Event.ID})
		}
	})
	for _, a := range flood {
		l.cfg.Sender.Acknowledge(a.Event, noteFlood)
	}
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
	switch key, admitted := Route(l.people, e); {
	case !admitted || key != l.key: // the sender's role has changed since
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
