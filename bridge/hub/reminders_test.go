package hub_test

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

func TestRemindNeedsNoModel(t *testing.T) {
	onBoth(t, func(w *world) {
		w.me.ask("/tz Europe/Berlin", "13:00")
		w.me.ask("/remind 13:30 call *Sam*", "Fri 12 Mar 13:30 CET")
		w.me.ask("/remind 10m cancel me", "Set for")
		w.me.tap(w.me.ask("/reminders", "Reminders"), "cancel me")
		w.crash()
		pass(29 * time.Minute)
		w.lacks(w.me.text(), "⏰ call")
		due := w.me.sees("⏰ call")
		equal(w, "the reminder", due.text, "⏰ call *Sam*")
		equal(w, "it rings", due.rings, true)
		w.lacks(w.me.text(), "⏰ cancel me")
		w.me.ask("/reminders", "no reminders")
		equal(w, "model calls", len(w.asked()), 0)
	})
}

func TestRemindersAreLimitedAndPaged(t *testing.T) {
	onTelegram(t, func(w *world) {
		for i := range 50 {
			w.me.say(fmt.Sprintf("/remind in %dh item%d", i+1, i+1))
		}
		w.me.ask("/remind 1h more", "has its 50 reminders")
		w.me.tap(w.me.ask("/reminders", "Reminders"), "Page 1 of 10")
		w.me.offered("Cancel 6: item6")
	})
}

func TestWhatFellDueDuringDowntimeRingsOnceAndLate(t *testing.T) {
	onBoth(t, func(w *world) {
		w.script("nag", calls("set_reminder", `{"text":"drink","cron":"0 * * * *"}`), answer("Will do."))
		w.me.ask("nag", "Will do.")
		w.me.ask("/remind 90m stretch", "Set for")
		w.kill()
		pass(5*time.Hour + 30*time.Minute)
		w.start()
		w.has(w.me.sees("⏰ drink").text, "late: it was due Fri 12 Mar 13:00")
		w.has(w.me.sees("⏰ stretch").text, "late")
		w.crash()
		pass(31 * time.Minute)
		equal(w, "the recurring reminder", w.me.count("⏰ drink"), 2)
		equal(w, "late ones", w.me.count("This is late"), 2)
	})
}

func TestRecurringTaskNeedsATapAndPassesTheGate(t *testing.T) {
	onBoth(t, func(w *world) {
		w.me.say("/policy high-risk")
		w.script("weekdays", calls("set_reminder", `{"text":"pay up","cron":"5 12 * * 1-5","task":true}`), answer("Scheduled it."))
		w.script("pay up", pay())
		card := w.me.card("weekdays")
		w.has(card.text, "pay up", "Repeats at 12:05, on Mon-Fri. Next:\nFri 12 Mar 12:05 UTC\nMon 15 Mar 12:05 UTC\nTue 16 Mar 12:05 UTC", "server's time zone")
		equal(w, "buttons", len(card.labels), 2)
		w.me.tap(card, "Approve")
		w.me.sees("Scheduled it.")
		w.has(w.me.ask("/reminders", "Reminders").text, "Task: pay up", "Repeats at 12:05")
		w.me.say("/policy low-risk")

		pass(5 * time.Minute)
		w.me.tap(w.me.sees("Asked by the task “pay up”"), "Approve")
		w.me.sees("echo: Paid.")
		w.has(w.me.ask("/reminders", "Reminders").text, "Mon 15 Mar 12:05", "Last ran Fri 12 Mar 12:05: reported")
	})
}

func TestTasksGoOnBesideACard(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.script("often", calls("set_reminder", `{"text":"look","cron":"*/5 * * * *","task":true}`), pay(), answer("Over."))
		w.script("look", answer("Looked."))
		w.me.tap(w.me.card("often"), "Approve")
		pass(12 * time.Minute)
		equal(w, "runs of the task", w.me.count("Looked."), 2)

		// While one turn waits for a tap of its own, the next ones are skipped. Cancelling the task ends that turn too.
		w.script("look", pay())
		pass(20 * time.Minute)
		equal(w, "cards of the task", w.me.count("Asked by the task"), 1)
		card := w.me.sees("Asked by the task")
		w.me.tap(w.me.ask("/reminders", "Reminders"), "Cancel 1")
		w.has(w.me.tap(card, "Approve"), "already answered")

		w.me.tap(w.me.offered("Approve"), "Approve")
		w.me.sees("Over.")
		equal(w, "payments", w.paid.Load(), 1)
		w.me.ask("what did you see", "what did you see")
		w.has(w.heard(), "A scheduled run told the user: Looked.")
		w.lacks(w.heard(), "This is a scheduled task")
		w.me.rests()
	})
}

func TestTasksRestWhileTheBotIsBlocked(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.script("hourly", calls("set_reminder", `{"text":"look","cron":"30 * * * *","task":true}`), answer("Scheduled it."))
		w.me.tap(w.me.card("hourly"), "Approve")
		w.me.sees("Scheduled it.")
		w.tg.Inject(func(c telegramtest.Call) *telegramtest.Fault {
			if c.Method != "sendMessage" {
				return nil
			}
			return &telegramtest.Fault{Code: 403, Description: "Forbidden: bot was blocked by the user"}
		})
		pass(5 * time.Hour)
		equal(w, "model calls, with the one that met the block", len(w.asked()), 3)
		w.tg.Inject(nil)
		pass(2 * time.Hour)
		w.has(w.me.text(), "Skipped", "echo: [This is a scheduled task")
		equal(w, "model calls", len(w.asked()), 4)
	})
}

func TestReminderToolsExplainBadInput(t *testing.T) {
	onTelegram(t, func(w *world) {
		for _, c := range [][3]string{
			{"set_reminder", `{"text":"x","cron":"@daily"}`, "five fields"},
			{"set_reminder", `{"text":"x"}`, "either when or cron"},
			{"set_reminder", `{"text":"x","when":"18:00 sharp"}`, "cannot read"},
			{"cancel_reminder", `{"id":"x"}`, "no reminder has that id"},
			{"list_reminders", `{}`, "Reminders: 0"},
		} {
			w.script("try", calls(c[0], c[1]))
			w.me.ask("try", c[2])
		}
	})
}

func TestModelCancelsAReminder(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.me.ask("/remind 10m stretch", "Set for")
		w.script("list", calls("list_reminders", "{}"))
		id := regexp.MustCompile(`(\w{20}): stretch`).FindStringSubmatch(w.me.ask("list", "Reminders: 1").text)[1]
		w.script("drop", calls("cancel_reminder", `{"id":"`+id+`"}`))
		w.private(partner).ask("drop", "no reminder has that id")
		w.me.ask("drop", "echo: Cancelled.")
		pass(11 * time.Minute)
		w.lacks(w.me.text(), "⏰ stretch")
	})
}

func TestDaylightSaving(t *testing.T) {
	onTelegram(t, func(w *world) {
		// ringsAt skips to just before a moment in UTC, and checks that text rings then, and no sooner.
		ringsAt := func(text, moment string) {
			w.Helper()
			at, err := time.Parse(time.DateTime, moment)
			must(w.T, err)
			w.stop()
			pass(time.Until(at) - time.Minute)
			w.start()
			pass(59 * time.Second)
			before := w.me.count(text)
			pass(2 * time.Second)
			equal(w, text+" at "+moment, w.me.count(text), before+1)
		}
		w.script("daily", calls("set_reminder", `{"text":"nine","cron":"0 9 * * *"}`, "set_reminder", `{"text":"gap","cron":"30 2 * * *"}`,
			"set_reminder", `{"text":"twice","cron":"30 1 7 11 *"}`), answer("Will do."))
		w.me.ask("daily", "Will do.")
		w.me.say("/tz America/New_York") // moves what is set
		ringsAt("⏰ nine", "2027-03-12 14:00:00")
		ringsAt("⏰ gap", "2027-03-13 07:30:00")
		ringsAt("⏰ nine", "2027-03-13 14:00:00")
		ringsAt("⏰ gap", "2027-03-14 07:30:00") // 03:30, as there is no 02:30
		ringsAt("⏰ nine", "2027-03-14 13:00:00")
		w.lacks(w.me.text(), "late")
		ringsAt("⏰ twice", "2027-11-07 05:30:00")
		pass(2 * time.Hour)
		equal(w, "the repeated 01:30", w.me.count("⏰ twice"), 1)
	})
}

func TestRemindInWordsGoesToTheModel(t *testing.T) {
	onBoth(t, func(w *world) {
		member := w.admit(relative, "member")
		w.script("7:00 p.m. bins", calls("set_reminder", `{"text":"bins","when":"19:00"}`), answer("At seven, then."))
		member.ask("/remind 7:00 p.m. bins", "At seven, then.")
		w.has(member.ask("/reminders", "Reminders").text, "bins\nFri 12 Mar 19:00 UTC")
		w.lacks(member.text(), "07:00")
	})
}

func TestSnoozeAndDone(t *testing.T) {
	onBoth(t, func(w *world) {
		w.me.ask("/remind 1m pills", "Set for")
		rung := w.me.sees("⏰ pills")
		w.crash()
		w.me.tap(rung, "Snooze 10 min")
		equal(w, "buttons left", len(w.me.sees("Snoozed until Fri 12 Mar 12:11").labels), 0)
		w.has(w.me.tap(rung, "Snooze 1 h"), "dealt with")
		pass(9 * time.Minute)
		equal(w, "rings", w.me.count("⏰ pills"), 1)
		w.me.tap(w.me.offered("Done"), "Done")
		w.me.sees("✅ Done")
		w.me.ask("/reminders", "no reminders")
		equal(w, "model calls", len(w.asked()), 0)
		w.me.ask("did I take them", "echo: did I")
		w.has(w.heard(), "A reminder rang at Fri 12 Mar 12:01: pills", "snoozed", "as done: pills")
	})
}

func TestAZoneIsAskedForOnceAndFollowsItsPerson(t *testing.T) {
	onBoth(t, func(w *world) {
		member, host := w.admit(relative, "member"), w.room()
		inGroup := host.as(relative)
		w.lacks(member.ask("/remind 5h tea", "Set for").text, "zone")
		w.has(member.ask("/remind 23:00 doctor", "23:00").text, "What is your time zone?")
		w.lacks(inGroup.ask("/remind 18:00 film", "18:00").text, "What is")

		// It is 21:00 in Tokyo, so 18:00 is tomorrow's.
		w.lacks(inGroup.ask("/tz tokyo", "Moved to Sat 13 Mar 18:00: film").text, "doctor")
		w.has(member.ask("/reminders", "Reminders").text, "doctor\nFri 12 Mar 23:00 JST", "tea\nSat 13 Mar 02:00 JST")

		w.me.ask("/tz berlin", "13:00")
		host.ask("/remind 15:00 call", "Fri 12 Mar 15:00 CET")
		inGroup.ask("/remind 22:00 bed", "Fri 12 Mar 22:00 JST")
		w.has(host.as(partner).ask("/tz", "the server's").text, "12:0")
	})
}

func TestAReminderIsReadAgainOnceTheZoneIsKnown(t *testing.T) {
	onTelegram(t, func(w *world) {
		// It is noon on the server, and four in the morning in Los Angeles.
		w.has(w.me.ask("/remind today 9:00 school", "No reminder was set").text, "server's clock", "/tz")
		w.me.ask("/remind 9:00 school", "Sat 13 Mar 09:00 UTC")
		w.script("gym", calls("set_reminder", `{"text":"gym","when":"fri 10:00"}`), answer("Set."))
		w.has(w.me.ask("/tz los angeles", "Moved").text, "Fri 12 Mar 09:00: school")
		w.me.ask("hello", "echo: hello")
		w.lacks(w.heard(), "asked for their time zone")

		// In Auckland it is Saturday already.
		other := w.private(partner)
		other.ask("/remind tomorrow 9:00 rent", "Sat 13 Mar 09:00 UTC")
		other.ask("gym", "Set.")
		w.has(other.ask("/tz auckland", "Moved").text, "Sun 14 Mar 09:00: rent", "Fri 19 Mar 10:00: gym")
	})
}
