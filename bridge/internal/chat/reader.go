package chat

import (
	"context"
	"errors"
	"slices"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/record"
)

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
	if err := r.routine.call(func() error { reading = l.queue.readings[m[0].ID]; return nil }); err != nil {
		return intake.Reading{}, err
	}
	if slices.Equal(reading.Refs, m.IDs()) { // it has been read, and no edit has come since
		return reading, nil
	}
	reader := intake.Reader{Transcribe: r.transcribe, Log: l.cfg.Log}
	reading = reader.Read(ctx, r.place(), m)
	if ctx.Err() != nil {
		return intake.Reading{}, context.Cause(ctx)
	}
	return reading, r.routine.call(func() error {
		l.queue.readings[m[0].ID] = reading
		if reading.Problems == "" {
			return nil
		}
		return l.update(r.ctx, func(tx *tx) {
			tx.say(bridge.Message{Text: card.Prose(reading.Problems),
				Answers: m[0].Event.ID, ReplyTo: m[0].Event.Message})
			if !reading.Usable {
				tx.consume(m...)
			}
		})
	})
}

func (r messageReader) place() intake.Place {
	cfg := r.loop.cfg
	place := intake.Place{Platform: r.loop.platform, Workspace: cfg.Workspace(r.chat.Key, r.run.Role),
		Folder: r.run.Folder, Member: r.run.Role == record.Member,
		NoWorkspace: errors.New("the disk is read-only, so there is no folder to keep it in")}
	if r.run.Role == record.Guest {
		place.Workspace, place.NoWorkspace = "", errors.New("only owners and members can send me files")
	}
	place.Saved = func(ctx context.Context, path string) {
		if err := cfg.Undo.Spare(ctx, place.Workspace, path); err != nil {
			cfg.Log.Warn("a sent file could not be set apart for /undo", "chat", r.chat.Key, "error", err)
		}
	}
	place.Blind = func(ctx context.Context) string {
		settings, err := settingsFor(cfg, r.chat, r.run)
		// A profile may have a model of its own, and the agent tells one that cannot see.
		if err != nil || r.run.Profile != "" {
			return ""
		}
		if _, info, err := cfg.Models.Open(ctx, settings.Model); err == nil && !info.Vision {
			return settings.Model
		}
		return ""
	}
	return place
}
