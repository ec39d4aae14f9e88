package bridge

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const (
	maxChoices = 20   // that a message can offer
	maxPersona = 1500 // characters
)

func choosePolicy(_ context.Context, c call) (reply, error) {
	chat := c.state()
	if c.arg != "" {
		if err := chat.Policy.UnmarshalText([]byte(strings.ToLower(clip.Line(c.arg, 40)))); err != nil {
			return reply{}, err
		}
	}
	return c.policyMenu(chat).with(func(tx *tx) { tx.Policy = chat.Policy }), nil
}

func revoke(_ context.Context, c call) (reply, error) {
	chat := c.state()
	chat.Grants = slices.DeleteFunc(slices.Clone(chat.Grants), func(g approval.Grant) bool { return grantDigest(g) == c.arg })
	return c.policyMenu(chat).with(func(tx *tx) { tx.Grants = chat.Grants }), nil
}

func grantDigest(g approval.Grant) string { return digest(string(g.Scope) + " " + g.Name) }

func (b *Bridge) policyMenu(chat Chat) reply {
	policy := cmp.Or(chat.Policy, b.cfg.Policy)
	r := say("Policy: **%s**\n%s", policy, map[approval.Tier]string{
		approval.ReadOnly: "Only reading runs without a tap.",
		approval.LowRisk:  "Reading, notes and reminders run without a tap. Changes to files, and commands that write, ask.",
		approval.HighRisk: "⚠️ Everything runs without a tap, except scheduling a task.",
	}[policy])
	r.Buttons = [][]Button{options(chat, "policy", approval.Tiers(), policy)}
	if len(b.cfg.AutoApprove) > 0 {
		r.Text += "\n\nAllowed by the operator: " + markup.Escape(strings.Join(b.cfg.AutoApprove, ", "))
	}
	if len(chat.Grants) > 0 {
		r.Text += "\n\nThis chat has " + plural(len(chat.Grants), "standing grant") + ". Tap one to revoke it."
	}
	for _, g := range chat.Grants[max(len(chat.Grants)-maxChoices, 0):] {
		r.Choices = append(r.Choices, chat.button("Revoke "+grantName(g), "revoke", grantDigest(g)))
	}
	return r
}

func choosePersona(_ context.Context, c call) (reply, error) {
	set := func(text string) func(*tx) { return func(tx *tx) { tx.Persona = text } }
	switch chat := c.state(); {
	case utf8.RuneCountInString(c.arg) > maxPersona:
		return say("That is over %d characters. Please shorten it.", maxPersona), nil
	case strings.EqualFold(c.arg, "clear"):
		return say("This chat has no standing instructions now.").with(set("")), nil
	case c.arg != "":
		return say("I will follow that in this chat from now on.").with(set(c.arg)), nil
	case chat.Persona == "":
		return say("This chat has no standing instructions. Set some like this:\n`/persona Answer in French, briefly.`"), nil
	default:
		r := say("Standing instructions:\n%s", markup.Escape(chat.Persona))
		r.Buttons = [][]Button{{chat.button("Clear", "persona", "clear")}}
		return r, nil
	}
}

// chooseZone also moves the chat's recurring alarms, which keep their time of day.
func chooseZone(_ context.Context, c call) (reply, error) {
	const example = "Set it like this: `/tz Europe/Berlin`"
	now := time.Now()
	if c.arg == "" {
		zone := c.state().Zone
		return say("Time zone: %s, where it is %s.\n%s", markup.Escape(cmp.Or(zone, "the server's")), now.In(tools.Location(zone)).Format("15:04"), example), nil
	}
	zone := findZone(c.arg)
	if zone == nil {
		return say("I do not know the zone %s. %s", markup.Code(clip.Line(c.arg, 60)), example), nil
	}
	alarms, err := c.cfg.Store.Alarms(c.key)
	return say("Time zone: %s, where it is %s.", markup.Escape(zone.String()), now.In(zone).Format("15:04")).with(func(tx *tx) {
		tx.Zone = zone.String()
		for _, a := range alarms {
			if due, err := nextDue(a.Cron, now, zone); err == nil {
				a.Zone, a.Due = tx.Zone, due
				tx.change.Rearmed = append(tx.change.Rearmed, a)
			}
		}
	}), err
}

// findZone takes an IANA name in any case, or just its city.
func findZone(name string) *time.Location {
	titled := []rune(strings.ToLower(strings.Join(strings.Fields(name), "_")))
	for i := range titled {
		if i == 0 || strings.ContainsRune("/_-", titled[i-1]) {
			titled[i] = []rune(strings.ToUpper(string(titled[i])))[0]
		}
	}
	candidates := []string{name, string(titled), strings.ToUpper(name)}
	for _, region := range []string{"Europe", "America", "Asia", "Africa", "Australia", "Pacific"} {
		candidates = append(candidates, region+"/"+string(titled))
	}
	for _, candidate := range candidates {
		if zone, err := time.LoadLocation(candidate); err == nil && zone != time.Local {
			return zone
		}
	}
	return nil
}
