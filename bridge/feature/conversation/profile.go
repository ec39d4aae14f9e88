package conversation

import (
	"cmp"
	"context"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
)

// noProfile is what /agent takes to leave a profile.
const noProfile = "none"

// chooseAgent takes a profile's name, or a button's digest of one.
func (f feature) chooseAgent(_ context.Context, c command.Call) (command.Reply, error) {
	profiles, broken := f.Agent.Profiles()
	use := func(name string) func(*record.Chat) { return func(chat *record.Chat) { chat.Profile = name } }
	for _, p := range profiles {
		if strings.EqualFold(p.Name, c.Arg) || command.ShortID(p.Name) == c.Arg {
			about := card.Prose(clip.Line(p.Description, 200))
			r := command.Say("Agent: **%s**\n%s%s", card.Prose(p.Name), about, c.FromNextRequest())
			return r.With(use(p.Name)), nil
		}
	}
	if strings.EqualFold(c.Arg, noProfile) {
		text := "This chat uses no profile now."
		if f.DefaultProfile != "" {
			text = "This chat is back on **" + card.Prose(f.DefaultProfile) + "**, which Sayso was started with."
		}
		return command.Say("%s%s", text, c.FromNextRequest()).With(use("")), nil
	}
	r := command.Say("Agent: **%s**", card.Prose(cmp.Or(c.Assignment.Profile, noProfile)))
	if c.Arg != "" {
		r.Text = "There is no such profile. " + r.Text
	}
	if len(profiles) == 0 {
		r.Text += "\nThe operator can add profiles to `SAYSO_AGENTS_DIR`."
	}
	for _, p := range profiles[:min(len(profiles), command.MaxChoices)] {
		r.Text += "\n- " + card.Prose(p.Name+": "+clip.Line(p.Description, 60))
		r.Choices = append(r.Choices, c.Button(p.Name, "agent", command.ShortID(p.Name)))
	}
	for _, err := range broken[:min(len(broken), command.MaxChoices)] {
		r.Text += "\n\n⚠️ Skipped: " + card.Prose(clip.Line(err.Error(), 200))
	}
	if c.Chat.Profile != "" {
		r.Buttons = [][]bridge.Button{{c.Button("No profile", "agent", noProfile)}}
	}
	return r, nil
}
