package chat_test

import (
	"context"
	"testing"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/tools"
)

func TestStopReachesAllSubAgents(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("split up", model.Spawns("pay up", "think", "think"))
		w.Script("pay up", model.Pays())
		w.Script("think", model.After(time.Minute, model.Pays()))
		card := w.Me.Card("split up")
		w.Me.Ask("/stop", "Stopped.")
		w.Has(w.Me.Tap(card, "Approve"), "already answered")
		w.Me.Rests()
		w.Me.Rests()
		working, queued := w.Runs()
		hubtest.Equal(w, "runs", working+queued, 0)
		hubtest.Equal(w, "model calls", len(w.Asked()), 4)
		w.Me.Ask("hello", "echo: hello")
	})
}

// withStuckTool adds the tool "stuck", which ignores its context for an hour. The test must let that pass.
func withStuckTool(w *hubtest.World) {
	w.Script("hang", model.Calls("stuck", "{}"))
	w.WithTools(tools.Simple(tools.Spec{Name: "stuck", Tier: approval.LowRisk}, "Hang", nil,
		func(context.Context, tools.Env, struct{}) (tools.Result, error) {
			time.Sleep(time.Hour)
			return tools.Result{Text: "At last.", Notice: "At last."}, nil
		}))
}

func TestStopDoesNotWaitForATool(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.MaxRuns = 1
		withStuckTool(w)
		w.Me.Ask("hang", "Hang")
		w.Within(1500*time.Millisecond, "/stop", func() { w.Me.Ask("/stop", "Stopped.") })
		w.Within(4*time.Second, "the next answer", func() { w.Me.Ask("hello", "echo: hello") })
		w.Has(w.Heard(), "interrupted")
		w.Pass(time.Hour)
		w.Lacks(w.Me.Text(), "At last.")
		w.Me.Rests()
	})
}

func TestShutdownDoesNotWaitForATool(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		withStuckTool(w)
		w.Me.Ask("hang", "Hang")
		w.Within(9*time.Second, "the shutdown", w.Stop)
		w.Start()
		w.Me.Sees("outcome is unknown")
		w.Pass(time.Hour)
	})
}

func TestStopDoesNotWaitForACommand(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Hang("acme/typo")
		w.Script("think", model.After(10*time.Second, model.Pays()))
		w.Me.Say("think")
		w.Me.Say("/model acme/typo")
		w.Me.Say("and another thing")
		w.Within(1500*time.Millisecond, "/stop", func() { w.Me.Ask("/stop", "Stopped.") })
		w.Me.Rests()
		hubtest.Equal(w, "model calls", len(w.Asked()), 1)
		w.Me.Ask("hello", "echo: hello")
		hubtest.Equal(w, "the model", w.LastRequest().Messages[1].Text, "and another thing")
	})
}
