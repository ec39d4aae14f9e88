package hub_test

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

// A launcher is the tool "launch", whose jobs print a line and then take their time.
type launcher struct{ started, running atomic.Int64 }

type launchArgs struct {
	Seconds int `json:"seconds"`
}

func (l *launcher) tool() tools.Tool {
	return tools.Simple(tools.Spec{Name: "launch", Tier: approval.LowRisk}, "Launch", nil, func(_ context.Context, env tools.Env, args launchArgs) (tools.Result, error) {
		id, err := env.Background(tools.Job{Command: "make all", Run: func(ctx context.Context, out io.Writer) (string, error) {
			l.started.Add(1)
			l.running.Add(1)
			defer l.running.Add(-1)
			fmt.Fprintln(out, "compiling with", apiKey)
			err := wait.Sleep(ctx, time.Duration(args.Seconds)*time.Second)
			fmt.Fprint(out, "2 errors")
			return "exit status 2", err
		}})
		return tools.Result{Text: "Started job " + id}, err
	})
}

func launch(d time.Duration) turn {
	return calls("launch", fmt.Sprintf(`{"seconds":%.0f}`, d.Seconds()))
}

func (w *world) withLauncher() *launcher {
	l := &launcher{}
	w.withTools(l.tool())
	return l
}

func TestJobReportsBackWhileTheChatGoesOn(t *testing.T) {
	onBoth(t, func(w *world) {
		w.withLauncher()
		w.script("build", launch(10*time.Minute), answer("Building."))
		w.script("2 errors\n</outside>", answer("The build failed."))
		w.me.ask("build", "Building.")
		id := regexp.MustCompile(`Started job (\w+)`).FindStringSubmatch(w.heard())[1]
		w.script("how is it", calls("list_jobs", "{}", "read_job", `{"id":"`+id+`"}`, "read_job", `{"id":"nope"}`), answer("Under way."))
		w.me.ask("how is it", "Under way.")
		w.has(w.heard(), id+", for ", "<outside>\n[running for", "compiling with", "no running job has that id")
		w.has(w.me.ask("/status", "Idle").text, "1 job")
		w.has(w.me.ask("/jobs", "Background jobs").text, "make all", "compiling with")
		w.me.ask("/stop", "Background jobs go on")

		pass(10 * time.Minute)
		equal(w, "the report rings", w.me.sees("The build failed.").rings, true)
		w.has(w.heard(), "job "+id+" ended: exit status 2", "<outside>\n$ make all\ncompiling with")
		w.lacks(w.heard()+w.me.text(), apiKey)
		w.me.ask("/jobs", "No job is running")
		w.crash()
		pass(time.Minute)
		w.lacks(w.me.text(), "interrupted")
	})
}

func TestStoppedJobWakesNobody(t *testing.T) {
	onBoth(t, func(w *world) {
		jobs := w.withLauncher()
		w.script("serve", launch(time.Hour), launch(time.Hour), answer("Serving."))
		w.me.ask("serve", "Serving.")
		id := regexp.MustCompile(`Started job (\w+)`).FindStringSubmatch(w.heard())[1]
		w.me.tap(w.me.ask("/jobs", "Background jobs"), "Stop 2")
		equal(w, "jobs at work", jobs.running.Load(), 1)
		w.script("enough", calls("stop_job", `{"id":"`+id+`"}`))
		w.me.ask("enough", "echo: Stopped.")
		w.has(w.heard(), "The user stopped background job")
		equal(w, "jobs at work", jobs.running.Load(), 0)
		w.restart()
		pass(2 * time.Hour)
		equal(w, "model calls", len(w.asked()), 5)
		w.lacks(w.me.text(), "interrupted")
	})
}

func TestJobsHaveLimits(t *testing.T) {
	onTelegram(t, func(w *world) {
		jobs := w.withLauncher()
		long := launch(100 * time.Hour)
		w.script("serve", long, long, long, long, long)
		w.me.ask("serve", "this chat has its 4 background jobs")
		for topic := range int64(3) {
			w.group(topic+10, owner).ask("serve", "this chat has its 4 background jobs")
		}
		w.script("one more", long)
		w.private(partner).ask("one more", "all chats together have their 16")
		pass(time.Second) // They start in turn, as each is first noted for /undo.
		equal(w, "jobs at work", jobs.running.Load(), 16)
		pass(24*time.Hour + time.Minute)
		equal(w, "jobs at work", jobs.running.Load(), 0)
		w.me.sees("stopped at its limit of 24 hours")
		w.private(partner).ask("one more", "Started job")
	})
}

func TestJobThatARestartEndedIsReportedOnce(t *testing.T) {
	onBoth(t, func(w *world) {
		jobs := w.withLauncher()
		w.script("serve", launch(time.Hour), answer("Serving."))
		for i, end := range []func(){w.restart, w.crash} {
			w.me.ask("serve", "Serving.")
			pass(5 * time.Second)
			end()
			pass(5 * time.Second)
			end()
			pass(5 * time.Second)
			equal(w, "reports", w.me.count("interrupted this background job"), i+1)
			equal(w, "starts", jobs.started.Load(), int64(i+1))
		}
		w.has(w.me.sees("interrupted").text, "make all")
		w.me.ask("hello", "echo: hello")
		w.has(w.heard(), "A restart interrupted background job")
	})
}

func TestJobThatEndsBehindACardIsToldOfAndDoesNotAnswerIt(t *testing.T) {
	onBoth(t, func(w *world) {
		w.withLauncher()
		w.script("build", launch(time.Minute), pay())
		card := w.me.card("build")
		pass(2 * time.Minute)
		notice := w.me.sees("has ended")
		w.has(notice.text, "exit status 2", "make all", "2 errors", "card is settled")
		equal(w, "the notice rings", notice.rings, true)
		w.crash()
		pass(time.Minute)
		equal(w, "notices", w.me.count("has ended"), 1)
		w.lacks(w.me.text(), apiKey)
		equal(w, "the note", w.me.tap(card, "Approve"), "")
		w.me.sees("echo: [Background job")
		equal(w, "payments", w.paid.Load(), 1)
		w.lacks(w.me.text(), "interrupted")
	})
}

func TestJobThatEndsJustBeforeACardIsToldOf(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.withLauncher()
		w.script("build", launch(time.Second), slow(time.Minute, pay()))
		w.me.card("build")
		w.me.sees("has ended")
	})
}

func TestRemovingAnOwnerStopsTheirJobs(t *testing.T) {
	onBoth(t, func(w *world) {
		jobs := w.withLauncher()
		w.script("serve", launch(time.Hour), answer("Serving."))
		w.me.ask("serve", "Serving.")
		w.admit(relative, "owner").ask("serve", "Serving.")
		w.expel()
		equal(w, "jobs at work", jobs.running.Load(), 1)
		w.has(w.me.ask("/jobs", "Background jobs").text, "make all")
	})
}

func TestJobsReportCannotFailForEver(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.withLauncher()
		w.script("build", launch(time.Minute), answer("Building."))
		w.script("2 errors\n</outside>", func(context.Context, func(providers.Event)) (providers.Reply, error) { panic("a bug") })
		w.me.ask("build", "Building.")
		pass(5 * time.Minute)
		equal(w, "failures", w.me.count("went wrong inside Sayso"), 1)
	})
}

func TestSlowToolShowsItsLatestLine(t *testing.T) {
	onBoth(t, func(w *world) {
		w.withTools(tools.Simple(tools.Spec{Name: "test", Tier: approval.LowRisk}, "Test", nil, func(ctx context.Context, env tools.Env, _ struct{}) (tools.Result, error) {
			for _, line := range []string{"ok cart", "ok till " + apiKey} {
				env.Progress(line)
				_ = wait.Sleep(ctx, 10*time.Second)
			}
			return tools.Result{Text: "Passed."}, nil
		}))
		w.script("test", calls("test", "{}"))
		w.me.say("test")
		w.me.sees("› ok cart")
		w.lacks(w.me.sees("› ok till").text, "ok cart", apiKey[:10])
		w.me.sees("echo: Passed.")
		w.me.rests()
	})
}
