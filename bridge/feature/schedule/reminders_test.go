package schedule_test

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestRemindNeedsNoModel(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Me.Ask("/tz Europe/Berlin", "13:00")
		w.Me.Ask("/remind 13:30 call *Sam*", "Fri 12 Mar 13:30 CET")
		w.Me.Ask("/remind 10m cancel me", "Set for")
		w.Me.Tap(w.Me.Ask("/reminders", "Reminders"), "cancel me")
		w.Crash()
		w.Pass(29 * time.Minute)
		w.Lacks(w.Me.Text(), "⏰ call")
		due := w.Me.Sees("⏰ call")
		hubtest.Equal(w, "the reminder", due.Text, "⏰ call *Sam*")
		hubtest.Equal(w, "it rings", due.Rings, true)
		w.Lacks(w.Me.Text(), "⏰ cancel me")
		w.Me.Ask("/reminders", "no reminders")
		hubtest.Equal(w, "model calls", len(w.Asked()), 0)
	})
}

func TestRemindInWordsGoesToTheModel(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		member := w.Admit(hubtest.Relative, "member")
		w.Script("7:00 p.m. bins", model.Calls("set_reminder", `{"text":"bins","when":"19:00"}`),
			model.Says("At seven, then."))
		member.Ask("/remind 7:00 p.m. bins", "At seven, then.")
		w.Has(member.Ask("/reminders", "Reminders").Text, "bins\nFri 12 Mar 19:00 UTC")
		w.Lacks(member.Text(), "07:00")
	})
}

func TestRemindersAreLimitedAndPaged(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		for i := range 50 {
			w.Me.Say(fmt.Sprintf("/remind in %dh item%d", i+1, i+1))
		}
		w.Me.Ask("/remind 1h more", "has its 50 reminders")
		w.Me.Tap(w.Me.Ask("/reminders", "Reminders"), "Page 1 of 10")
		w.Me.Offered("Cancel 6: item6")
	})
}

func TestWhatFellDueDuringDowntimeRingsOnceAndLate(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("nag", model.Calls("set_reminder", `{"text":"drink","cron":"0 * * * *"}`), model.Says("Will do."))
		w.Me.Ask("nag", "Will do.")
		w.Me.Ask("/remind 90m stretch", "Set for")
		w.Kill()
		w.Pass(5*time.Hour + 30*time.Minute)
		w.Start()
		w.Has(w.Me.Sees("⏰ drink").Text, "late: it was due Fri 12 Mar 13:00")
		w.Has(w.Me.Sees("⏰ stretch").Text, "late")
		w.Crash()
		w.Pass(31 * time.Minute)
		hubtest.Equal(w, "the recurring reminder", w.Me.Count("⏰ drink"), 2)
		hubtest.Equal(w, "late ones", w.Me.Count("This is late"), 2)
	})
}

func TestSnoozeAndDone(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Me.Ask("/remind 1m pills", "Set for")
		rung := w.Me.Sees("⏰ pills")
		w.Crash()
		w.Me.Tap(rung, "Snooze 10 min")
		hubtest.Equal(w, "buttons left", len(w.Me.Sees("Snoozed until Fri 12 Mar 12:11").Labels), 0)
		w.Has(w.Me.Tap(rung, "Snooze 1 h"), "dealt with")
		w.Pass(9 * time.Minute)
		hubtest.Equal(w, "rings", w.Me.Count("⏰ pills"), 1)
		w.Me.Tap(w.Me.Offered("Done"), "Done")
		w.Me.Sees("✅ Done")
		w.Me.Ask("/reminders", "no reminders")
		hubtest.Equal(w, "model calls", len(w.Asked()), 0)
		w.Me.Ask("did I take them", "echo: did I")
		w.Has(w.Heard(), "A reminder rang at Fri 12 Mar 12:01: pills", "snoozed", "as done: pills")
	})
}

func TestReminderToolsExplainBadInput(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		for _, c := range [][3]string{
			{"set_reminder", `{"text":"x","cron":"@daily"}`, "five fields"},
			{"set_reminder", `{"text":"x"}`, "either when or cron"},
			{"set_reminder", `{"text":"x","when":"18:00 sharp"}`, "cannot read"},
			{"cancel_reminder", `{"id":"x"}`, "no reminder has that id"},
			{"list_reminders", `{}`, "Reminders: 0"},
		} {
			w.Script("try", model.Calls(c[0], c[1]))
			w.Me.Ask("try", c[2])
		}
	})
}

func TestModelCancelsAReminder(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Me.Ask("/remind 10m stretch", "Set for")
		w.Script("list", model.Calls("list_reminders", "{}"))
		id := regexp.MustCompile(`(\w{20}): stretch`).FindStringSubmatch(w.Me.Ask("list", "Reminders: 1").Text)[1]
		w.Script("drop", model.Calls("cancel_reminder", `{"id":"`+id+`"}`))
		w.Private(hubtest.Partner).Ask("drop", "no reminder has that id")
		w.Me.Ask("drop", "echo: Cancelled.")
		w.Pass(11 * time.Minute)
		w.Lacks(w.Me.Text(), "⏰ stretch")
	})
}
