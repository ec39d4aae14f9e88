package chat

import (
	"context"
	"slices"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/record"
)

const maxQueue = 50 // messages of one chat that wait for a run

func sentBy(u bridge.User) func(record.Arrival) bool {
	return func(a record.Arrival) bool { return a.Event.From.ID == u.ID && a.JobEnd == nil }
}

// enqueue keeps a message for a run, and tells its sender if that will take a while.
func (l *loop) enqueue(ctx context.Context, a record.Arrival) {
	l.queue = append(l.queue, a)
	if text := l.whyItWaits(a); text != "" && a.ID > l.chat.Run.Told {
		_ = l.update(ctx, func(tx *tx) {
			tx.chat.Run.Told = a.ID
			tx.say(bridge.Message{Text: text, Answers: a.Event.ID, ReplyTo: a.Event.Message})
		})
	}
}

// whyItWaits returns what to tell the sender of a message that must wait, or "". Each new loop
// reads the queued messages again, so a wait that began after the message came does not count.
func (l *loop) whyItWaits(a record.Arrival) string {
	run := l.chat.Run
	earlierCard := func(w record.Wait) bool {
		return w.Card != nil && rootOf(l.chat, w.Run).ID == run.ID && a.Received.After(w.Card.Asked)
	}
	switch {
	case run.State != record.Waiting || a.Event.Edited || l.cardFor(a).Card != nil:
	case slices.ContainsFunc(l.chat.Waits, earlierCard):
		return textBehindCard
	case slices.ContainsFunc(children(l.chat, run.ID), func(r *record.Run) bool { return a.Received.After(r.Started) }):
		return textBehindSubAgents
	}
	return ""
}

// messagesFor returns the whole messages that wait for a person's run.
func (l *loop) messagesFor(by bridge.User) []intake.Message {
	messages, _ := intake.Gather(l.requests(by))
	return messages
}

// noteEdits turns edits of messages that have been read into news, unless a run is there to take them. An edit starts no run.
func (l *loop) noteEdits(ctx context.Context) {
	for _, a := range slices.Clone(l.queue) {
		if a.Event.Edited && a.Event.From.ID != l.chat.Run.By.ID && !slices.ContainsFunc(l.queue, intake.EditedBy(a)) {
			_ = l.update(ctx, func(tx *tx) {
				tx.consume(a)
				tx.addNews(intake.Name(a.Event.From)+": "+intake.Correction(a.Event), false)
			})
		}
	}
}

// beginForQueue starts a run for the oldest message, if the foreground is free.
func (l *loop) beginForQueue(ctx context.Context) {
	if l.chat.Run.ID != "" {
		return
	}
	startsRun := func(a record.Arrival) bool { return l.cardFor(a).Card == nil && !endsChain(l.chat, a) }
	oldest := slices.IndexFunc(l.queue, startsRun)
	if oldest < 0 {
		return
	}
	first := l.queue[oldest]
	theirs := l.requests(first.Event.From)
	if _, hold := intake.Gather(theirs); hold > 0 {
		l.wakeIn(hold) // what came before the partial message may be a comment on it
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
	l.shareZone(ctx, first.Event.From)
}

// shareZone gives a person the time zone of their private chat, if they have none. Format 1 kept zones only for chats.
func (l *loop) shareZone(ctx context.Context, by bridge.User) {
	if !l.chat.At.Private || l.chat.Zone == "" {
		return
	}
	user := record.UserKey(l.chat.At, by)
	if zone, err := l.cfg.Scheduler.ZoneOf(user); zone == "" && err == nil {
		_ = l.update(ctx, func(tx *tx) { tx.change.Tags = l.cfg.Scheduler.ZoneTag(user, l.chat.Zone) })
	}
}
