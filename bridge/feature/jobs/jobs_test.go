package jobs_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestJobReportsBackWhileTheChatGoesOn(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.WithLauncher()
		w.Script("build", model.Launches(10*time.Minute), model.Says("Building."))
		w.Script("2 errors\n</outside>", model.Says("The build failed."))
		w.Me.Ask("build", "Building.")
		id := regexp.MustCompile(`Started job (\w+)`).FindStringSubmatch(w.Heard())[1]
		w.Script("how is it",
			model.Calls("list_jobs", "{}", "read_job", `{"id":"`+id+`"}`, "read_job", `{"id":"nope"}`),
			model.Says("Under way."))
		w.Me.Ask("how is it", "Under way.")
		w.Has(w.Heard(), id+", for ", "<outside>\n[running for", "compiling with", "no running job has that id")
		w.Has(w.Me.Ask("/status", "Idle").Text, "1 job")
		w.Has(w.Me.Ask("/jobs", "Background jobs").Text, "make all", "compiling with")
		w.Me.Ask("/stop", "Background jobs go on")

		w.Pass(10 * time.Minute)
		hubtest.Equal(w, "the report rings", w.Me.Sees("The build failed.").Rings, true)
		w.Has(w.Heard(), "job "+id+" ended: exit status 2", "<outside>\n$ make all\ncompiling with")
		w.Lacks(w.Heard()+w.Me.Text(), hubtest.APIKey)
		w.Me.Ask("/jobs", "No job is running")
		w.Crash()
		w.Pass(time.Minute)
		w.Lacks(w.Me.Text(), "interrupted")
	})
}

func TestStoppedJobWakesNobody(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		jobs := w.WithLauncher()
		w.Script("serve", model.Launches(time.Hour), model.Launches(time.Hour), model.Says("Serving."))
		w.Me.Ask("serve", "Serving.")
		id := regexp.MustCompile(`Started job (\w+)`).FindStringSubmatch(w.Heard())[1]
		w.Pass(time.Second) // They start in turn, as each is first noted for /undo.
		w.Me.Tap(w.Me.Ask("/jobs", "Background jobs"), "Stop 2")
		hubtest.Equal(w, "jobs at work", jobs.Running.Load(), 1)
		w.Script("enough", model.Calls("stop_job", `{"id":"`+id+`"}`))
		w.Me.Ask("enough", "echo: Stopped.")
		w.Has(w.Heard(), "The user stopped background job")
		hubtest.Equal(w, "jobs at work", jobs.Running.Load(), 0)
		w.Restart()
		w.Pass(2 * time.Hour)
		hubtest.Equal(w, "model calls", len(w.Asked()), 5)
		w.Lacks(w.Me.Text(), "interrupted")
	})
}

func TestJobsHaveLimits(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		jobs := w.WithLauncher()
		long := model.Launches(100 * time.Hour)
		w.Script("serve", long, long, long, long, long)
		w.Me.Ask("serve", "this chat has its 4 background jobs")
		for topic := range int64(3) {
			w.Group(topic+10, hubtest.Owner).Ask("serve", "this chat has its 4 background jobs")
		}
		w.Script("one more", long)
		w.Private(hubtest.Partner).Ask("one more", "all chats together have their 16")
		w.Pass(time.Second) // They start in turn, as each is first noted for /undo.
		hubtest.Equal(w, "jobs at work", jobs.Running.Load(), 16)
		w.Pass(24*time.Hour + time.Minute)
		hubtest.Equal(w, "jobs at work", jobs.Running.Load(), 0)
		w.Me.Sees("stopped at its limit of 24 hours")
		w.Private(hubtest.Partner).Ask("one more", "Started job")
	})
}

func TestJobThatARestartEndedIsReportedOnce(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		jobs := w.WithLauncher()
		w.Script("serve", model.Launches(time.Hour), model.Says("Serving."))
		for i, end := range []func(){w.Restart, w.Crash} {
			w.Me.Ask("serve", "Serving.")
			w.Pass(5 * time.Second)
			end()
			w.Pass(5 * time.Second)
			end()
			w.Pass(5 * time.Second)
			hubtest.Equal(w, "reports", w.Me.Count("interrupted this background job"), i+1)
			hubtest.Equal(w, "starts", jobs.Started.Load(), int64(i+1))
		}
		w.Has(w.Me.Sees("interrupted").Text, "make all")
		w.Me.Ask("hello", "echo: hello")
		w.Has(w.Heard(), "A restart interrupted background job")
	})
}

func TestJobThatEndsBehindACardIsToldOfAndDoesNotAnswerIt(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.WithLauncher()
		w.Script("build", model.Launches(time.Minute), model.Pays())
		card := w.Me.Card("build")
		w.Pass(2 * time.Minute)
		notice := w.Me.Sees("has ended")
		w.Has(notice.Text, "exit status 2", "make all", "2 errors", "card is settled")
		hubtest.Equal(w, "the notice rings", notice.Rings, true)
		w.Crash()
		w.Pass(time.Minute)
		hubtest.Equal(w, "notices", w.Me.Count("has ended"), 1)
		w.Lacks(w.Me.Text(), hubtest.APIKey)
		hubtest.Equal(w, "the note", w.Me.Tap(card, "Approve"), "")
		w.Me.Sees("echo: [Background job")
		hubtest.Equal(w, "payments", w.Paid.Load(), 1)
		w.Lacks(w.Me.Text(), "interrupted")
	})
}

func TestJobThatEndsJustBeforeACardIsToldOf(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.WithLauncher()
		w.Script("build", model.Launches(time.Second), model.After(time.Minute, model.Pays()))
		w.Me.Card("build")
		w.Me.Sees("has ended")
	})
}

func TestRemovingAnOwnerStopsTheirJobs(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		jobs := w.WithLauncher()
		w.Script("serve", model.Launches(time.Hour), model.Says("Serving."))
		w.Me.Ask("serve", "Serving.")
		w.Admit(hubtest.Relative, "owner").Ask("serve", "Serving.")
		w.Expel()
		hubtest.Equal(w, "jobs at work", jobs.Running.Load(), 1)
		w.Has(w.Me.Ask("/jobs", "Background jobs").Text, "make all")
	})
}
