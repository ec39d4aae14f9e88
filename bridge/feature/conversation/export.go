package conversation

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/secret"
)

// export writes out the whole record, with what summaries have since replaced.
func (f feature) export(ctx context.Context, c command.Call) (command.Reply, error) {
	out := c.NewText()
	err := f.Store.Entries(c.Chat.Conversation, 0, func(e journal.Entry) bool {
		_, err := fmt.Fprint(out, exported(e, f.Secrets))
		return err == nil && ctx.Err() == nil
	})
	if err != nil || out.Len() == 0 {
		return command.Say("This conversation is empty."), err
	}
	return c.SendText(ctx, "conversation-"+c.Chat.Began.In(c.Zone()).Format(time.DateOnly)+".md", out)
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
