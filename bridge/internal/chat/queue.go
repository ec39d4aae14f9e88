package chat

import (
	"context"
	"errors"
	"slices"

	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/internal/platform"
	"github.com/sayso/sayso/internal/record"
)

const maxQueue = 50 // messages of one chat that wait for a run

func sentBy(u platform.User) func(record.Arrival) bool {
	return func(a record.Arrival) bool { return a.Event.From.ID == u.ID && a.JobEnd == nil }
}

// enqueue keeps a message for a run, and tells its sender if that will take a while.
func (l *loop) enqueue(ctx context.Context, a record.Arrival) {
	l.queue = append(l.queue, a)
	if text := l.whyItWaits(a); text != "" && a.ID > l.chat.Run.Told {
		_ = l.update(ctx, func(tx *tx) {
			tx.chat.Run.Told = a.ID
			tx.say(platform.Message{Text: text, Answers: a.Event.ID, ReplyTo: a.Event.Message})
		})
	}
}

// whyItWaits names what held the foreground when a message came, or is "". Each new loop reads
// the queued messages again, so a wait that began after the message does not count.
func (l *loop) whyItWaits(a record.Arrival) string {
	run := l.chat.Run
	earlierCard := func(w record.Wait) bool {
		return w.Card != nil && rootOf(&l.chat, w.Run).ID == run.ID && a.Received.After(w.Card.Asked)
	}
	switch {
	case run.State != record.Waiting || a.Event.Edited || l.cardFor(a).Card != nil:
	case slices.ContainsFunc(l.chat.Waits, earlierCard):
		return textBehindCard
	case slices.ContainsFunc(children(&l.chat, run.ID), func(r *record.Run) bool { return a.Received.After(r.Started) }):
		return textBehindSubAgents
	}
	return ""
}

// messagesFor returns the whole messages that wait for a person's run.
func (l *loop) messagesFor(by platform.User) []intake.Message {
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
	oldest := slices.IndexFunc(l.queue, func(a record.Arrival) bool { return l.cardFor(a).Card == nil })
	if oldest < 0 {
		return
	}
	first := l.queue[oldest]
	theirs := l.requests(first.Event.From)
	if _, hold := intake.Gather(theirs); hold > 0 {
		l.wakeIn(hold) // what came before the partial message may be a comment on it
		return
	}
	if key, admitted := Route(l.people, first.Event); !admitted || key != l.key { // the sender's role has changed since
		_ = l.update(ctx, func(tx *tx) { tx.consume(theirs...) })
		l.wakeIn(0)
		return
	}
	// The run is stored with its first step, which saves a flush. Until then its message stands for it.
	l.chat.Run = newRun(l.cfg, &l.chat, first.Event.From, l.people.Role(first.Event))
	l.chat.Failed = record.Run{}
	l.chat.Run.Message = first.Event.Message
	if first.Received.Before(l.cfg.Started) { // it may be what ended the last process, so its crashes must be counted
		_ = l.update(ctx, func(*tx) {})
	}
	l.shareZone(ctx, first.Event.From)
}

// shareZone makes the zone of a private chat its person's, if it was set before people had their own.
func (l *loop) shareZone(ctx context.Context, by platform.User) {
	if !l.chat.At.Private || l.chat.Zone == "" {
		return
	}
	user := record.UserKey(l.chat.At, by)
	if zone, err := l.cfg.Scheduler.ZoneOf(user); zone == "" && err == nil {
		_ = l.update(ctx, func(tx *tx) { tx.change.Tags = l.cfg.Scheduler.ZoneTag(user, l.chat.Zone) })
	}
}

// A messageReader reads queued messages on a routine.
type messageReader struct {
	ctx     context.Context // the loop's
	loop    *loop
	routine *routine
	chat    *record.Chat
	run     record.Run
}

// read fetches and converts a message, once. What cannot be passed on is
// explained to the sender, and if that is all of it, the message is consumed.
func (r messageReader) read(ctx context.Context, m intake.Message) (reading intake.Reading, err error) {
	l := r.loop
	if err := r.routine.call(func() error { reading = l.readings[m[0].ID]; return nil }); err != nil || slices.Equal(reading.Refs, m.IDs()) {
		return reading, err
	}
	reading = l.cfg.Reader.Read(ctx, r.place(), m)
	if ctx.Err() != nil {
		return intake.Reading{}, context.Cause(ctx)
	}
	return reading, r.routine.call(func() error {
		l.readings[m[0].ID] = reading
		if reading.Problems == "" {
			return nil
		}
		return l.update(r.ctx, func(tx *tx) {
			tx.say(platform.Message{Text: card.Prose(reading.Problems), Answers: m[0].Event.ID, ReplyTo: m[0].Event.Message})
			if !reading.Usable {
				tx.consume(m...)
			}
		})
	})
}

func (r messageReader) place() intake.Place {
	cfg := r.loop.cfg
	place := intake.Place{Platform: r.loop.platform(), Workspace: cfg.Workspace(r.chat.Key, r.run.Role), Folder: r.run.Folder,
		NoWorkspace: errors.New("the disk is read-only, so there is no folder to keep it in")}
	if r.run.Role == record.Guest {
		place.Workspace, place.NoWorkspace = "", errors.New("only owners and members can send me files")
	}
	place.Blind = func(ctx context.Context) string {
		settings, err := settingsFor(cfg, r.chat, r.run)
		if err != nil || r.run.Profile != "" { // a profile may have a model of its own, and the agent tells one that cannot see
			return ""
		}
		if _, info, err := cfg.Models.Open(ctx, settings.Model); err == nil && !info.Vision {
			return settings.Model
		}
		return ""
	}
	return place
}
