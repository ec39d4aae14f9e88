package chat

import (
	"slices"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/internal/delivery"
	"github.com/sayso/sayso/bridge/record"
)

// A display shows the progress of a chat's run in the foreground, as one message that changes.
type display struct {
	sender *delivery.Sender
	shown  *progress // nil while nothing shows
	at     bridge.Address
}

// show starts showing p, unless another progress shows already. It returns the one that shows.
func (d *display) show(c *record.Chat, p *progress) *progress {
	if d.shown == nil && p != nil {
		d.shown, d.at = p, c.At
		d.sender.StartPreview(delivery.Preview{To: c.At, Tag: p.run, Render: p.render,
			Stop: card.CommandButton(c.Key, "Stop", command.Stop, p.run)})
	}
	return d.shown
}

func (d *display) hide() {
	if d.shown != nil {
		d.sender.EndPreview(d.at, d.shown.run)
		d.shown = nil
	}
}

// closeProgress turns a run's progress message into text, or removes it if there is none.
func (tx *tx) closeProgress(run record.Run, text string) {
	// The updates must stop before the commit. Otherwise one could overwrite the closed message.
	tx.loop.display.hide()
	switch {
	case time.Since(run.Started) < delivery.ShowAfter: // it was hidden before it could show
	case text == "":
		tx.post(record.Post{Op: record.Delete, Tag: run.ID})
	default:
		tx.post(record.Post{Op: record.Edit, Tag: run.ID, Message: bridge.Message{Text: text}})
	}
}

// closeIdleProgress removes the progress message once the run in the foreground only waits for people.
func (tx *tx) closeIdleProgress() {
	run := tx.chat.Run
	atWork := func(r *record.Run) bool { return r.State != record.Waiting && !isAsking(tx.chat, r.ID) }
	if tx.loop.display.shown != nil && run.ID != "" && !slices.ContainsFunc(family(tx.chat, run.ID), atWork) {
		tx.closeProgress(run, "")
	}
}
