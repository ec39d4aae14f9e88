package chat

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
)

const (
	inboxPage = 200
	// urgentAfter is how long a /stop or a tap on a card waits behind a slow command before it passes.
	urgentAfter = 250 * time.Millisecond
)

// A backlog is the arrivals that have been read from a chat's inbox, and not yet handled.
type backlog struct {
	arrived   atomic.Bool // The inbox may hold more. Any goroutine may set this.
	arrivals  []record.Arrival
	lastRead  int64
	heldSince time.Time // when the first arrival began to wait
}

// read adds a page of the inbox, if something has arrived, and returns that page.
func (b *backlog) read(ctx context.Context, store Store, chat string) (page []record.Arrival) {
	if !b.arrived.Swap(false) {
		return nil
	}
	_ = store.Retry(ctx, func() (err error) {
		page, err = store.Arrivals(chat, b.lastRead, inboxPage)
		return err
	})
	if len(page) == inboxPage {
		b.arrived.Store(true)
	}
	if len(page) > 0 {
		b.arrivals, b.lastRead = append(b.arrivals, page...), page[len(page)-1].ID
	}
	return page
}

// take returns the next arrival to handle, or nil. While a command or the end of a run is still taking
// effect, the arrivals wait so that they meet the new state. An urgent one passes them after the pause.
func (b *backlog) take(chat *record.Chat, commanding bool) (next *record.Arrival, pause time.Duration) {
	ending := func(r *record.Run) bool { return r.State == record.Ending }
	i := 0
	switch {
	case len(b.arrivals) == 0:
		return nil, 0
	case commanding || slices.ContainsFunc(record.Runs(chat), ending):
		if i, pause = b.urgent(chat, commanding); i < 0 {
			return nil, pause
		}
	default:
		b.heldSince = time.Time{}
	}
	next = new(b.arrivals[i])
	b.arrivals = slices.Delete(b.arrivals, i, i+1)
	return next, 0
}

// urgent finds an arrival that may pass those before it, or returns -1.
func (b *backlog) urgent(chat *record.Chat, commanding bool) (i int, pause time.Duration) {
	if b.heldSince.IsZero() {
		b.heldSince = time.Now()
	}
	i = slices.IndexFunc(b.arrivals, func(a record.Arrival) bool {
		return a.Kind == record.CardDelivered || stopsOrSettles(chat, commanding, a.Event)
	})
	if i < 0 {
		return -1, 0
	}
	if left := urgentAfter - time.Since(b.heldSince); left > 0 {
		return -1, left
	}
	// A /stop also covers the messages before it, so those go first.
	message := slices.IndexFunc(b.arrivals[:i], isMessage)
	if message >= 0 && command.Name(b.arrivals[i].Event) == command.Stop {
		return message, 0
	}
	return i, 0
}

// stopsOrSettles reports whether e stops one of the chat's runs or answers one of its cards.
func stopsOrSettles(chat *record.Chat, commanding bool, e bridge.Event) bool {
	if e.Tap == nil {
		return e.Command == command.Stop && !e.Edited && (len(record.Runs(chat)) > 0 || commanding)
	}
	tap := card.ReadTap(e.Tap.Data)
	return tap.Command == command.Stop && findRun(chat, tap.Argument) != nil || findWait(chat, tap.Card).Card != nil
}
