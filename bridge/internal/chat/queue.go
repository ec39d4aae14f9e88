package chat

import (
	"context"
	"slices"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/record"
)

const maxQueue = 50 // messages of one chat that wait for a run

// A queue is the arrivals that have been handled, and stay in the inbox until a run takes them.
type queue struct {
	messages []record.Arrival // people's, and the reports of jobs
	payloads []record.Arrival // calls of triggers, which wait for the run before them
	// readings holds the messages that have been fetched and converted, by their first arrival.
	readings map[int64]intake.Reading
}

func (q *queue) drop(consumed []int64) {
	gone := func(a record.Arrival) bool { return slices.Contains(consumed, a.ID) }
	q.messages, q.payloads = slices.DeleteFunc(q.messages, gone), slices.DeleteFunc(q.payloads, gone)
	for _, id := range consumed {
		delete(q.readings, id)
	}
}

func (q *queue) holds(id int64) bool {
	return slices.ContainsFunc(q.messages, func(a record.Arrival) bool { return a.ID == id })
}

func sentBy(u bridge.User) func(record.Arrival) bool {
	return func(a record.Arrival) bool { return a.Kind == record.FromPerson && a.Event.From.ID == u.ID }
}

// tellOfWait tells the sender of a message if it will take a while until a run reads it.
func tellOfWait(tx *tx, a record.Arrival) {
	if text := whyItWaits(tx.loop.replies(), a); text != "" && a.ID > tx.chat.Run.Told {
		tx.chat.Run.Told = a.ID
		tx.say(bridge.Message{Text: text, Answers: a.Event.ID, ReplyTo: a.Event.Message})
	}
}

// whyItWaits returns what to tell the sender of a message that must wait, or "". Only a card or a sub-agent that is
// older than the message counts. A restart queues the message again, and would otherwise apologise for its own card.
func whyItWaits(r replies, a record.Arrival) string {
	run := r.chat.Run
	earlierCard := func(w record.Wait) bool {
		return w.Card != nil && rootOf(r.chat, w.Run).ID == run.ID && a.Received.After(w.Card.Asked)
	}
	earlierSubAgent := func(sub *record.Run) bool { return a.Received.After(sub.Started) }
	switch {
	case run.State != record.Waiting || a.Event.Edited || r.cardFor(a).Card != nil:
	case slices.ContainsFunc(r.chat.Waits, earlierCard):
		return textBehindCard
	case slices.ContainsFunc(children(r.chat, run.ID), earlierSubAgent):
		return textBehindSubAgents
	}
	return ""
}

// noteEdits turns edits of messages that have been read into news, unless a run is there to take them.
// An edit starts no run.
func noteEdits(tx *tx) {
	queued := tx.loop.queue.messages
	for _, a := range queued {
		e := a.Event
		if e.Edited && e.From.ID != tx.chat.Run.By.ID && !slices.ContainsFunc(queued, intake.EditedBy(a)) {
			tx.consume(a)
			tx.addNews(record.News{Text: intake.Name(e.From) + ": " + intake.Correction(e)})
		}
	}
}

// beginForQueue starts a run for the oldest message, if the foreground is free.
func beginForQueue(ctx context.Context, l *loop) {
	if l.chat.Run.ID != "" {
		return
	}
	r := l.replies()
	startsRun := func(a record.Arrival) bool { return r.cardFor(a).Card == nil && !endsChain(l.chat, a) }
	oldest := slices.IndexFunc(r.queued, startsRun)
	if oldest < 0 {
		return
	}
	first := r.queued[oldest]
	theirs := r.requests(first.Event.From)
	if _, hold := intake.Gather(theirs); hold > 0 {
		l.wakeIn(hold) // What came before the partial message may be a comment on it.
		return
	}
	if !l.stillAdmits(first.Event) {
		_ = l.update(ctx, func(tx *tx) { tx.consume(theirs...) })
		l.wakeIn(0)
		return
	}
	// The run is stored with its first step, which saves a flush. A crash before
	// then loses nothing, as the message is still in the inbox and starts a new run.
	l.changeUnstored(func(c *record.Chat) {
		c.Run = newRun(l.cfg, c, first.Event.From, l.people.Role(first.Event))
		c.Run.Message = first.Event.Message
		c.Failed = record.Run{}
		extendChain(c, first)
	})
	if first.Received.Before(l.cfg.Started) {
		// This message may be what ended the last process, so the run is stored at once for its crashes to be counted.
		_ = l.update(ctx, func(*tx) {})
	}
	l.tend(ctx, shareZone)
}

// shareZone gives a person the time zone of their private chat, if they have none. Format 1 kept zones only for chats.
func shareZone(tx *tx) {
	if !tx.chat.At.Private || tx.chat.Zone == "" {
		return
	}
	user := record.UserKey(tx.chat.At, tx.chat.Run.By)
	if zone, err := tx.cfg.Store.Value(record.ZoneScope, user); zone == "" && err == nil {
		tx.setValue(record.ZoneScope, user, tx.chat.Zone)
	}
}
