package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
)

// noProfile is what /agent takes to leave a profile.
const noProfile = "none"

// chooseAgent takes a profile's name, or a button's digest of one.
func chooseAgent(_ context.Context, c call) (Reply, error) {
	profiles, broken := c.cfg.Agent.Profiles()
	use := func(name string) func(*record.Chat) { return func(chat *record.Chat) { chat.Profile = name } }
	for _, p := range profiles {
		if strings.EqualFold(p.Name, c.arg) || shortID(p.Name) == c.arg {
			return say("Agent: **%s**\n%s%s", card.Prose(p.Name), card.Prose(clip.Line(p.Description, 200)), c.fromNextRequest()).with(use(p.Name)), nil
		}
	}
	if strings.EqualFold(c.arg, noProfile) {
		text := "This chat uses no profile now."
		if c.cfg.Profile != "" {
			text = "This chat is back on **" + card.Prose(c.cfg.Profile) + "**, which Sayso was started with."
		}
		return say("%s%s", text, c.fromNextRequest()).with(use("")), nil
	}
	r := say("Agent: **%s**", card.Prose(cmp.Or(c.Assignment.Profile, noProfile)))
	if c.arg != "" {
		r.Text = "There is no such profile. " + r.Text
	}
	if len(profiles) == 0 {
		r.Text += "\nThe operator can add profiles to `SAYSO_AGENTS_DIR`."
	}
	for _, p := range profiles[:min(len(profiles), maxChoices)] {
		r.Text += "\n- " + card.Prose(p.Name+": "+clip.Line(p.Description, 60))
		r.Choices = append(r.Choices, c.button(p.Name, "agent", shortID(p.Name)))
	}
	for _, err := range broken[:min(len(broken), maxChoices)] {
		r.Text += "\n\n⚠️ Skipped: " + card.Prose(clip.Line(err.Error(), 200))
	}
	if c.Chat.Profile != "" {
		r.Buttons = [][]bridge.Button{{c.button("No profile", "agent", noProfile)}}
	}
	return r, nil
}

// profile is the chat's agent profile, or the zero one.
func (c call) profile() agent.Profile {
	if c.Assignment.Profile != "" {
		profiles, _ := c.cfg.Agent.Profiles()
		if i := slices.IndexFunc(profiles, func(p agent.Profile) bool { return strings.EqualFold(p.Name, c.Assignment.Profile) }); i >= 0 {
			return profiles[i]
		}
	}
	return agent.Profile{}
}

// overruled warns that a profile's own setting comes before the chat's.
func overruled(by agent.Profile) string {
	return "\n⚠️ The agent " + card.Prose(by.Name) + " sets its own, which holds until `/agent none`."
}
