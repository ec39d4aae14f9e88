package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/tools/mcp"
)

const (
	serverTime    = 45 * time.Second // a program may have to be downloaded first
	maxToolNames  = 700              // characters, for each tier
	maxReason     = 300
	serverActions = "`/mcp add NAME URL` connects a server.\n`/mcp NAME` shows one, with its tools.\n" +
		"`/mcp tier NAME TOOL read-only` sets a tool's tier, or without `TOOL` that of all."
)

func manageServers(ctx context.Context, c call) (Reply, error) {
	if c.cfg.Servers == nil {
		return Reply{Note: "This bot has no MCP servers."}, nil
	}
	action, rest := clip.FirstWord(c.arg)
	switch _, notPage := strconv.Atoi(c.arg); {
	case c.arg == "" || notPage == nil || c.arg == "list":
		return listServers(c)
	case rest == "" && slices.Contains([]string{"add", "tier", "remove", "signin", "signout", "help"}, strings.ToLower(action)):
		return say("%s", serverActions), nil
	}
	switch strings.ToLower(action) {
	case "add":
		return addServer(ctx, c, rest)
	case "tier":
		return setTier(c, rest)
	case "signin":
		return beginSignIn(ctx, c, rest)
	case "signout":
		return say("Signed out of %s. To end my access at its provider too, revoke it there.", card.Prose(rest)), c.cfg.Servers.SignOut(ctx, rest)
	case "remove":
		return say("Removed %s, with its sign-in and its tiers.", card.Prose(rest)), c.cfg.Servers.Remove(ctx, rest)
	case "show":
		c.arg = rest
	}
	status, err := c.cfg.Servers.Check(ctx, c.arg)
	return c.showServer(status), err
}

func listServers(c call) (Reply, error) {
	all, err := c.cfg.Servers.List()
	if len(all) == 0 {
		return say("No MCP server is connected. Add one like this:\n\n`/mcp add notes https://mcp.example.com/mcp`"), err
	}
	var items []item
	for _, s := range all {
		line := item{text: c.describeServer(s)}
		if s.ID != "" {
			line.button = c.button(s.Name, "mcp", "show "+s.ID)
		}
		items = append(items, line)
	}
	r := c.listing("**MCP servers**", "Open", items, "mcp")
	r.Text += "\n\n`/mcp add NAME URL` connects another."
	return r, err
}

// describeServer gives a server's name, and below it its state.
func (c call) describeServer(s mcp.Status) string {
	name, reason := "**"+card.Prose(clip.Line(s.Name, 64))+"**", card.Prose(clip.Line(c.cfg.Secrets.Hide(s.Problem), maxReason))
	if s.ID == "" {
		return name + "\n⚠️ Left out: " + reason
	}
	state := "Not in use yet"
	switch {
	case s.Problem != "":
		state = "⚠️ It " + strings.TrimPrefix(reason, "it ")
	case s.Link != "" && !s.SignedIn:
		state = "🔑 Needs a sign-in"
	case s.Connected:
		state = "✅ Connected, " + human.Plural(len(s.Tools), "tool")
	case s.Tools != nil:
		state = "Idle, " + human.Plural(len(s.Tools), "tool")
	}
	if s.SignedIn && s.Problem == "" {
		state += ", signed in"
	}
	text := name + " · " + markup.Code(markup.Visible(s.Where)) + "\n" + state
	if s.LastWords != "" {
		text += "\n" + markup.Code(markup.Visible(c.cfg.Secrets.Hide(s.LastWords)))
	}
	if s.Advice != "" {
		text += "\n" + card.Prose(s.Advice)
	}
	if s.Unconfined != "" {
		text += "\n🔓 Not confined, so it can read my keys: " + card.Prose(s.Unconfined)
	}
	switch {
	case s.Link == "":
		return text
	case !c.Chat.At.Private:
		return text + "\nSend me /mcp in a private chat for the sign-in link."
	}
	return text + "\n" + card.SignInSteps(s.Link)
}

func (c call) showServer(s mcp.Status) Reply {
	r := say("%s", c.describeServer(s))
	for _, tier := range approval.Tiers() {
		var names []string
		for _, t := range s.Tools {
			if t.Tier == tier {
				names = append(names, t.Name)
			}
		}
		if len(names) > 0 {
			r.Text += fmt.Sprintf("\n\n**%s** (%d): %s", tier, len(names), card.Prose(clip.Line(strings.Join(names, ", "), maxToolNames)))
		}
	}
	button := func(label, action string) bridge.Button { return c.button(label, "mcp", action) }
	var actions []bridge.Button
	if len(s.Tools) > 0 {
		actions = append(actions, button("Tiers", "tier "+s.ID))
	}
	switch {
	case s.SignedIn:
		actions = append(actions, button("Sign out", "signout "+s.ID))
	case s.CanSignIn && s.Link == "":
		actions = append(actions, button("Sign in", "signin "+s.ID))
	}
	if s.Added {
		actions = append(actions, button("Remove", "remove "+s.ID))
	}
	r.Buttons = [][]bridge.Button{append(actions, button("‹ All", "list"))}
	return r
}

func addServer(ctx context.Context, c call, arg string) (Reply, error) {
	name, address := clip.FirstWord(arg)
	if address == "" {
		return say("Give a name and an address, such as `/mcp add notes https://mcp.example.com/mcp`."), nil
	}
	if err := c.cfg.Servers.Add(name, strings.Trim(address, "<>")); err != nil { // On Discord, <…> keeps a link from being previewed.
		return Reply{}, err
	}
	status, err := c.cfg.Servers.Check(ctx, name)
	r := c.showServer(status)
	r.Text = "Added " + r.Text
	return r, err
}

// setTier takes "NAME", "NAME TIER" or "NAME TOOL TIER", where the tier "default" takes a choice back.
func setTier(c call, arg string) (Reply, error) {
	words := strings.Fields(arg)
	if len(words) == 1 {
		return c.offerTiers(words[0])
	}
	var tier approval.Tier
	if last := strings.ToLower(words[len(words)-1]); last != "default" && tier.UnmarshalText([]byte(last)) != nil {
		return Reply{}, errors.New("the last word must be read-only, low-risk, high-risk or default")
	}
	if err := c.cfg.Servers.SetTier(words[0], strings.Join(words[1:len(words)-1], " "), tier); err != nil {
		return Reply{}, err
	}
	status, err := c.server(words[0])
	return c.showServer(status), err
}

func (c call) offerTiers(name string) (Reply, error) {
	s, err := c.server(name)
	r := say("Choose the tier of **all** tools of %s, for every chat. Under this chat's policy, %s, a call at that tier or below needs no tap.\n\n"+
		"For one tool, send %s.", card.Prose(s.Name), c.Settings.Gate.Policy, markup.Code("/mcp tier "+s.ID+" TOOL read-only"))
	var row []bridge.Button
	for _, tier := range approval.Tiers() {
		row = append(row, c.button(string(tier), "mcp", "tier "+s.ID+" "+string(tier)))
	}
	r.Buttons = [][]bridge.Button{row, {c.button("Default", "mcp", "tier "+s.ID+" default"), c.button("‹ Back", "mcp", "show "+s.ID)}}
	return r, err
}

// server gives what is known of a server, without contacting it.
func (c call) server(name string) (mcp.Status, error) {
	all, err := c.cfg.Servers.List()
	for _, s := range all {
		if s.ID != "" && (strings.EqualFold(s.Name, name) || strings.EqualFold(s.ID, name)) {
			return s, err
		}
	}
	return mcp.Status{}, errors.Join(err, errors.New("there is no such server; /mcp lists them"))
}

func beginSignIn(ctx context.Context, c call, name string) (Reply, error) {
	if !c.Chat.At.Private {
		return Reply{Note: "Anyone here could use the link. Send me /mcp in a private chat."}, nil
	}
	link, err := c.cfg.Servers.SignIn(ctx, name)
	return say("🔑 **Sign in to %s**\n\n%s", card.Prose(name), card.SignInSteps(link)), err
}

// finishSignIn takes the address that a browser ended on.
func finishSignIn(ctx context.Context, c call) (Reply, error) {
	if c.cfg.Servers == nil {
		return Reply{Note: "This bot has no MCP servers."}, nil
	}
	name, err := c.cfg.Servers.FinishSignIn(ctx, c.arg)
	if err != nil {
		return say("⚠️ I could not use that address, and did not show it to the model: %s.", card.Prose(err.Error())), nil
	}
	status, err := c.cfg.Servers.Check(ctx, name)
	r := c.showServer(status)
	r.Text = "Signed in to " + r.Text
	return r, err
}
