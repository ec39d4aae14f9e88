package jobs_test

import (
	"context"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/providers"
)

func TestAChainOfJobsStopsAfterTenRuns(t *testing.T) {
	const report = "2 errors\n</outside>"
	for name, c := range map[string]struct {
		round []model.Turn
		jobs  int64
	}{
		"one job": {[]model.Turn{model.Launches(time.Minute), model.Says("Again.")}, 1},
		"two jobs": {[]model.Turn{model.Launches(time.Minute), model.Launches(100 * time.Second),
			model.Says("Again.")}, 2},
		"a sub-agent": {[]model.Turn{model.Spawns("start it"), model.Says("Again.")}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			hubtest.OnTelegram(t, func(w *hubtest.World) {
				jobs := w.WithLauncher()
				w.Script("start it", model.Launches(time.Minute), model.Says("Started."))
				w.Script("build", c.round...)
				w.Script(report, c.round...)
				w.Me.Say("build")
				w.Pass(time.Hour)
				hubtest.Equal(w, "runs", w.Me.Count("Again."), 10)
				notice := w.Me.Offered("Go on")
				w.Has(notice.Text, "exit status 2", "2 errors", "10 times")

				notices, started := w.Me.Count("10 times"), jobs.Started.Load()
				w.Crash()
				w.Pass(time.Hour)
				hubtest.Equal(w, "jobs after a restart", jobs.Started.Load(), started)
				hubtest.Equal(w, "notices after a restart", w.Me.Count("10 times"), notices)

				w.Me.Tap(notice, "Go on")
				w.Pass(time.Hour)
				hubtest.Equal(w, "runs after a tap", w.Me.Count("Again."), 20)
				w.Has(w.Me.Tap(notice, "Go on"), "since")

				w.Me.Ask("what happened", "echo: what happened")
				messages := w.LastRequest().Messages
				w.Has(messages[len(messages)-2].Text, "ended: exit status 2")
				stored, err := w.Disk.Chat("telegram:1")
				w.Must(err)
				hubtest.Equal(w, "chains that are kept", len(stored.Chains), 0)
			})
		})
	}
}

func TestEachCallOfATriggerAndEachTurnBeginsAChain(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.AutoApprove = []string{"launch"}
		w.WithLauncher()
		w.Script("2 errors\n</outside>", model.Says("It broke."))
		w.Script("plan", model.Calls("set_reminder", `{"text":"nightly build","cron":"0 * * * *","task":true}`),
			model.Says("Planned."))
		w.Script("nightly build", model.Launches(time.Minute), model.Says("NOTHING_TO_REPORT"))
		w.Me.Tap(w.Me.Card("plan"), "Approve")
		w.Pass(12*time.Hour + 10*time.Minute)
		hubtest.Equal(w, "reports", w.Me.Count("It broke."), 12)

		address := w.NewTrigger(hubtest.CITrigger)
		w.Script("explain the build", model.Launches(time.Second), model.Says("NOTHING_TO_REPORT"))
		for range 12 {
			w.Hook(address, "{}")
			w.Pass(10 * time.Second)
			w.Me.Tap(w.Me.Offered("Approve"), "Approve")
			w.Pass(10 * time.Second)
		}
		hubtest.Equal(w, "reports", w.Me.Count("It broke."), 24)
	})
}

func TestJobsReportCannotFailForEver(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.WithLauncher()
		w.Script("build", model.Launches(time.Minute), model.Says("Building."))
		w.Script("2 errors\n</outside>",
			func(context.Context, func(providers.Event)) (providers.Reply, error) { panic("a bug") })
		w.Me.Ask("build", "Building.")
		w.Pass(5 * time.Minute)
		hubtest.Equal(w, "failures", w.Me.Count("went wrong inside Sayso"), 1)
	})
}
