package chat_test

import (
	"cmp"
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

func TestWhoseMessageJoinsARun(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		first, second := w.Group(0, hubtest.Owner), w.Group(0, hubtest.Partner)
		w.Script("pay up", model.After(3*time.Second, model.Pays()), model.Says("Paid up."))
		first.Say("pay up")
		first.Say("from the savings account") // before the card, so no denial
		card := first.Offered("Approve")
		second.Ask("what time is it", "once the waiting card is settled")
		w.Crash()
		second.Tap(card, "Approve")
		first.Sees("Approved by User2")
		first.Sees("echo: User2: what time is it")
		joined := w.Asked()[1].Messages
		hubtest.Equal(w, "the end of the second request", joined[len(joined)-1].Text,
			"User1: from the savings account")
		hubtest.Equal(w, "notices", first.Count("waiting card"), 1)
		hubtest.Equal(w, "payments", w.Paid.Load(), 1)
	})
}

func TestCommandsAndTapsDoNotWaitForARun(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("pay up", model.After(10*time.Second, model.Pays()))
		w.Me.Say("pay up")
		began := time.Now()
		w.Me.Ask("/status", "Working for")
		w.Me.Tap(w.Me.Ask("/reasoning", "Pick a level"), "high")
		w.Me.Sees("Reasoning: high")
		hubtest.Equal(w, "answered before the model", time.Since(began) < 2*time.Second, true)

		w.Me.Offered("Approve")
		w.Me.Tap(w.Me.Ask("/status", "Waiting for you"), "Show the card")
		w.Pass(5 * time.Second)
		shown := w.Me.Messages()
		hubtest.Equal(w, "cards", w.Me.Count("Pay"), 1)
		w.Me.Tap(shown[len(shown)-1], "Approve")
		w.Me.Sees("echo: Paid.")
		hubtest.Equal(w, "the next step's reasoning", w.LastRequest().Reasoning, providers.High)
		w.Me.Rests()
	})
}

func rings(m bridge.Message) bool { return m.Ring }

func TestOnlyWhatWasWrittenAfterACardAnswersIt(t *testing.T) {
	for name, c := range map[string]struct {
		call   model.Turn
		button string
	}{
		"a card":     {model.Pays(), "Approve"},
		"a question": {model.Calls("ask_user", `{"question":"Which?","options":["red"]}`), "red"},
	} {
		for _, restarts := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", with a restart: ", restarts), func(t *testing.T) {
				hubtest.OnBoth(t, func(w *hubtest.World) {
					w.BeforeSend(hubtest.Delayed(20*time.Second, rings))
					w.Script("go", c.call)
					w.Me.Say("go")
					w.Pass(10 * time.Second)
					if restarts { // the card and the message then cross
						w.Kill()
						w.Me.Say("hello?")
						w.Wrap = nil
						w.Start()
					} else {
						w.Me.Say("hello?")
					}
					w.Pass(time.Minute)
					w.Me.Tap(w.Me.Offered(c.button), c.button)
					w.Me.Sees("echo: hello?")
					w.Lacks(w.Heard(), "denied", "answered: hello?")
				})
			})
		}
	}
}

func TestChatIsIdleWhileAToolWaitsForAnAnswer(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.WithTools(tools.Simple(tools.Spec{Name: "book", Tier: approval.LowRisk}, "Book", nil,
			func(ctx context.Context, env tools.Env, _ struct{}) (tools.Result, error) {
				seat, err := env.Ask(ctx, tools.Question{Text: "Which seat?"})
				return tools.Result{Text: "Booked " + seat}, cmp.Or(err, wait.Sleep(ctx, 5*time.Second))
			}))
		w.Script("book it", model.Calls("book", "{}"))
		w.Me.Ask("book it", "Which seat?")
		ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
		defer cancel()
		w.Must(w.Idle(ctx))
		w.Me.Say("12A")
		w.Me.Offered("Stop")
		w.Me.Sees("echo: Booked 12A")
		w.Me.Rests()
	})
}

func TestCorrections(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("work", model.After(10*time.Second, model.Says("Worked.")))
		w.Me.Say("work")
		w.Me.Edit(w.Me.Post("a table for two"), "a table for twelve")
		w.Me.Sees("echo: a table for twelve")
		w.Lacks(w.Heard(), "for two", "Edited")

		id := w.Me.Post("at six")
		w.Me.Sees("echo: at six")
		before := len(w.Asked())
		w.Me.Edit(id, "at seven")
		w.Me.Rests()
		w.Crash()
		hubtest.Equal(w, "model calls after an edit", len(w.Asked()), before)
		w.Me.Ask("when was it", "echo: when was it")
		w.Has(w.Heard(), "Edited an earlier message", "at seven")

		// An edit neither answers a card nor carries out a command.
		w.Script("pay up", model.Pays())
		id = w.Me.Post("pay up")
		card := w.Me.Offered("Approve")
		w.Pass(time.Second)
		w.Me.Edit(id, "/new")
		w.Me.Sees("Editing a command changes nothing")
		w.Me.Edit(id, "pay half")
		w.Me.Tap(card, "Approve")
		w.Me.Rests()
		hubtest.Equal(w, "payments", w.Paid.Load(), 1)
		w.Has(w.Heard(), "when was it", "pay half")
	})
}
