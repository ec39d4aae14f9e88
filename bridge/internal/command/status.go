package command

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/feature/schedule"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
)

func showStatus(ctx context.Context, c call) (Reply, error) {
	var r Reply
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	switch waiting := firstCard(c.Chat); {
	case waiting != nil:
		add("**Waiting for you** until %s", schedule.Format(waiting.Expires, c.zone()))
		r.Buttons = [][]bridge.Button{{ShowCardButton(c.Chat.Key)}}
	case c.Chat.Run.ID != "":
		add("**Working** for %s", time.Since(c.Chat.Run.Started).Round(time.Second))
	default:
		add("**Idle**")
	}
	for _, run := range c.Chat.Others {
		add("↳ %s (%s)", card.Prose(clip.Line(run.Title, 60)), run.State)
	}
	if n := len(c.cfg.Jobs.List(c.Chat.Key)); n > 0 {
		add("In the background: %s; see /jobs", human.Plural(n, "job"))
	}
	profile := c.profile()
	if c.Assignment.Profile != "" {
		add("Agent: %s", card.Prose(c.Assignment.Profile))
	}
	model := cmp.Or(profile.Model, c.Settings.Model)
	add("Model: %s", markup.Code(model))
	if _, info, err := c.cfg.Models.Open(ctx, model); err != nil {
		add("⚠️ %s", card.Prose(err.Error()))
	} else if used, err := c.cfg.Agent.Measure(ctx, c.Assignment, c.Settings, info); err == nil {
		add("Reasoning: %s", reasoningOf(info, cmp.Or(profile.Reasoning, c.Settings.Reasoning)))
		add("Next request: about %s of %s tokens", human.Count(used), human.Count(info.Window))
	}
	if c.Role == record.Owner {
		add("Folder: %s", folderName(c.Chat.Folder))
		add("Runs without a tap: up to %s", cmp.Or(profile.Policy, c.Settings.Gate.Policy))
		if c.Chat.Run.Allowed {
			add("This task may also change the workspace.")
		}
		if err := c.cfg.Confinement(); err != nil {
			add("⚠️ Commands are not confined, so each one asks: %s", card.Prose(err.Error()))
		}
	}
	if c.cfg.Volatile {
		add("⚠️ The disk is read-only: a restart loses conversations, cards and reminders.")
	}
	r.Text = strings.Join(lines, "\n")
	return r, nil
}
