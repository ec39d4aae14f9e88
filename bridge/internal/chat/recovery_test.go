package chat_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

func TestRetry(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("pay up", model.Pays(), model.Fails(providers.Overload))
		w.Me.Tap(w.Me.Card("pay up"), "Approve")
		failed := w.Me.Offered("Retry")
		w.Has(failed.Text, "acme/large is not answering", "/model")
		hubtest.Equal(w, "model calls", len(w.Asked()), 1+5)

		w.Script("pay up", model.Pays(), model.Says("Paid up."))
		w.Crash()
		w.Me.Tap(failed, "Retry")
		w.Me.Sees("Paid up.")
		w.Has(w.Me.Tap(failed, "Retry"), "moved on")
		hubtest.Equal(w, "payments", w.Paid.Load(), 1)
	})
}

func TestInterruptedToolIsNotRepeated(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		var runs atomic.Int64
		w.Tools = append(w.Tools, tools.Simple(tools.Spec{Name: "deploy", Tier: approval.LowRisk}, "Deploy", nil,
			func(ctx context.Context, _ tools.Env, _ struct{}) (tools.Result, error) {
				runs.Add(1)
				select {
				case <-time.After(3 * time.Second):
					return tools.Result{Text: "Deployed."}, nil
				case <-ctx.Done():
					return tools.Result{}, ctx.Err()
				}
			}))
		w.Restart()
		w.Script("ship", model.Calls("deploy", "{}", "get_time", "{}"), model.Says("Over."))

		w.Me.Say("ship")
		w.Restart() // an orderly one lets the tool finish
		w.Me.Sees("Over.")
		w.Has(w.Heard(), "Deployed.")

		w.Me.Ask("/new", "New conversation")
		w.Me.Say("ship")
		w.Crash()
		w.Me.Sees("outcome is unknown")
		w.Me.Rests()
		w.Has(w.Heard(), "interrupted")
		hubtest.Equal(w, "runs", runs.Load(), 2)
	})
}

func TestThreeCrashesFailAStep(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Script("think", model.After(time.Hour, model.Says("never")))
		w.Me.Say("think")
		for range 5 {
			w.Pass(2 * time.Second)
			w.Restart() // these do not count
		}
		for range 3 {
			w.Lacks(w.Me.Text(), "three times")
			w.Pass(2 * time.Second)
			w.Crash()
		}
		w.Has(w.Me.Offered("Retry").Text, "three times")
		hubtest.Equal(w, "model calls", len(w.Asked()), 8)
		w.Me.Rests()
		w.Me.Ask("hello", "echo: hello")
	})
}

func TestCrashesWhileARunEndsSpareTheConversation(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Me.Ask("remember the lighthouse", "echo: ")
		w.Script("think", model.Spawns("ponder"))
		w.Script("ponder", model.Pays())
		w.Me.Card("think")
		w.Stop()
		// This is the state after three crashes on a step, and two more while the run was being ended.
		c, err := w.Disk.Chat("telegram:1")
		w.Must(err)
		for _, run := range record.Runs(&c) {
			run.State, run.Crashes, run.End = record.Ending, 2, &record.End{Outcome: "failed", Why: "It went down."}
		}
		c.Waits = nil
		w.Must(w.Disk.Store.Commit(record.Change{Key: c.Key, Chat: &c}))
		w.Start()
		w.Has(w.Me.Offered("Retry").Text, "It went down.")
		w.Me.Ask("hello", "echo: hello")
		w.Has(model.Prompt(w.LastRequest()), "remember the lighthouse", "was interrupted")
		w.Lacks(w.Me.Text(), "could not read")
	})
}

func TestPanicEndsOneRun(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Script("boom", func(context.Context, func(providers.Event)) (providers.Reply, error) { panic("a bug") })
		w.Script("think", model.After(5*time.Second, model.Says("Thought.")))
		w.Private(hubtest.Partner).Say("think")
		w.Me.Ask("boom", "went wrong inside Sayso")
		w.Me.Ask("hello", "echo: hello")
		w.Private(hubtest.Partner).Sees("Thought.")
		w.Me.Rests()
	})
}

func TestAChatIsToldWhenItIsForgotten(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Me.Ask("the code is 1234", "echo:")
		// A store in memory that runs short drops a chat's journal, and keeps the chat.
		kept, err := w.Disk.Chat("telegram:1")
		w.Must(err)
		w.MoveTo(store.OpenVolatile())
		w.Must(w.Disk.Commit(record.Change{Key: "telegram:1", Chat: &kept}))
		w.Me.Ask("one", "echo: one")
		w.Me.Ask("two", "echo: two")
		hubtest.Equal(w, "notices", w.Me.Count("I have forgotten our earlier conversation"), 1)
	})
}
