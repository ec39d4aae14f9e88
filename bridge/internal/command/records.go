package command

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge/feature/schedule"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/secret"
)

const auditLines = 15

func showAudit(_ context.Context, c call) (Reply, error) {
	actions, err := c.cfg.Store.Audit(c.Chat.Key, auditLines)
	if len(actions) == 0 {
		return say("No action in this chat has needed permission yet."), err
	}
	r := say("**Recent actions**, newest first")
	for _, a := range actions {
		r.Text += fmt.Sprintf("\n\n%s\n%s, %s", markup.Code(markup.Visible(a.What)), schedule.Format(a.Time, c.zone()), card.Prose(a.Verdict))
	}
	return r, nil
}

func showMemory(_ context.Context, c call) (Reply, error) {
	if !c.Chat.At.Private {
		return Reply{Note: "Your notes are private. Send me /memory in a private chat."}, nil
	}
	notes, err := c.cfg.Store.Notes(c.user())
	if len(notes) == 0 {
		return say("I have no notes about you. Ask me to remember something."), err
	}
	var items []item
	for _, n := range slices.Backward(notes) {
		items = append(items, item{card.Prose(n.Text), c.button(n.Text, "forget", strconv.FormatInt(n.ID, 10))})
	}
	return c.listing("**What I remember about you**, newest first", "Delete", items, "memory"), nil
}

func forgetNote(ctx context.Context, c call) (Reply, error) {
	id, _ := strconv.ParseInt(c.arg, 10, 64)
	if err := c.cfg.Store.DeleteNote(c.user(), id); err != nil {
		return Reply{}, err
	}
	c.arg = ""
	return showMemory(ctx, c)
}

// export writes out the whole record, with what summaries have since replaced.
func export(ctx context.Context, c call) (Reply, error) {
	out := c.newText()
	err := c.cfg.Store.Entries(c.Chat.Conversation, 0, func(e journal.Entry) bool {
		_, err := fmt.Fprint(out, exported(e, c.cfg.Secrets))
		return err == nil && ctx.Err() == nil
	})
	if err != nil || out.content.Len() == 0 {
		return say("This conversation is empty."), err
	}
	return c.sendText(ctx, "conversation-"+c.Chat.Began.In(c.zone()).Format(time.DateOnly)+".md", out)
}

// exported is an entry as Markdown, or "" for one that a reader has no use for.
func exported(e journal.Entry, secrets secret.Set) (text string) {
	said := secrets.Hide(e.Text)
	switch {
	case e.Kind == journal.User:
		return "## User\n\n" + verbatim(said)
	case e.Kind == journal.Ended && e.Outcome != journal.Answered:
		return fmt.Sprintf("> Run %s. %s\n\n", e.Outcome, card.Prose(clip.Line(said, 300)))
	case e.Kind != journal.Assistant:
		return ""
	case said != "":
		text = "## Sayso\n\n" + verbatim(said)
	}
	for _, call := range e.Reply.Calls {
		line := clip.Line(secrets.Hide(call.Name+" "+call.Arguments), 300)
		text += "> Tool: " + markup.Code(markup.Printable(line)) + "\n\n"
	}
	return text
}

// verbatim is a block in which nothing counts as markup. It is indented, which a viewer
// undoes, so that no line of it looks like a heading of the export in a plain editor either.
func verbatim(text string) string {
	lineEnds := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n", "\u0085", "\n")
	return "  " + strings.ReplaceAll(markup.Fence("", lineEnds.Replace(text)), "\n", "\n  ") + "\n\n"
}
