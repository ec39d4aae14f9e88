package command

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/platform"
	"github.com/sayso/sayso/internal/record"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/files"
)

const (
	maxChoices = 20   // that a message can offer
	maxPersona = 1500 // characters
	maxFolders = 12   // on the buttons of /cd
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

func grantDigest(g approval.Grant) string { return digest(string(g.Scope) + " " + g.Name) }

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
	r.Buttons = [][]platform.Button{options(c, "policy", approval.Tiers(), gate.Policy)}
	if len(gate.Standing) > 0 {
		r.Text += "\n\nAllowed by the operator: " + markup.Escape(strings.Join(gate.Standing, ", "))
	}
	if len(grants) > 0 {
		r.Text += "\n\nThis chat has " + Plural(len(grants), "standing grant") + ". Tap one to revoke it."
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
	r.Buttons = [][]platform.Button{{c.button("Clear", "persona", "clear")}}
	return r, nil
}

// chooseFolder takes a path, or a button's digest of a folder in the present one.
func chooseFolder(_ context.Context, c call) (Reply, error) {
	env := tools.Env{Workspace: c.Job.Workspace, Folder: c.Chat.Folder}
	target := c.arg
	if c.tapped && target != ".." {
		below, _ := files.Subfolders(env, maxFolders)
		i := slices.IndexFunc(below, func(folder string) bool { return digest(folder) == c.arg })
		if i < 0 {
			return say("That menu is out of date. Send /cd again."), nil
		}
		target = path.Base(below[i])
	}
	if target != "" {
		var err error
		if env.Folder, err = files.Folder(env, target); err != nil {
			return Reply{}, err
		}
	}
	r := say("Folder: %s", folderName(env.Folder))
	if instructions, err := files.Open(env, "AGENTS.md"); err == nil {
		instructions.Close()
		r.Text += "\nI follow its `AGENTS.md`."
	}
	below, _ := files.Subfolders(env, maxFolders) // a workspace that has not been made yet has none
	for _, folder := range below {
		r.Choices = append(r.Choices, c.button(path.Base(folder)+"/", "cd", digest(folder)))
	}
	if env.Folder != "" {
		r.Buttons = [][]platform.Button{{c.button("‹ Up", "cd", "..")}}
	}
	if env.Folder != c.Chat.Folder {
		r.Text += c.fromNextRequest()
		if c.Chat.Written { // the prompt names the folder, so only the paths of earlier messages need this
			r.News = "The user moved to the folder /" + env.Folder + " of the workspace. Paths and commands now start there."
		}
	}
	return r.with(func(chat *record.Chat) { chat.Folder = env.Folder }), nil
}

func folderName(folder string) string {
	if folder == "" {
		return "the top of the workspace"
	}
	return markup.Code(markup.Printable(folder))
}

func (c call) fromNextRequest() string {
	if c.Chat.Run.ID == "" {
		return ""
	}
	return "\nThis applies from the next request."
}

// noProfile is what /agent takes to leave a profile.
const noProfile = "none"

// chooseAgent takes a profile's name, or a button's digest of one.
func chooseAgent(_ context.Context, c call) (Reply, error) {
	profiles, broken := c.cfg.Agent.Profiles()
	use := func(name string) func(*record.Chat) { return func(chat *record.Chat) { chat.Profile = name } }
	for _, p := range profiles {
		if strings.EqualFold(p.Name, c.arg) || digest(p.Name) == c.arg {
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
	r := say("Agent: **%s**", card.Prose(cmp.Or(c.Job.Profile, noProfile)))
	if c.arg != "" {
		r.Text = "There is no such profile. " + r.Text
	}
	if len(profiles) == 0 {
		r.Text += "\nThe operator can add profiles to `SAYSO_AGENTS_DIR`."
	}
	for _, p := range profiles[:min(len(profiles), maxChoices)] {
		r.Text += "\n- " + card.Prose(p.Name+": "+clip.Line(p.Description, 60))
		r.Choices = append(r.Choices, c.button(p.Name, "agent", digest(p.Name)))
	}
	for _, err := range broken[:min(len(broken), maxChoices)] {
		r.Text += "\n\n⚠️ Skipped: " + card.Prose(clip.Line(err.Error(), 200))
	}
	if c.Chat.Profile != "" {
		r.Buttons = [][]platform.Button{{c.button("No profile", "agent", noProfile)}}
	}
	return r, nil
}

// profile is the chat's agent profile, or the zero one.
func (c call) profile() agent.Profile {
	if c.Job.Profile != "" {
		profiles, _ := c.cfg.Agent.Profiles()
		if i := slices.IndexFunc(profiles, func(p agent.Profile) bool { return strings.EqualFold(p.Name, c.Job.Profile) }); i >= 0 {
			return profiles[i]
		}
	}
	return agent.Profile{}
}

func overruled(by agent.Profile) string {
	return "\n⚠️ The agent " + card.Prose(by.Name) + " sets its own, which holds until `/agent none`."
}
