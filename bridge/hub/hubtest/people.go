package hubtest

import (
	"regexp"
	"time"
)

// Invitation returns the command that a newcomer must send.
func (c Chat) Invitation(role string) string {
	c.World.Helper()
	before := c.Count("works once")
	if c.Say("/invite " + role); role == "owner" {
		c.Tap(c.Offered("Yes"), "Yes")
	}
	c.Until("an invitation", func() bool { return c.Count("works once") > before })
	return "/start " + regexp.MustCompile(`[A-Z2-7]{20}`).FindString(c.Sees("works once").Text)
}

// Admit invites a person, and returns their private chat.
func (w *World) Admit(user int64, role string) Chat {
	w.Helper()
	c := w.ChatOf(user)
	c.Ask(w.Me.Invitation(role), "Hello! You are")
	return c
}

// Expel removes the first person whom /people offers.
func (w *World) Expel() {
	w.Helper()
	w.Me.Tap(w.Me.Ask("/people", "People"), "Remove")
	w.Me.Sees("Removed")
}

// IsShutOut fails if a message in the chat reaches the model.
func (c Chat) IsShutOut() {
	c.World.Helper()
	before := len(c.World.Asked())
	c.Say("anybody there")
	c.World.Pass(10 * time.Second)
	Equal(c.World, "model calls for one who is not allowed", len(c.World.Asked()), before)
}
