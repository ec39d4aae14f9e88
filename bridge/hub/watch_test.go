package hub_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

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
func (w *world) watchSite() *probe {
	p := &probe{}
	w.cfg.Checks, w.tools = p, append(w.tools, shell.New(shell.Config{Off: true}).Tool())
	w.restart()
	w.script("watch", calls("set_reminder", `{"text":"`+watchText+`","cron":"*/5 * * * *","check":"curl -fsS site"}`), answer("Watching."))
	card := w.me.card("watch")
	w.has(card.text, "without asking", "curl -fsS site", watchText)
	w.me.tap(card, "Approve")
	w.me.sees("Watching.")
	w.lacks(w.me.text(), "time zone") // it makes no difference to this one
	pass(time.Until(time.Now().Truncate(time.Hour).Add(time.Minute)))
	return p
}

func TestWatchSpeaksOnlyOfChanges(t *testing.T) {
	onBoth(t, func(w *world) {
		site := w.watchSite()
		w.script(watchText, answer("The site is down."))
		calls, messages := len(w.asked()), len(w.me.messages())
		expect := func(what string, moreCalls, moreMessages int) {
			w.Helper()
			calls, messages = calls+moreCalls, messages+moreMessages
			equal(w, "model calls "+what, len(w.asked()), calls)
			equal(w, "messages "+what, len(w.me.messages()), messages)
		}
		pass(3 * watchTurn)
		equal(w, "checks", site.ran(), 3)
		expect("while all is well", 0, 0)

		site.says("timed out after 5001 ms", 28)
		pass(watchTurn)
		expect("at the first failure", 1, 1)
		equal(w, "the alarm rings", w.me.sees("The site is down.").rings, true)
		w.has(w.heard(), "<outside>\ntimed out after 5001 ms\n[exit status 28]\n</outside>", "NOTHING_TO_REPORT")
		w.lacks(w.heard(), "Watching.")

		w.crash()
		site.says("timed out after 5007 ms", 28)
		pass(3 * watchTurn)
		expect("while only figures differ", 0, 0)

		w.script(watchText, answer("NOTHING_TO_REPORT"))
		site.says("connection refused", 7)
		pass(2 * watchTurn)
		expect("at another failure, which the model finds no news", 1, 0)
		w.has(w.heard(), "The site is down.")
		w.has(w.me.ask("/reminders", "Reminders").text, "curl -fsS site", "Last ran Fri 12 Mar 12:45: the check still fails")

		site.says("", 0)
		pass(3 * watchTurn)
		expect("after the recovery, and /reminders", 0, 2)
		w.has(w.me.sees("Back to normal").text, watchText)
		w.has(w.me.ask("/reminders", "Reminders").text, "all was well")
	})
}

func TestWatchHearsOfDriftingFiguresOnceAnHour(t *testing.T) {
	onTelegram(t, func(w *world) {
		disk := w.watchSite()
		for percent := range 14 {
			disk.says(fmt.Sprint(80+percent, "% full"), 0)
			pass(watchTurn)
		}
		equal(w, "model calls", len(w.asked()), 2+2)
	})
}

func TestWatchSoundsItsAlarmWithoutAModel(t *testing.T) {
	onTelegram(t, func(w *world) {
		site := w.watchSite()
		w.script(watchText, failure(providers.Auth))
		site.says("connection refused", 7)
		pass(3 * watchTurn)
		w.has(w.me.sees("It failed.").text, "connection refused")
		equal(w, "alarms", w.me.count("It failed."), 1)
		site.says("", 0)
		pass(watchTurn)
		w.me.sees("Back to normal")
	})
}

func TestRecoveryIsReportedAfterAnUnansweredCard(t *testing.T) {
	onTelegram(t, func(w *world) {
		site := w.watchSite()
		w.script(watchText, pay())
		site.says("connection refused", 7)
		pass(w.cfg.ApprovalTimeout + 4*watchTurn)
		equal(w, "cards", w.me.count("Asked by the task"), 1)
		site.says("", 0)
		pass(watchTurn)
		w.me.sees("Back to normal")
	})
}

func TestCheckThatARestartCutsOffIsNotRepeated(t *testing.T) {
	onTelegram(t, func(w *world) {
		site := w.watchSite()
		messages := len(w.me.messages())
		pass(4*time.Minute + 5*time.Second)
		w.crash()
		pass(time.Minute)
		equal(w, "checks", site.ran(), 1)
		equal(w, "messages", len(w.me.messages()), messages)
		w.has(w.me.ask("/reminders", "Reminders").text, "interrupted by a restart")
		pass(watchTurn)
		equal(w, "checks", site.ran(), 2)

		w.script("once", calls("set_reminder", `{"text":"is it there","when":"1m","check":"test -e it"}`))
		w.me.tap(w.me.card("once"), "Approve")
		pass(time.Minute + 5*time.Second)
		w.restart()
		w.has(w.me.sees("I did not repeat it").text, "is it there")
	})
}

func TestCancelledWatchLeavesNothingBehind(t *testing.T) {
	onTelegram(t, func(w *world) {
		site := w.watchSite()
		pass(watchTurn)
		site.says("connection refused", 7)
		pass(4*time.Minute + 2*time.Second) // into the second check
		w.me.ask("/undo", "no file change")
		w.me.tap(w.me.ask("/reminders", "Reminders"), "Cancel 1")
		pass(3 * watchTurn)
		equal(w, "checks", site.ran(), 2)
		equal(w, "model calls", len(w.asked()), 2)
		turns, err := w.disk.Values("turns:telegram:1")
		must(w.T, err)
		equal(w, "turns in the store", len(turns), 0)
	})
}

func TestTaskThatIsCancelledWhileItWaitsDoesNotRun(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.cfg.MaxRuns = 1
		w.restart()
		w.script("often", calls("set_reminder", `{"text":"look","cron":"*/5 * * * *","task":true}`), slow(10*time.Minute, answer("Over.")))
		w.me.tap(w.me.card("often"), "Approve")
		pass(6 * time.Minute)
		w.me.tap(w.me.ask("/reminders", "Reminders"), "Cancel 1")
		pass(10 * time.Minute)
		w.me.sees("Over.")
		equal(w, "model calls", len(w.asked()), 2)
	})
}

func TestOnlyAReplyAnswersAScheduledRun(t *testing.T) {
	onBoth(t, func(w *world) {
		w.script("later", calls("set_reminder", `{"text":"order lunch","when":"5m","task":true}`), answer("Scheduled."))
		w.script("order lunch", calls("ask_user", `{"question":"Which dish?"}`), answer("Ordered."))
		w.me.tap(w.me.card("later"), "Approve")
		pass(6 * time.Minute)
		question := w.me.sees("Which dish?")
		w.me.reply(w.me.ask("hello", "echo: hello"), "well said")
		w.me.sees("well said")
		w.me.reply(question, "noodles")
		w.me.sees("Ordered.")
		w.has(wholePrompt(w.requestFor("order lunch")), "The user answered", "noodles")
		w.me.rests()
		equal(w, "answers in the foreground", len(slices.DeleteFunc(w.me.messages(), func(m message) bool { return !strings.HasPrefix(m.text, "echo:") })), 2)
	})
}

func TestARunWithoutCommandsCannotScheduleACheck(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.cfg.Checks = &probe{}
		w.restart()
		w.script("watch", calls("set_reminder", `{"text":"look","cron":"*/5 * * * *","check":"true"}`))
		w.me.ask("watch", "neither can a check")
	})
}
