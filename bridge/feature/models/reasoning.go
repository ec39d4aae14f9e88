package models

import (
	"context"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/providers"
)

func (f feature) chooseReasoning(ctx context.Context, c command.Call) (command.Reply, error) {
	var r command.Reply
	level := c.Settings.Reasoning
	if level.UnmarshalText([]byte(strings.ToLower(c.Arg))) == nil {
		r = command.Say("Reasoning: **%s**", level).With(func(chat *record.Chat) { chat.Reasoning = level })
	} else {
		r = command.Say("Reasoning: **%s**\nMore is slower and costs more. Pick a level.", level)
		r.Buttons = [][]bridge.Button{command.Options(c, "reasoning", providers.Levels(), level)}
	}
	if _, info, err := f.Models.Open(ctx, c.Settings.Model); err == nil && !info.Reasons {
		r.Text += "\n" + markup.Code(c.Settings.Model) + " does not reason, so this applies only to other models."
	}
	if profile := c.Profile(); profile.Reasoning != "" {
		r.Text += command.Overruled(profile)
	}
	return r, nil
}
