package bridge

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/files"
)

const stillBusy = "I am still on the last request. Let it finish, or /stop it first."

func newConversation(_ context.Context, c call) (reply, error) {
	end, stopped := c.ending(journal.Stopped, "A new conversation began.", c.from)
	r := say("New conversation.")
	if stopped {
		r = say("Stopped. New conversation.")
	}
	return r.with(func(tx *tx) { end(tx); tx.renew() }), nil
}

func stopRun(_ context.Context, c call) (reply, error) {
	if c.tapped && c.arg != c.state().Run.ID {
		return reply{note: "That run has ended."}, nil
	}
	end, stopped := c.ending(journal.Stopped, "Stopped by "+c.from.ID+".", c.from)
	if !stopped {
		return reply{note: "Nothing is running."}, nil
	}
	return reply{Message: Message{Text: "Stopped."}, apart: true, apply: end}, nil
}

func retry(_ context.Context, c call) (reply, error) {
	failed := c.state().Failed
	if failed.ID == "" || failed.ID != c.arg {
		return reply{note: "The conversation has moved on since then."}, nil
	}
	return say("↻ Trying again.").with(func(tx *tx) { tx.begin(c.from, failed.Compact) }), nil
}

func compact(_ context.Context, c call) (reply, error) {
	if c.state().Run.ID != "" {
		return reply{note: stillBusy}, nil
	}
	return say("Summarising…").with(func(tx *tx) { tx.begin(c.from, true) }), nil
}

// begin starts a run that needs no message.
func (tx *tx) begin(by User, compact bool) {
	tx.Run, tx.Failed = newRun(by), run{}
	tx.Run.Begun, tx.Run.Compact = true, compact
}

func showStatus(ctx context.Context, c call) (reply, error) {
	chat := c.state()
	settings, err := c.settings()
	if err != nil {
		return reply{}, err
	}
	var r reply
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	switch {
	case chat.Card.ID != "":
		add("**Waiting for you** until %s", when(chat.Card.Expires, tools.Location(settings.Zone)))
		r.Buttons = [][]Button{{chat.button("Show the card", "card", chat.Card.ID)}}
	case chat.Run.ID != "":
		add("**Working** for %s", time.Since(chat.Run.Started).Round(time.Second))
	default:
		add("**Idle**")
	}
	add("Model: %s", markup.Code(settings.Model))
	if _, info, err := c.cfg.Models.Open(ctx, settings.Model); err != nil {
		add("⚠️ %s", markup.Escape(err.Error()))
	} else if used, err := c.agent.Fill(chat.Conversation, info); err == nil {
		add("Reasoning: %s", reasoningOf(info, settings.Reasoning))
		add("Conversation: about %s of %s tokens", clip.Count(used), clip.Count(info.Window))
	}
	if !chat.guest() {
		add("Runs without a tap: up to %s", settings.Gate.Policy)
		if err := c.cfg.Confinement(); err != nil {
			add("⚠️ Commands are not confined, so each one asks: %s", markup.Escape(err.Error()))
		}
	}
	if c.cfg.Volatile {
		add("⚠️ The disk is read-only: a restart loses conversations, cards and reminders.")
	}
	r.Text = strings.Join(lines, "\n")
	return r, nil
}

// undoChange restores the newest change. Its button skips one that cannot be restored.
func undoChange(_ context.Context, c call) (reply, error) {
	const caveat = "Only file tools can be undone, not commands."
	chat := c.state()
	id, record, err := c.cfg.Store.LastUndo(c.key)
	drop := func(tx *tx) { tx.change.Undone = id }
	switch name := strconv.FormatInt(id, 10); {
	case err != nil:
		return reply{}, err
	case c.tapped && c.arg != name:
		return reply{note: "That change is no longer the newest."}, nil
	case c.tapped:
		return say("Skipped. /undo now goes on with the change before it.").with(drop), nil
	case id == 0:
		return say("There is no file change to undo. %s", caveat), nil
	case chat.Run.ID != "":
		return reply{note: stillBusy}, nil
	}
	what, err := files.Undo(c.cfg.Workspace(c.key), record)
	if err != nil {
		r := say("I changed nothing: %s", markup.Escape(markup.Visible(err.Error())))
		r.Buttons = [][]Button{{chat.button("Skip this change", "undo", strconv.FormatInt(id, 10))}}
		return r, nil //nolint:nilerr // the reply explains it
	}
	step, err := c.agent.Advise(chat.Conversation, "The user ran /undo. "+what)
	return say("↩️ %s\n%s", markup.Escape(markup.Visible(what)), caveat).with(func(tx *tx) {
		drop(tx)
		if err == nil {
			tx.change.Steps = append(tx.change.Steps, step)
		}
	}), nil
}
