package connect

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
	"github.com/sayso/sayso/bridge/internal/command"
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

func (f *feature) manageServers(ctx context.Context, c command.Call) (command.Reply, error) {
	action, rest := clip.FirstWord(c.Arg)
	switch _, notPage := strconv.Atoi(c.Arg); {
	case c.Arg == "" || notPage == nil || c.Arg == "list":
		return f.listServers(c)
	case rest == "" && slices.Contains(strings.Fields("add tier remove signin signout help"), strings.ToLower(action)):
		return command.Say("%s", serverActions), nil
	}
	switch strings.ToLower(action) {
	case "add":
		return f.addServer(ctx, c, rest)
	case "tier":
		return f.setTier(c, rest)
	case "signin":
		return f.beginSignIn(ctx, c, rest)
	case "signout":
		return command.Say("Signed out of %s. To end my access at its provider too, revoke it there.",
			card.Prose(rest)), f.servers.SignOut(ctx, rest)
	case "remove":
		return f.removeServer(ctx, rest)
	case "show":
		c.Arg = rest
	}
	status, err := f.servers.Check(ctx, c.Arg)
	return f.showServer(c, status), err
}

func (f *feature) listServers(c command.Call) (command.Reply, error) {
	all, err := f.servers.List()
	if len(all) == 0 {
		return command.Say("No MCP server is connected. Add one like this:\n\n" +
			"`/mcp add notes https://mcp.example.com/mcp`"), err
	}
	var items []command.Item
	for _, s := range all {
		line := command.Item{Text: f.describeServer(c, s)}
		if s.ID != "" {
			line.Button = c.Button(s.Name, "mcp", "show "+s.ID)
		}
		items = append(items, line)
	}
	r := c.Listing("**MCP servers**", "Open", items, "mcp")
	r.Text += "\n\n`/mcp add NAME URL` connects another."
	return r, err
}

// describeServer gives a server's name, and below it its state.
func (f *feature) describeServer(c command.Call, s mcp.Status) string {
	name := "**" + card.Prose(clip.Line(s.Name, 64)) + "**"
	reason := card.Prose(clip.Line(f.Secrets.Hide(s.Problem), maxReason))
	if s.ID == "" {
		return name + "\n⚠️ Left out: " + reason
	}
	state := "Not in use yet"
	switch {
	case s.Problem != "":
		state = "⚠️ Not working: " + reason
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
		text += "\n" + markup.Code(markup.Visible(f.Secrets.Hide(s.LastWords)))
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

func (f *feature) showServer(c command.Call, s mcp.Status) command.Reply {
	r := command.Say("%s", f.describeServer(c, s))
	for _, tier := range approval.Tiers() {
		var names []string
		for _, t := range s.Tools {
			if t.Tier == tier {
				names = append(names, t.Name)
			}
		}
		if len(names) > 0 {
			listed := card.Prose(clip.Line(strings.Join(names, ", "), maxToolNames))
			r.Text += fmt.Sprintf("\n\n**%s** (%d): %s", tier, len(names), listed)
		}
	}
	button := func(label, action string) bridge.Button { return c.Button(label, "mcp", action) }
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

func (f *feature) addServer(ctx context.Context, c command.Call, arg string) (command.Reply, error) {
	name, address := clip.FirstWord(arg)
	if address == "" {
		return command.Say("Give a name and an address, such as `/mcp add notes https://mcp.example.com/mcp`."), nil
	}
	// People put <…> round a link to keep it from being previewed.
	if err := f.servers.Add(name, strings.Trim(address, "<>")); err != nil {
		return command.Reply{}, err
	}
	status, err := f.servers.Check(ctx, name)
	r := f.showServer(c, status)
	r.Text = "Added " + r.Text
	return r, err
}

// setTier takes "NAME", "NAME TIER" or "NAME TOOL TIER", where the tier "default" takes a choice back.
func (f *feature) setTier(c command.Call, arg string) (command.Reply, error) {
	words := strings.Fields(arg)
	if len(words) == 1 {
		return f.offerTiers(c, words[0])
	}
	var tier approval.Tier
	if last := strings.ToLower(words[len(words)-1]); last != "default" && tier.UnmarshalText([]byte(last)) != nil {
		return command.Reply{}, errors.New("the last word must be read-only, low-risk, high-risk or default")
	}
	if err := f.servers.SetTier(words[0], strings.Join(words[1:len(words)-1], " "), tier); err != nil {
		return command.Reply{}, err
	}
	status, err := f.server(words[0])
	return f.showServer(c, status), err
}

func (f *feature) offerTiers(c command.Call, name string) (command.Reply, error) {
	s, err := f.server(name)
	r := command.Say("Choose the tier of **all** tools of %s, for every chat. "+
		"Under this chat's policy, %s, a call at that tier or below needs no tap.\n\nFor one tool, send %s.",
		card.Prose(s.Name), c.Settings.Gate.Policy, markup.Code("/mcp tier "+s.ID+" TOOL read-only"))
	var row []bridge.Button
	for _, tier := range approval.Tiers() {
		row = append(row, c.Button(string(tier), "mcp", "tier "+s.ID+" "+string(tier)))
	}
	r.Buttons = [][]bridge.Button{row,
		{c.Button("Default", "mcp", "tier "+s.ID+" default"), c.Button("‹ Back", "mcp", "show "+s.ID)}}
	return r, err
}

// server gives what is known of a server, without contacting it.
func (f *feature) server(name string) (mcp.Status, error) {
	all, err := f.servers.List()
	for _, s := range all {
		if s.ID != "" && (strings.EqualFold(s.Name, name) || strings.EqualFold(s.ID, name)) {
			return s, err
		}
	}
	return mcp.Status{}, errors.Join(err, errors.New("there is no such server; /mcp lists them"))
}
