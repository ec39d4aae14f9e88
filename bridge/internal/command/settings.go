package command

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/providers"
)

const (
	maxChoices = 20   // that a message can offer
	maxPersona = 1500 // characters
)

func choosePolicy(_ context.Context, c call) (Reply, error) {
	if c.arg == "" {
		return policyMenu(c), nil
	}
	policy := &c.Settings.Gate.Policy
	if err := policy.UnmarshalText([]byte(strings.ToLower(clip.Line(c.arg, 40)))); err != nil {
		return Reply{}, err
	}
	return policyMenu(c).with(func(chat *record.Chat) { chat.Policy = *policy }), nil
}

func revoke(_ context.Context, c call) (Reply, error) {
	drop := func(chat *record.Chat) {
		chat.Grants = slices.DeleteFunc(slices.Clone(chat.Grants), func(g approval.Grant) bool { return grantDigest(g) == c.arg })
	}
	drop(&c.Chat)
	return policyMenu(c).with(drop), nil
}

func grantDigest(g approval.Grant) string { return shortID(string(g.Scope) + " " + g.Name) }

func policyMenu(c call) Reply {
	gate, grants := c.Settings.Gate, c.Chat.Grants
	r := say("Policy: **%s**\n%s", gate.Policy, map[approval.Tier]string{
		approval.ReadOnly: "Only reading runs without a tap.",
		approval.LowRisk:  "Reading, notes and reminders run without a tap. Changes to files, and commands that write, ask.",
		approval.HighRisk: "⚠️ Everything runs without a tap, except making a task, a trigger or a skill.",
	}[gate.Policy])
	if profile := c.profile(); profile.Policy != "" {
		r.Text += overruled(profile)
	}
	r.Buttons = [][]bridge.Button{options(c, "policy", approval.Tiers(), gate.Policy)}
	if len(gate.Standing) > 0 {
		r.Text += "\n\nAllowed by the operator: " + markup.Escape(strings.Join(gate.Standing, ", "))
	}
	if len(grants) > 0 {
		r.Text += "\n\nThis chat has " + human.Plural(len(grants), "standing grant") + ". Tap one to revoke it."
	}
	for _, g := range grants[max(len(grants)-maxChoices, 0):] {
		r.Choices = append(r.Choices, c.button("Revoke "+g.Describe(), "revoke", grantDigest(g)))
	}
	return r
}

func choosePersona(_ context.Context, c call) (Reply, error) {
	set := func(text string) func(*record.Chat) { return func(chat *record.Chat) { chat.Persona = text } }
	switch {
	case utf8.RuneCountInString(c.arg) > maxPersona:
		return say("That is over %d characters. Please shorten it.", maxPersona), nil
	case strings.EqualFold(c.arg, "clear"):
		return say("This chat has no standing instructions now.").with(set("")), nil
	case c.arg != "":
		return say("I will follow that in this chat from now on.").with(set(c.arg)), nil
	case c.Chat.Persona == "":
		return say("This chat has no standing instructions. Set some like this:\n`/persona Answer in French, briefly.`"), nil
	}
	r := say("Standing instructions:\n%s", markup.Escape(c.Chat.Persona))
	r.Buttons = [][]bridge.Button{{c.button("Clear", "persona", "clear")}}
	return r, nil
}

func (c call) fromNextRequest() string {
	if c.Chat.Run.ID == "" {
		return ""
	}
	return "\nThis applies from the next request."
}

func reasoningOf(model providers.Info, level providers.Reasoning) string {
	if !model.Reasons {
		return "not supported"
	}
	return string(level)
}

func chooseReasoning(ctx context.Context, c call) (Reply, error) {
	var r Reply
	level := c.Settings.Reasoning
	if level.UnmarshalText([]byte(strings.ToLower(c.arg))) == nil {
		r = say("Reasoning: **%s**", level).with(func(chat *record.Chat) { chat.Reasoning = level })
	} else {
		r = say("Reasoning: **%s**\nMore is slower and costs more. Pick a level.", level)
		r.Buttons = [][]bridge.Button{options(c, "reasoning", providers.Levels(), level)}
	}
	if _, info, err := c.cfg.Models.Open(ctx, c.Settings.Model); err == nil && !info.Reasons {
		r.Text += "\n" + markup.Code(c.Settings.Model) + " does not reason, so this applies only to other models."
	}
	if profile := c.profile(); profile.Reasoning != "" {
		r.Text += overruled(profile)
	}
	return r, nil
}

// options makes a row of buttons for a setting, with the current value ticked.
func options[T ~string](c call, command string, values []T, current T) (row []bridge.Button) {
	for _, v := range values {
		label := string(v)
		if v == current {
			label = "✓ " + label
		}
		row = append(row, c.button(label, command, string(v)))
	}
	return row
}
