package schedule_test

import (
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestDaylightSaving(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		// ringsAt skips to just before a moment in UTC, and checks that text rings then, and no sooner.
		ringsAt := func(text, moment string) {
			w.Helper()
			at, err := time.Parse(time.DateTime, moment)
			w.Must(err)
			w.Stop()
			w.Pass(time.Until(at) - time.Minute)
			w.Start()
			w.Pass(59 * time.Second)
			before := w.Me.Count(text)
			w.Pass(2 * time.Second)
			hubtest.Equal(w, text+" at "+moment, w.Me.Count(text), before+1)
		}
		w.Script("daily",
			model.Calls("set_reminder", `{"text":"nine","cron":"0 9 * * *"}`,
				"set_reminder", `{"text":"gap","cron":"30 2 * * *"}`,
				"set_reminder", `{"text":"twice","cron":"30 1 7 11 *"}`), model.Says("Will do."))
		w.Me.Ask("daily", "Will do.")
		w.Me.Say("/tz America/New_York") // moves what is set
		ringsAt("⏰ nine", "2027-03-12 14:00:00")
		ringsAt("⏰ gap", "2027-03-13 07:30:00")
		ringsAt("⏰ nine", "2027-03-13 14:00:00")
		ringsAt("⏰ gap", "2027-03-14 07:30:00") // 03:30, as there is no 02:30
		ringsAt("⏰ nine", "2027-03-14 13:00:00")
		w.Lacks(w.Me.Text(), "late")
		ringsAt("⏰ twice", "2027-11-07 05:30:00")
		w.Pass(2 * time.Hour)
		hubtest.Equal(w, "the repeated 01:30", w.Me.Count("⏰ twice"), 1)
	})
}

func TestAZoneIsAskedForOnceAndFollowsItsPerson(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		member, host := w.Admit(hubtest.Relative, "member"), w.Room()
		inGroup := host.As(hubtest.Relative)
		w.Lacks(member.Ask("/remind 5h tea", "Set for").Text, "zone")
		w.Has(member.Ask("/remind 23:00 doctor", "23:00").Text, "What is your time zone?")
		w.Lacks(inGroup.Ask("/remind 18:00 film", "18:00").Text, "What is")

		// It is 21:00 in Tokyo, so 18:00 is tomorrow's.
		w.Lacks(inGroup.Ask("/tz tokyo", "Moved to Sat 13 Mar 18:00: film").Text, "doctor")
		w.Has(member.Ask("/reminders", "Reminders").Text, "doctor\nFri 12 Mar 23:00 JST", "tea\nSat 13 Mar 02:00 JST")

		w.Me.Ask("/tz berlin", "13:00")
		host.Ask("/remind 15:00 call", "Fri 12 Mar 15:00 CET")
		inGroup.Ask("/remind 22:00 bed", "Fri 12 Mar 22:00 JST")
		w.Has(host.As(hubtest.Partner).Ask("/tz", "the server's").Text, "12:0")
	})
}

func TestAReminderIsReadAgainOnceTheZoneIsKnown(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		// It is noon on the server, and four in the morning in Los Angeles.
		w.Has(w.Me.Ask("/remind today 9:00 school", "No reminder was set").Text, "server's clock", "/tz")
		w.Me.Ask("/remind 9:00 school", "Sat 13 Mar 09:00 UTC")
		w.Script("gym", model.Calls("set_reminder", `{"text":"gym","when":"fri 10:00"}`), model.Says("Set."))
		w.Has(w.Me.Ask("/tz los angeles", "Moved").Text, "Fri 12 Mar 09:00: school")
		w.Me.Ask("hello", "echo: hello")
		w.Lacks(w.Heard(), "asked for their time zone")

		// In Auckland it is Saturday already.
		other := w.Private(hubtest.Partner)
		other.Ask("/remind tomorrow 9:00 rent", "Sat 13 Mar 09:00 UTC")
		other.Ask("gym", "Set.")
		w.Has(other.Ask("/tz auckland", "Moved").Text, "Sun 14 Mar 09:00: rent", "Fri 19 Mar 10:00: gym")
	})
}
