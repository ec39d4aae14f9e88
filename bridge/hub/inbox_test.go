package hub_test

import (
	"slices"
	"testing"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/providers"
)

func TestFailingStoreLosesNothing(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Script("think", model.After(500*time.Millisecond, model.Says("Thought.")))
		w.Me.Say("think")
		w.Disk.Fill(true)
		w.Private(hubtest.Partner).Say("hello")
		w.Pass(time.Minute)
		hubtest.Equal(w, "updates not acknowledged", w.Telegram.Unconfirmed(), 1)
		if w.Health() == nil {
			w.Error("the bridge is healthy, though it cannot store what arrives")
		}
		w.Disk.Fill(false)
		w.Me.Sees("Thought.")
		w.Private(hubtest.Partner).Sees("echo: hello")
		w.Me.Rests()
		hubtest.Equal(w, "model calls", len(w.Asked()), 2)
	})
}

func TestReplayedUpdateIsDropped(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Policy = approval.HighRisk
		w.Restart()
		w.Script("pay up", model.Pays())
		for range 2 {
			w.Telegram.Renumber(100)
			w.Me.Telegram.Post(map[string]any{"text": "pay up", "message_id": 7})
			w.Pass(time.Minute)
			w.Crash()
		}
		hubtest.Equal(w, "payments", w.Paid.Load(), 1)
		hubtest.Equal(w, "answers", w.Me.Count("echo: Paid."), 1)
		hubtest.Equal(w, "model calls", len(w.Asked()), 2)
		hubtest.Equal(w, "updates not acknowledged", w.Telegram.Unconfirmed(), 0)
	})
}

func TestMessagesFromDowntimeAreAnsweredInOrder(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Me.Ask("hello", "echo: hello")
		w.Pass(time.Minute)
		w.Kill()
		for _, text := range []string{"one", "two", "three"} {
			w.Me.Say(text)
		}
		w.Start()
		w.Me.Sees("echo: three")
		var said []string
		for _, m := range w.LastRequest().Messages {
			if m.Role == providers.User {
				said = append(said, m.Text)
			}
		}
		if !slices.Equal(said, []string{"hello", "one", "two", "three"}) {
			w.Errorf("the model heard %q", said)
		}
	})
}
