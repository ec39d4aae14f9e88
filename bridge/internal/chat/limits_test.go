package chat_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestRunsQueueForASlotAndCardsHoldNone(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.MaxRuns = 1
		w.Restart()
		w.Script("pay up", model.Pays())
		w.Script("work", model.After(10*time.Second, model.Says("Worked.")))
		w.Group(5, hubtest.Owner).Card("pay up")
		w.Me.Say("work")
		other := w.Private(hubtest.Partner)
		other.Ask("hello", "Waiting for my turn")
		working, queued := w.Runs()
		hubtest.Equal(w, "runs at work and queued", [2]int{working, queued}, [2]int{1, 1})
		other.Sees("echo: hello")
		other.Rests()
	})
}

func TestGuestsShareAPartOfTheRuns(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Script("work", model.After(time.Hour, model.Says("Worked.")))
		for topic := range int64(10) {
			w.Group(topic+10, hubtest.Visitor).Say("work")
		}
		working, queued := w.Runs()
		hubtest.Equal(w, "of 8 runs, those at work and queued", [2]int{working, queued}, [2]int{2, 8})
		w.Me.Say("hello")
		w.Has(w.Me.Text(), "echo: hello")
	})
}

func TestFloodGetsOneRefusalAndSlowsNobody(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Script("work", model.After(time.Hour, model.Says("never")))
		w.Me.Say("work")
		for i := range 400 {
			w.Me.Telegram.Say(fmt.Sprint("spam ", i))
		}
		other := w.Private(hubtest.Partner)
		other.Say("hello")
		w.Has(other.Text(), "echo: hello")
		hubtest.Equal(w, "messages that wait", w.Backlog().Arrivals, 50)
		w.Me.Ask("/stop", "Stopped.")
		w.Me.Rests()
		hubtest.Equal(w, "refusals", w.Me.Count("too many messages"), 1)
		w.Me.Ask("hello", "echo: hello")
	})
}

func TestTapsDuringARunAreLimitedToo(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Script("pay up", model.Pays())
		menu := w.Me.Ask("/policy", "Policy")
		card := w.Me.Card("pay up")
		for range 300 {
			w.Me.Telegram.Press(menu.Telegram, "read-only")
		}
		w.Me.Tap(card, "Approve")
		hubtest.Equal(w, "payments", w.Paid.Load(), 1)
		if posts := w.Backlog().Posts; posts > 160 {
			w.Errorf("%d posts wait", posts)
		}
	})
}
