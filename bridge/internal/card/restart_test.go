package card_test

import (
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/store"
)

func TestCardOutlivesTheDatabaseBeingReopened(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		dir := w.TempDir()
		reopen := func() {
			w.Kill()
			w.Must(w.Disk.Close())
			var err error
			w.Disk.Store, err = store.Open(dir)
			w.Must(err)
			w.Pass(20 * time.Minute) // longer than a Discord interaction lives
			w.Start()
		}
		reopen()
		w.Script("pay up", model.Pays())
		card := w.Me.Card("pay up")
		reopen()
		hubtest.Equal(w, "the note of the first tap", w.Me.Tap(card, "Approve"), "")
		w.Has(w.Me.Tap(card, "Approve"), "already answered")
		w.Me.Sees("echo: Paid.")
		w.Me.Rests()
		hubtest.Equal(w, "payments", w.Paid.Load(), 1)
		hubtest.Equal(w, "model calls", len(w.Asked()), 2)
	})
}

func TestCardExpiresAcrossRestarts(t *testing.T) {
	for name, downtime := range map[string]time.Duration{"while up": 59 * time.Minute, "while down": 2 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			hubtest.OnBoth(t, func(w *hubtest.World) {
				w.Script("pay up", model.Pays())
				card := w.Me.Card("pay up")
				w.Kill()
				w.Pass(downtime)
				w.Start()
				w.Pass(time.Second)
				hubtest.Equal(w, "expired at the start", w.Me.Count("Expired") == 1, downtime > time.Hour)
				w.Me.Sees("Expired")
				w.Has(w.Me.Tap(card, "Approve"), "expired")
				w.Me.Rests()
				hubtest.Equal(w, "model calls", len(w.Asked()), 1)
				hubtest.Equal(w, "payments", w.Paid.Load(), 0)
				w.Me.Ask("hello", "echo: hello")
				w.Has(w.Heard(), "denied")
			})
		})
	}
}

func TestQuestionOutlivesARestart(t *testing.T) {
	for name, c := range map[string]struct {
		options string
		reply   func(hubtest.Chat, hubtest.Message)
		want    string
	}{
		"a button": {`"red","blue"`, func(c hubtest.Chat, m hubtest.Message) { c.Tap(m, "blue") }, "blue"},
		"a list": {`"a","b","c","d","\u200b","teal"`, func(c hubtest.Chat, m hubtest.Message) { c.Tap(m, "teal") },
			"teal"},
		"typed":   {`"red"`, func(c hubtest.Chat, _ hubtest.Message) { c.Say("green") }, "green"},
		"a reply": {``, func(c hubtest.Chat, m hubtest.Message) { c.Reply(m, "green") }, "green"},
	} {
		t.Run(name, func(t *testing.T) {
			hubtest.OnBoth(t, func(w *hubtest.World) {
				w.Script("paint", model.Calls("ask_user", `{"question":"Which colour?","options":[`+c.options+`]}`),
					model.Says("Painted."))
				question := w.Me.Ask("paint", "Which colour?")
				hubtest.Equal(w, "the question rings", question.Rings, true)
				w.Pass(time.Second)
				w.Crash()
				c.reply(w.Me, question)
				w.Me.Sees("Painted.")
				w.Has(w.Heard(), "The user answered", c.want)
				settled := w.Me.Sees("💬")
				w.Has(settled.Text, "1: "+c.want)
				hubtest.Equal(w, "buttons left", len(settled.Labels), 0)
			})
		})
	}
}
