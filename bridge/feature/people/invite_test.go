package people_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestAnInvitationWorksOnceAndForAWhile(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		start, late := w.Me.Invitation("member"), w.ChatOf(hubtest.Friend)
		w.Me.Ask(start, "You are an owner") // trying one's own link does not use it up
		w.Crash()
		member := w.ChatOf(hubtest.Relative)
		member.Ask(start, "You are a member")
		late.Say(start)
		late.IsShutOut()

		start = w.Me.Invitation("member")
		w.Me.Tap(w.Me.Ask("/people", "People"), "Cancel 1 open invitation")
		w.Me.Sees("no longer work")
		late.Say(start)
		late.IsShutOut()

		start = w.Me.Invitation("member")
		w.Stop()
		w.Pass(49 * time.Hour)
		w.Start()
		late.Say(start)
		late.IsShutOut()
		member.Ask("hello", "echo: hello")
		w.Lacks(w.Logs.String(), strings.TrimPrefix(start, "/start "))
	})
}

func TestAnInvitationIsNotLeftLyingInAGroup(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		room := w.Room()
		room.Ask("/invite", "in a private chat")
		room.Ask("/people", "Send me /people")
		start := w.Me.Invitation("member")
		room.As(hubtest.Relative).Ask(start, "You are a member")
		w.ChatOf(hubtest.Visitor).Say(start)
		w.ChatOf(hubtest.Visitor).IsShutOut()
	})
}

func TestAnotherOwnerNeedsATap(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Lacks(w.Me.Ask("/invite owner", "An owner can do all").Text, "start")
		second := w.Admit(hubtest.Relative, "owner")
		w.Script("pay up", model.Pays())
		second.Tap(second.Card("pay up"), "Approve")
		second.Sees("echo: Paid.")

		// Their invitations go with them, and the operator's owners cannot be removed.
		start := second.Invitation("owner")
		w.Has(second.Press(second.Ask("/people", "People"), "/remove 1"), "not among those who were invited")
		w.Expel()
		second.IsShutOut()
		w.ChatOf(hubtest.Friend).Say(start)
		w.ChatOf(hubtest.Friend).IsShutOut()
	})
}

func TestTheOperatorsListOutranksAnInvitation(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		second := w.Admit(hubtest.Relative, "owner")
		for _, owners := range [][]string{{"1", "4"}, {"1"}} {
			w.Owners = owners
			w.Restart()
		}
		second.IsShutOut()
	})
}

func TestPeopleShowsSpendAndWhoKnocked(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		member := w.Admit(hubtest.Relative, "member")
		member.Ask("hello", "echo: hello")
		member.Ask("/remind 1m pills", "Set for")
		w.Room().As(hubtest.Visitor).Ask("hi there", "hi there")
		w.ChatOf(hubtest.Friend).IsShutOut()
		people, knocked, _ := strings.Cut(w.Me.Ask("/people", "People").Text, "got no answer")
		w.Has(people, "2, owner\nNothing yet", "(4), member, invited by",
			"1.1k tokens · $0.0045\nToday $0.0045 of $2.00\n\nGuests, and those who have left\n1.1k tokens")
		w.Has(knocked, "(5), Fri 12 Mar 12:00")
		hubtest.Equal(w, "what the stranger sees", w.ChatOf(hubtest.Friend).Text(), "")

		w.ChatOf(hubtest.Friend + 1).Say("/help")
		w.Has(w.Me.Ask("/people", "People").Text, "(6), Fri 12 Mar")

		w.Expel()
		w.Crash()
		member.IsShutOut()
		w.Pass(time.Minute)
		w.Lacks(member.Text(), "⏰ pills")
	})
}
