package command

import (
	"context"
	"slices"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/record"
)

// listen answers in the open, so that the group knows when its talk is kept.
func listen(_ context.Context, c call) (Reply, error) {
	arg := strings.ToLower(c.arg)
	on := c.cfg.Talk.Listens(c.Chat.At)
	switch {
	case c.Chat.At.Private:
		return Reply{Note: "/listen is for groups. Here I read all that you write."}, nil
	case slices.Contains([]string{"on", "off"}, arg):
		on = arg == "on"
		if err := c.cfg.Talk.Listen(c.Chat.At, on); err != nil {
			return Reply{}, err
		}
	}
	if !on {
		return say("I am not listening here: I keep nothing but what is addressed to me. An owner can send `/listen on`."), nil
	}
	r := say("👂 I am listening here. I keep the last %d messages for %.0f hours, and the AI model reads them when someone asks me something. "+
		"An owner can send `/listen off`, which deletes them.", intake.MaxTalk, record.KeepTalk.Hours())
	if limit := HearingLimit(c.cfg.Platforms[c.Chat.At.Platform]); limit != "" {
		r.Text += "\n\n⚠️ " + limit
	}
	return r, nil
}

// HearingLimit says, in Markdown, what a platform keeps from the bot in groups, or "" if nothing.
func HearingLimit(p bridge.Platform) string {
	if limited, ok := p.(bridge.Limited); ok {
		return limited.HearingLimit()
	}
	return ""
}
