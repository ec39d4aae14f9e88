package policy

import (
	"context"
	"slices"
	"strings"

	"github.com/sayso/sayso/bridge/internal/command"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
)

func choosePolicy(_ context.Context, c command.Call) (command.Reply, error) {
	if c.Arg == "" {
		return policyMenu(c), nil
	}
	policy := &c.Settings.Gate.Policy
	if err := policy.UnmarshalText([]byte(strings.ToLower(clip.Line(c.Arg, 40)))); err != nil {
		return command.Reply{}, err
	}
	return policyMenu(c).With(func(chat *record.Chat) { chat.Policy = *policy }), nil
}

func revoke(_ context.Context, c command.Call) (command.Reply, error) {
	drop := func(chat *record.Chat) {
		chat.Grants = slices.DeleteFunc(slices.Clone(chat.Grants), func(g approval.Grant) bool { return grantDigest(g) == c.Arg })
	}
	drop(&c.Chat)
	return policyMenu(c).With(drop), nil
}

func grantDigest(g approval.Grant) string { return command.ShortID(string(g.Scope) + " " + g.Name) }

func policyMenu(c command.Call) command.Reply {
	gate, grants := c.Settings.Gate, c.Chat.Grants
	r := command.Say("Policy: **%s**\n%s", gate.Policy, map[approval.Tier]string{
		approval.ReadOnly: "Only reading runs without a tap.",
		approval.LowRisk:  "Reading, notes and reminders run without a tap. Changes to files, and commands that write, ask.",
		approval.HighRisk: "⚠️ Everything runs without a tap, except making a task, a trigger or a skill.",
	}[gate.Policy])
	if profile := c.Profile(); profile.Policy != "" {
		r.Text += command.Overruled(profile)
	}
	r.Buttons = [][]bridge.Button{command.Options(c, "policy", approval.Tiers(), gate.Policy)}
	if len(gate.Standing) > 0 {
		r.Text += "\n\nAllowed by the operator: " + markup.Escape(strings.Join(gate.Standing, ", "))
	}
	if len(grants) > 0 {
		r.Text += "\n\nThis chat has " + human.Plural(len(grants), "standing grant") + ". Tap one to revoke it."
	}
	for _, g := range grants[max(len(grants)-command.MaxChoices, 0):] {
		r.Choices = append(r.Choices, c.Button("Revoke "+g.Describe(), "revoke", grantDigest(g)))
	}
	return r
}
