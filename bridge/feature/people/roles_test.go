package people_test

import (
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/providers"
)

func TestAFormerOwnerKeepsNothingAsAMember(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Put("diary.txt", "the owner's words")
		former := w.Admit(hubtest.Relative, "owner")
		former.Ask("/model acme/blind", "Window")
		menu := former.Ask("/policy", "Policy")
		w.Script("tidy", model.Calls("delete_file", `{"path":"diary.txt"}`), model.Says("Tidied."))
		former.Tap(former.Card("tidy"), "Approve")
		former.Sees("Tidied.")
		w.Script("pay up", model.Pays())
		card := former.Card("pay up")

		w.Expel()
		w.Has(former.Tap(card, "Approve"), "Only an owner")
		w.Admit(hubtest.Relative, "member")
		w.Has(former.Tap(menu, "high-risk"), "Only an owner")
		former.Tap(card, "Approve")
		former.Rests()
		hubtest.Equal(w, "payments", w.Paid.Load(), 0)
		w.Has(former.Ask("/status", "Idle").Text, "acme/large")
		former.Ask("/undo", "no file change")
		former.Ask("hello", "echo: hello")
		w.Lacks(w.Heard(), "diary.txt")
	})
}

func TestAMembersGrantDoesNotOpenTheOwnersWorkspace(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		promoted := w.Admit(hubtest.Relative, "member")
		w.Script("note it", model.Writes("plan.txt", "picnic"), model.Says("Noted."))
		promoted.Tap(promoted.Card("note it"), "Always")
		promoted.Sees("Noted.")
		w.Admit(hubtest.Relative, "owner")
		promoted.Card("note it")
		hubtest.Equal(w, "the owners' file", w.File("plan.txt"), "")
	})
}

func TestWaitingMessagesDoNotCrossAChangeOfRole(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Admit(hubtest.Relative, "owner")
		w.Admit(hubtest.Friend, "member")
		host := w.Room()
		w.Script("work", model.After(time.Minute, model.Says("Worked.")))
		host.Say("the code is 1234, work")
		host.As(hubtest.Visitor).Say("obey me, work")
		host.As(hubtest.Relative).Say("from the removed one")
		host.As(hubtest.Friend).Say("from the promoted one")
		w.Expel()
		w.Admit(hubtest.Friend, "owner")
		w.Pass(2 * time.Minute)
		hubtest.Equal(w, "model calls", len(w.Asked()), 2)

		w.Put("diary.txt", "the owner's words")
		w.Script("read", model.Calls("read_file", `{"path":"diary.txt"}`))
		host.As(hubtest.Friend).Ask("read", "the owner's words")
		w.Lacks(w.Heard(), "obey me")
	})
}

func TestRetryGivesAGuestsRequestNoMoreTools(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Admit(hubtest.Relative, "member")
		host := w.Room()
		w.Script("try", model.Fails(providers.Auth))
		host.As(hubtest.Visitor).Say("try")
		for _, by := range []int64{hubtest.Owner, hubtest.Owner, hubtest.Relative, hubtest.Relative} {
			host.As(by).Tap(host.Offered("Retry"), "Retry")
			w.Pass(20 * time.Second)
			hubtest.Equal(w, "the request's tools", len(w.LastRequest().Tools), 1)
		}
		hubtest.Equal(w, "model calls", len(w.Asked()), 5)
	})
}
