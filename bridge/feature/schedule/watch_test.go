package schedule_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/shell"
)

// A probe stands in for the commands that watches check with. Each check takes ten seconds.
type probe struct {
	mu           sync.Mutex
	output       string
	status, runs int
}

func (p *probe) says(output string, status int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.output, p.status = output, status
}

func (p *probe) ran() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.runs
}

func (p *probe) Check(ctx context.Context, _ tools.Env, _ string) (string, int, error) {
	p.mu.Lock()
	output, status := p.output, p.status
	p.runs++
	p.mu.Unlock()
	return output, status, wait.Sleep(ctx, 10*time.Second)
}

func (*probe) DescribeCheck(tools.Env, string) (string, error) { return "", nil }

const (
	watchText = "say why the site is down"
	watchTurn = 5 * time.Minute
)

// watchSite sets a watch for every five minutes, and returns a minute after noon.
func watchSite(w *hubtest.World) *probe {
	p := &probe{}
	w.Checks, w.Tools = p, append(w.Tools, shell.New(shell.Config{Off: true}).Tool())
	w.Restart()
	w.Script("watch",
		model.Calls("set_reminder", `{"text":"`+watchText+`","cron":"*/5 * * * *","check":"curl -fsS site"}`),
		model.Says("Watching."))
	card := w.Me.Card("watch")
	w.Has(card.Text, "without asking", "curl -fsS site", watchText)
	w.Me.Tap(card, "Approve")
	w.Me.Sees("Watching.")
	w.Lacks(w.Me.Text(), "time zone") // it makes no difference to this one
	w.Pass(time.Until(time.Now().Truncate(time.Hour).Add(time.Minute)))
	return p
}

func TestWatchSpeaksOnlyOfChanges(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		site := watchSite(w)
		w.Script(watchText, model.Says("The site is down."))
		calls, messages := len(w.Asked()), len(w.Me.Messages())
		expect := func(what string, moreCalls, moreMessages int) {
			w.Helper()
			calls, messages = calls+moreCalls, messages+moreMessages
			hubtest.Equal(w, "model calls "+what, len(w.Asked()), calls)
			hubtest.Equal(w, "messages "+what, len(w.Me.Messages()), messages)
		}
		w.Pass(3 * watchTurn)
		hubtest.Equal(w, "checks", site.ran(), 3)
		expect("while all is well", 0, 0)

		site.says("timed out after 5001 ms", 28)
		w.Pass(watchTurn)
		expect("at the first failure", 1, 1)
		hubtest.Equal(w, "the alarm rings", w.Me.Sees("The site is down.").Rings, true)
		w.Has(w.Heard(), "<outside>\ntimed out after 5001 ms\n[exit status 28]\n</outside>", "NOTHING_TO_REPORT")
		w.Lacks(w.Heard(), "Watching.")

		w.Crash()
		site.says("timed out after 5007 ms", 28)
		w.Pass(3 * watchTurn)
		expect("while only figures differ", 0, 0)

		w.Script(watchText, model.Says("NOTHING_TO_REPORT"))
		site.says("connection refused", 7)
		w.Pass(2 * watchTurn)
		expect("at another failure, which the model finds no news", 1, 0)
		w.Has(w.Heard(), "The site is down.")
		w.Has(w.Me.Ask("/reminders", "Reminders").Text, "curl -fsS site",
			"Last ran Fri 12 Mar 12:45: the check still fails")

		site.says("", 0)
		w.Pass(3 * watchTurn)
		expect("after the recovery, and /reminders", 0, 2)
		w.Has(w.Me.Sees("Back to normal").Text, watchText)
		w.Has(w.Me.Ask("/reminders", "Reminders").Text, "all was well")
	})
}

func TestWatchHearsOfDriftingFiguresOnceAnHour(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		disk := watchSite(w)
		for percent := range 14 {
			disk.says(fmt.Sprint(80+percent, "% full"), 0)
			w.Pass(watchTurn)
		}
		hubtest.Equal(w, "model calls", len(w.Asked()), 2+2)
	})
}

func TestWatchSoundsItsAlarmWithoutAModel(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		site := watchSite(w)
		w.Script(watchText, model.Fails(providers.Auth))
		site.says("connection refused", 7)
		w.Pass(3 * watchTurn)
		w.Has(w.Me.Sees("It failed.").Text, "connection refused")
		hubtest.Equal(w, "alarms", w.Me.Count("It failed."), 1)
		site.says("", 0)
		w.Pass(watchTurn)
		w.Me.Sees("Back to normal")
	})
}

func TestRecoveryIsReportedAfterAnUnansweredCard(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		site := watchSite(w)
		w.Script(watchText, model.Pays())
		site.says("connection refused", 7)
		w.Pass(w.ApprovalTimeout + 4*watchTurn)
		hubtest.Equal(w, "cards", w.Me.Count("Asked by the task"), 1)
		site.says("", 0)
		w.Pass(watchTurn)
		w.Me.Sees("Back to normal")
	})
}

func TestCheckThatARestartCutsOffIsNotRepeated(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		site := watchSite(w)
		messages := len(w.Me.Messages())
		w.Pass(4*time.Minute + 5*time.Second)
		w.Crash()
		w.Pass(time.Minute)
		hubtest.Equal(w, "checks", site.ran(), 1)
		hubtest.Equal(w, "messages", len(w.Me.Messages()), messages)
		w.Has(w.Me.Ask("/reminders", "Reminders").Text, "interrupted by a restart")
		w.Pass(watchTurn)
		hubtest.Equal(w, "checks", site.ran(), 2)

		w.Script("once", model.Calls("set_reminder", `{"text":"is it there","when":"1m","check":"test -e it"}`))
		w.Me.Tap(w.Me.Card("once"), "Approve")
		w.Pass(time.Minute + 5*time.Second)
		w.Restart()
		w.Has(w.Me.Sees("I did not repeat it").Text, "is it there")
	})
}

func TestCancelledWatchLeavesNothingBehind(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		site := watchSite(w)
		w.Pass(watchTurn)
		site.says("connection refused", 7)
		w.Pass(4*time.Minute + 2*time.Second) // into the second check
		const turns = "turns:telegram:1"
		hubtest.Equal(w, "turns in the store", w.Stored(turns), 1)
		w.Me.Ask("/undo", "no file change")
		w.Me.Tap(w.Me.Ask("/reminders", "Reminders"), "Cancel 1")
		w.Pass(3 * watchTurn)
		hubtest.Equal(w, "checks", site.ran(), 2)
		hubtest.Equal(w, "model calls", len(w.Asked()), 2)
		hubtest.Equal(w, "turns in the store", w.Stored(turns), 0)
	})
}

func TestARunWithoutCommandsCannotScheduleACheck(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Checks = &probe{}
		w.Restart()
		w.Script("watch", model.Calls("set_reminder", `{"text":"look","cron":"*/5 * * * *","check":"true"}`))
		w.Me.Ask("watch", "neither can a check")
	})
}
