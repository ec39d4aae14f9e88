package hub_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
)

// Who may use a command. The tools have a table like this in cmd/sayso, which has the real list of them.
const (
	ownersOnly  = "owner"
	inPrivate   = "owner, member in private"
	anyMember   = "owner, member in private, member in a group"
	anyoneKnown = "owner, member in private, member in a group, guest"
)

// answerTo returns the last new text that follows an act, or "" if there is none.
func answerTo(c hubtest.Chat, act func()) string {
	before := len(c.Messages())
	act()
	c.World.Pass(6 * time.Second) // a group's pace
	for _, m := range slices.Backward(c.Messages()[before:]) {
		if m.Text != "" {
			return m.Text
		}
	}
	return ""
}

func TestWhoReachesWhichCommand(t *testing.T) {
	typed := map[string]string{
		"help": anyoneKnown, "start": anyoneKnown, "new": anyoneKnown, "stop": anyoneKnown, "status": anyoneKnown,
		"remind": anyMember, "reminders": anyMember, "tz": anyMember, "undo": anyMember, "redo": anyMember,
		"memory": inPrivate, "persona": inPrivate, "export": inPrivate, "audit": inPrivate,
		"model": ownersOnly, "reasoning": ownersOnly, "policy": ownersOnly, "agent": ownersOnly,
		"compact": ownersOnly, "cd": ownersOnly, "jobs": ownersOnly, "listen": ownersOnly, "invite": ownersOnly,
		"people": ownersOnly, "usage": ownersOnly, "mcp": ownersOnly, "skills": ownersOnly,
	}
	buttons := map[string]string{
		"retry": anyoneKnown, "card": anyMember, "diff": anyMember, "cancel": anyMember, "snooze": anyMember,
		"forget": inPrivate, "revoke": ownersOnly, "kill": ownersOnly, "remove": ownersOnly,
	}
	hubtest.OnBoth(t, func(w *hubtest.World) {
		member, room := w.Admit(hubtest.Relative, "member"), w.Room()
		for line := range strings.Lines(w.Me.Ask("/help", "List the commands").Text) {
			if name, _, _ := strings.Cut(line[1:], " "); line[0] == '/' && typed[name] == "" {
				typed[name] = ownersOnly // a new command is for owners until this table says otherwise
			}
		}
		for role, c := range map[string]hubtest.Chat{
			"owner":             w.Me,
			"member in private": member,
			"member in a group": room.As(hubtest.Relative),
			"guest":             room.As(hubtest.Visitor),
			"stranger":          w.ChatOf(hubtest.Friend),
		} {
			check := func(name, allowed, answer string) {
				w.Helper()
				refusals := []string{"Only ", "Send me /" + name, "You are not allowed"}
				refused := answer == "" ||
					slices.ContainsFunc(refusals, func(start string) bool { return strings.HasPrefix(answer, start) })
				if refused == slices.Contains(strings.Split(allowed, ", "), role) {
					w.Errorf("/%s is for %s, and a %s got %q", name, allowed, role, answer)
				}
			}
			for name, allowed := range typed {
				check(name, allowed, answerTo(c, func() { c.Say("/" + name) }))
			}
			if role == "stranger" { // who has no message to tap on
				continue
			}
			menu, prefix := c.Ask("/new", "New conversation"), "/"
			if role == "guest" || role == "member in a group" {
				prefix = "g/"
			}
			for name, allowed := range buttons {
				check(name, allowed, c.Press(menu, prefix+name+" 0")+".")
			}
		}
	})
}
