package card_test

import (
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestApproveRunsWhatTheCardShowed(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Put("list.txt", "milk\n")
		w.Script("edit", model.Writes("list.txt", "eggs\n"), model.Says("Changed."))
		card := w.Me.Card("edit")
		w.Has(card.Text, "list.txt", "-milk", "+eggs")
		hubtest.Equal(w, "the card rings", card.Rings, true)

		w.Put("list.txt", "tea\n")
		w.Me.Tap(card, "Approve")
		w.Has(w.Me.Sees("I am asking again").Text, "-tea")
		w.Has(w.Me.Tap(card, "Approve"), "already answered")
		hubtest.Equal(w, "the file", w.File("list.txt"), "tea\n")

		w.Me.Tap(w.Me.Offered("Approve"), "Approve")
		w.Me.Sees("Changed.")
		hubtest.Equal(w, "the file", w.File("list.txt"), "eggs\n")
		hubtest.Equal(w, "settled cards", w.Me.Count("Approved by"), 2)
		w.Me.Rests()
	})
}

func TestWaysToRefuseACard(t *testing.T) {
	for name, c := range map[string]struct{ say, shown, told string }{
		"Deny":  {"", "Denied by", "denied"},
		"typed": {"not before Monday", "Denied by", "denied this call, and wrote: not before Monday"},
		"/stop": {"/stop", "Cancelled", "Not run"},
		"/new":  {"/new", "Cancelled", ""},
	} {
		t.Run(name, func(t *testing.T) {
			hubtest.OnBoth(t, func(w *hubtest.World) {
				w.Script("pay up", model.Pays())
				card := w.Me.Card("pay up")
				w.Crash()
				if c.say == "" {
					w.Me.Tap(card, "Deny")
				} else {
					w.Me.Say(c.say)
				}
				w.Me.Sees(c.shown)
				w.Has(w.Me.Tap(card, "Approve"), "already answered")
				w.Me.Ask("hello", "echo: hello")
				w.Has(w.Heard(), c.told)
				w.Me.Rests()
				hubtest.Equal(w, "payments", w.Paid.Load(), 0)
			})
		})
	}
}

func TestABareYesPointsToTheButton(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("pay up", model.Pays())
		w.Me.Card("pay up")
		w.Pass(time.Second)
		for _, text := range []string{"yes", "OK!", "👍"} {
			w.Me.Ask(text, "Tap the button")
		}
		w.Me.Send("voice", "v.ogg", "OggSGo ahead.", "")
		w.Pass(10 * time.Second)
		hubtest.Equal(w, "hints", w.Me.Count("Tap the button"), 4)
		hubtest.Equal(w, "payments", w.Paid.Load(), 0)
		w.Me.Tap(w.Me.Offered("Approve"), "Approve")
		w.Me.Sees("echo: Paid.")
	})
}

func TestOneCardForOneReply(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Put("b.txt", "old")
		w.Script("edit", model.WritesThree(), model.Says("Edited."))
		card := w.Me.Card("edit")
		w.Has(card.Text, "3 changes", "a.txt", "-old", "+B", "c.txt")
		w.Put("b.txt", "mine")
		w.Crash()
		w.Me.Tap(card, "Approve")

		again := w.Me.CardWith("I am asking again")
		w.Has(again.Text, "-mine")
		w.Lacks(again.Text, "c.txt")
		hubtest.Equal(w, "the files", w.File("a.txt")+w.File("b.txt")+w.File("c.txt"), "Amine")
		w.Me.Tap(again, "Deny")
		w.Me.Sees("Edited.")
		hubtest.Equal(w, "the files", w.File("a.txt")+w.File("b.txt")+w.File("c.txt"), "AmineC")
		w.Me.Rests()
	})
}

func TestOneByOne(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("edit", model.WritesThree(), model.Says("Edited."))
		card := w.Me.Card("edit")
		w.Me.Tap(card, "One by one")
		third := w.Me.CardWith("c.txt")
		w.Has(w.Me.Tap(card, "Approve"), "already answered")
		w.Pass(5 * time.Second)
		w.Crash()
		w.Me.Tap(w.Me.CardWith("c.txt"), "Approve")
		w.Me.Tap(w.Me.CardWith("a.txt"), "Deny")
		hubtest.Equal(w, "a file before the last tap", w.File("c.txt"), "")
		w.Me.Tap(w.Me.CardWith("b.txt"), "Approve")
		w.Me.Sees("Edited.")
		hubtest.Equal(w, "the files", w.File("a.txt")+w.File("b.txt")+w.File("c.txt"), "BC")
		w.Has(w.Me.Tap(third, "Approve"), "already answered")
		w.Me.Rests()
	})
}

func TestTapWithoutItsTopicFindsTheCard(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Script("pay up", model.Pays())
		topic := w.Group(55, hubtest.Owner)
		card := topic.Card("pay up")
		w.Crash()
		hubtest.Equal(w, "the open card has tags", w.Stored("tag") > 0, true)
		card.Telegram.Topic = 0
		w.Has(w.Group(0, hubtest.Visitor).Tap(card, "Approve"), "Only an owner")
		topic.Tap(card, "Approve")
		topic.Sees("echo: Paid.")
		topic.Rests()
		hubtest.Equal(w, "tags left in the store", w.Stored("tag"), 0)
	})
}
