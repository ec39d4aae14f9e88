package people

import (
	"context"
	"slices"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/internal/intake"
)

// listen answers in the open, so that the group knows when its talk is kept.
func (f *feature) listen(_ context.Context, c command.Call) (command.Reply, error) {
	arg := strings.ToLower(c.Arg)
	on := f.Talk.Listens(c.Chat.At)
	switch {
	case c.Chat.At.Private:
		return command.Reply{Note: "/listen is for groups. Here I read all that you write."}, nil
	case slices.Contains([]string{"on", "off"}, arg):
		on = arg == "on"
		if err := f.Talk.Listen(c.Chat.At, on); err != nil {
			return command.Reply{}, err
		}
	}
	if !on {
		return command.Say("I am not listening here: I keep nothing but what is addressed to me. " +
			"An owner can send `/listen on`."), nil
	}
	r := command.Say("👂 I am listening here. I keep the last %d messages for %.0f hours, "+
		"and the AI model reads them when someone asks me something. "+
		"An owner can send `/listen off`, which deletes them.", intake.MaxTalk, bridge.KeepTalk.Hours())
	if limit := command.HearingLimit(c.Platform); limit != "" {
		r.Text += "\n\n⚠️ " + limit
	}
	return r, nil
}
