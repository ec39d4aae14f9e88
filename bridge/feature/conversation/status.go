package conversation

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
)

func (f feature) showStatus(ctx context.Context, c command.Call) (command.Reply, error) {
	var r command.Reply
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	switch waiting := firstCard(c.Chat); {
	case waiting != nil:
		add("**Waiting for you** until %s", human.Time(waiting.Expires, c.Zone()))
		r.Buttons = [][]bridge.Button{{command.ShowCardButton(c.Chat.Key)}}
	case c.Chat.Run.ID != "":
		add("**Working** for %s", time.Since(c.Chat.Run.Started).Round(time.Second))
	default:
		add("**Idle**")
	}
	for _, run := range c.Chat.Others {
		add("↳ %s (%s)", card.Prose(clip.Line(run.Title, 60)), run.State)
	}
	if n := c.Jobs; n > 0 {
		add("In the background: %s; see /jobs", human.Plural(n, "job"))
	}
	profile := c.Profile()
	if c.Assignment.Profile != "" {
		add("Agent: %s", card.Prose(c.Assignment.Profile))
	}
	model := cmp.Or(profile.Model, c.Settings.Model)
	add("Model: %s", markup.Code(model))
	if _, info, err := f.Models.Open(ctx, model); err != nil {
		add("⚠️ %s", card.Prose(err.Error()))
	} else if used, err := f.Agent.Measure(ctx, c.Assignment, c.Settings, info); err == nil {
		add("Reasoning: %s", command.ReasoningOf(info, cmp.Or(profile.Reasoning, c.Settings.Reasoning)))
		add("Next request: about %s of %s tokens", human.Count(used), human.Count(info.Window))
	}
	if c.Role == record.Owner {
		add("Folder: %s", command.FolderName(c.Chat.Folder))
		add("Runs without a tap: up to %s", cmp.Or(profile.Policy, c.Settings.Gate.Policy))
		if c.Chat.Run.Allowed {
			add("This task may also change the workspace.")
		}
		if err := f.Confinement(); err != nil {
			add("⚠️ Commands are not confined, so each one asks: %s", card.Prose(err.Error()))
		}
	}
	if f.Volatile {
		add("⚠️ The disk is read-only: a restart loses conversations, cards and reminders.")
	}
	r.Text = strings.Join(lines, "\n")
	return r, nil
}
