package policy

import (
	"context"
	"slices"
	"strings"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
)

const maxName = 60 // characters of a grant in a list

func choosePolicy(_ context.Context, c command.Call) (command.Reply, error) {
	if c.Arg == "" {
		return policyMenu(c), nil
	}
	policy := &c.Settings.Gate.Policy
	if err := policy.UnmarshalText([]byte(strings.ToLower(clip.Line(c.Arg, 40)))); err != nil {
		return command.Reply{}, err
	}
	if *policy == approval.ReadOnly {
		return makeReadOnly(c), nil
	}
	return policyMenu(c).With(func(chat *record.Chat) { chat.Policy = *policy }), nil
}

// makeReadOnly also ends all that would still let something be changed without a tap.
func makeReadOnly(c command.Call) command.Reply {
	changes := func(g approval.Grant) bool { return !g.OnlyReads() }
	edit := func(chat *record.Chat) {
		chat.Policy, chat.Grants = approval.ReadOnly, slices.DeleteFunc(slices.Clone(chat.Grants), changes)
		chat.Others = slices.Clone(chat.Others)
		for _, run := range record.Runs(chat) {
			run.Allowed = false
		}
	}
	var ended []string
	for _, key := range approval.Keys(c.Chat.Grants) {
		if changes(key) {
			ended = append(ended, clip.Line(key.Describe(), maxName))
		}
	}
	if slices.ContainsFunc(record.Runs(&c.Chat), func(run *record.Run) bool { return run.Allowed }) {
		ended = append(ended, "the allowance for this task")
	}
	paused := c.Settings.Gate.Standing
	c.Settings.Gate.Standing = nil
	edit(&c.Chat)
	r := policyMenu(c)
	if len(ended) > 0 {
		r.Text += "\n\nRevoked: " + card.Prose(human.List(ended, command.MaxChoices)) + "."
	}
	if len(paused) > 0 {
		r.Text += "\n\nPaused in this chat, though the operator allows it: " + card.Prose(strings.Join(paused, ", "))
	}
	return r.With(edit)
}

func revoke(_ context.Context, c command.Call) (command.Reply, error) {
	drop := func(chat *record.Chat) {
		tapped := func(g approval.Grant) bool { return grantDigest(g) == c.Arg }
		chat.Grants = slices.DeleteFunc(slices.Clone(chat.Grants), tapped)
	}
	drop(&c.Chat)
	return policyMenu(c).With(drop), nil
}

func grantDigest(g approval.Grant) string { return command.ShortID(string(g.Scope) + " " + g.Name) }

func policyMenu(c command.Call) command.Reply {
	gate, keys := c.Settings.Gate, approval.Keys(c.Chat.Grants)
	r := command.Say("Policy: **%s**\n%s", gate.Policy, map[approval.Tier]string{
		approval.ReadOnly: "Only reading runs without a tap.",
		approval.LowRisk: "Reading, notes and reminders run without a tap. " +
			"Changes to files, and commands that write, ask.",
		approval.HighRisk: "⚠️ Everything runs without a tap, except making a task, a trigger or a skill.",
	}[gate.Policy])
	if profile := c.Profile(); profile.Policy != "" {
		r.Text += command.Overruled(profile)
	}
	r.Buttons = [][]bridge.Button{command.Options(c, "policy", approval.Tiers(), gate.Policy)}
	if len(gate.Standing) > 0 {
		r.Text += "\n\nAllowed by the operator: " + markup.Escape(strings.Join(gate.Standing, ", "))
	}
	if len(keys) > 0 {
		r.Text += "\n\nThis chat has " + human.Plural(len(keys), "standing grant") + ". Tap one to revoke it."
	}
	for _, key := range keys[max(len(keys)-command.MaxChoices, 0):] {
		r.Text += "\n- " + card.Prose(approval.Explain(key, c.Chat.Grants))
		r.Choices = append(r.Choices, c.Button("Revoke "+key.Describe(), "revoke", grantDigest(key)))
	}
	return r
}
