package chat

import (
	"context"
	"slices"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
)

// urgentAfter is how long a /stop or a tap on a card waits behind a slow command before it passes.
const urgentAfter = 250 * time.Millisecond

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

// isSettling reports whether a command or the end of a run is still taking effect.
func (l *loop) isSettling() bool {
	ending := func(r *record.Run) bool { return r.State == record.Ending }
	return l.routines[commandRoutine] != nil || slices.ContainsFunc(record.Runs(l.chat), ending)
}

// nextUrgent finds an arrival in the backlog that may pass those before it, or returns -1.
func (l *loop) nextUrgent() int {
	if l.heldSince.IsZero() {
		l.heldSince = time.Now()
	}
	i := slices.IndexFunc(l.backlog, func(a record.Arrival) bool { return a.Delivery != nil || l.stopsOrSettles(a.Event) })
	if i < 0 {
		return -1
	}
	if left := urgentAfter - time.Since(l.heldSince); left > 0 {
		l.wakeIn(left)
		return -1
	}
	if command.Name(l.backlog[i].Event) != "stop" {
		return i
	}
	// A /stop also covers the messages before it, so those go first.
	if message := slices.IndexFunc(l.backlog[:i], isMessage); message >= 0 {
		return message
	}
	return i
}

// stopsOrSettles reports whether e stops one of the chat's runs or answers one of its cards.
func (l *loop) stopsOrSettles(e bridge.Event) bool {
	if e.Tap == nil {
		return e.Command == "stop" && !e.Edited && (len(record.Runs(l.chat)) > 0 || l.routines[commandRoutine] != nil)
	}
	tap := card.ReadTap(e.Tap.Data)
	return tap.Command == "stop" && findRun(l.chat, tap.Argument) != nil || findWait(l.chat, tap.Card).Card != nil
}

// isFlood counts a, and reports whether it is past the chat's limits. A /stop or a tap on an open card always passes.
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
			tx.say(bridge.Message{Text: textFlood, Answers: flood[0].Event.ID})
		}
	})
	for _, a := range flood {
		l.cfg.Sender.Acknowledge(a.Event, noteFlood)
	}
}
