package schedule_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

func TestRecurringTaskNeedsATapAndPassesTheGate(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Me.Say("/policy high-risk")
		w.Script("weekdays", model.Calls("set_reminder", `{"text":"pay up","cron":"5 12 * * 1-5","task":true}`),
			model.Says("Scheduled it."))
		w.Script("pay up", model.Pays())
		card := w.Me.Card("weekdays")
		w.Has(card.Text, "pay up",
			"Repeats at 12:05, on Mon-Fri. Next:\nFri 12 Mar 12:05 UTC\nMon 15 Mar 12:05 UTC\nTue 16 Mar 12:05 UTC",
			"server's time zone")
		hubtest.Equal(w, "buttons", len(card.Labels), 2)
		w.Me.Tap(card, "Approve")
		w.Me.Sees("Scheduled it.")
		w.Has(w.Me.Ask("/reminders", "Reminders").Text, "Task: pay up", "Repeats at 12:05")
		w.Me.Say("/policy low-risk")

		w.Pass(5 * time.Minute)
		w.Me.Tap(w.Me.Sees("Asked by the task “pay up”"), "Approve")
		w.Me.Sees("echo: Paid.")
		w.Has(w.Me.Ask("/reminders", "Reminders").Text, "Mon 15 Mar 12:05", "Last ran Fri 12 Mar 12:05: reported")
	})
}

func TestAScheduleCardListsItsNextTimes(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		for _, c := range [][2]string{
			{`"when":"7:00"`, "Due Sat 13 Mar 07:00 UTC\nThat is the server's time zone"},
			{`"cron":"0 9 * * 7"`, "on Sun. Next:\nSun 14 Mar 09:00 UTC"},
			{`"cron":"0 9 13-14 * 1"`, "on Mon, and also on day 13-14 of the month. Next:\n" +
				"Sat 13 Mar 09:00 UTC\nSun 14 Mar 09:00 UTC\nMon 15 Mar 09:00 UTC"},
		} {
			w.Script("plan", model.Calls("set_reminder", `{"text":"look","task":true,`+c[0]+`}`))
			card := w.Me.Card("plan")
			w.Has(card.Text, c[1])
			w.Me.Tap(card, "Deny")
			w.Me.Rests()
		}
	})
}

func TestTasksGoOnBesideACard(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Script("often", model.Calls("set_reminder", `{"text":"look","cron":"*/5 * * * *","task":true}`),
			model.Pays(), model.Says("Over."))
		w.Script("look", model.Says("Looked."))
		w.Me.Tap(w.Me.Card("often"), "Approve")
		w.Pass(12 * time.Minute)
		hubtest.Equal(w, "runs of the task", w.Me.Count("Looked."), 2)

		// While one turn waits for a tap of its own, the next ones are skipped.
		// Cancelling the task ends that turn too.
		w.Script("look", model.Pays())
		w.Pass(20 * time.Minute)
		hubtest.Equal(w, "cards of the task", w.Me.Count("Asked by the task"), 1)
		card := w.Me.Sees("Asked by the task")
		w.Me.Tap(w.Me.Ask("/reminders", "Reminders"), "Cancel 1")
		w.Has(w.Me.Tap(card, "Approve"), "already answered")

		w.Me.Tap(w.Me.Offered("Approve"), "Approve")
		w.Me.Sees("Over.")
		hubtest.Equal(w, "payments", w.Paid.Load(), 1)
		w.Me.Ask("what did you see", "what did you see")
		w.Has(w.Heard(), "A scheduled run told the user: Looked.")
		w.Lacks(w.Heard(), "This is a scheduled task")
		w.Me.Rests()
	})
}

func TestTasksRestWhileTheBotIsBlocked(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Script("hourly", model.Calls("set_reminder", `{"text":"look","cron":"30 * * * *","task":true}`),
			model.Says("Scheduled it."))
		w.Me.Tap(w.Me.Card("hourly"), "Approve")
		w.Me.Sees("Scheduled it.")
		w.Telegram.Inject(func(c telegramtest.Call) *telegramtest.Fault {
			if c.Method != "sendMessage" {
				return nil
			}
			return &telegramtest.Fault{Code: 403, Description: "Forbidden: bot was blocked by the user"}
		})
		w.Pass(5 * time.Hour)
		hubtest.Equal(w, "model calls, with the one that met the block", len(w.Asked()), 3)
		w.Telegram.Inject(nil)
		w.Pass(2 * time.Hour)
		w.Has(w.Me.Text(), "Skipped", "echo: [This is a scheduled task")
		hubtest.Equal(w, "model calls", len(w.Asked()), 4)
	})
}

func TestTaskThatIsCancelledWhileItWaitsDoesNotRun(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.MaxRuns = 1
		w.Restart()
		w.Script("often", model.Calls("set_reminder", `{"text":"look","cron":"*/5 * * * *","task":true}`),
			model.After(10*time.Minute, model.Says("Over.")))
		w.Me.Tap(w.Me.Card("often"), "Approve")
		w.Pass(6 * time.Minute)
		w.Me.Tap(w.Me.Ask("/reminders", "Reminders"), "Cancel 1")
		w.Pass(10 * time.Minute)
		w.Me.Sees("Over.")
		hubtest.Equal(w, "model calls", len(w.Asked()), 2)
	})
}

func TestOnlyAReplyAnswersAScheduledRun(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("later", model.Calls("set_reminder", `{"text":"order lunch","when":"5m","task":true}`),
			model.Says("Scheduled."))
		w.Script("order lunch", model.Calls("ask_user", `{"question":"Which dish?"}`), model.Says("Ordered."))
		w.Me.Tap(w.Me.Card("later"), "Approve")
		w.Pass(6 * time.Minute)
		question := w.Me.Sees("Which dish?")
		w.Me.Reply(w.Me.Ask("hello", "echo: hello"), "well said")
		w.Me.Sees("well said")
		w.Me.Reply(question, "noodles")
		w.Me.Sees("Ordered.")
		w.Has(model.Prompt(w.RequestFor("order lunch")), "The user answered", "noodles")
		w.Me.Rests()
		isOther := func(m hubtest.Message) bool { return !strings.HasPrefix(m.Text, "echo:") }
		hubtest.Equal(w, "answers in the foreground", len(slices.DeleteFunc(w.Me.Messages(), isOther)), 2)
	})
}

func TestRemovedOwnerLosesScheduledTasks(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Script("daily", model.Calls("set_reminder", `{"text":"sum up","cron":"0 13 * * *","task":true}`))
		w.Me.Tap(w.Me.Card("daily"), "Approve")
		w.Me.Sees("echo: Set for")
		w.Owners = []string{"2"}
		w.Restart()
		w.Pass(2 * time.Hour)
		hubtest.Equal(w, "model calls", len(w.Asked()), 2)
	})
}

func TestScheduleAndTriggerNameAProfile(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.WithProfiles()
		w.Script("wrong", model.Calls("set_reminder", `{"text":"look","when":"5m","agent":"nobody"}`))
		w.Me.Ask("wrong", "no agent profile named")
		w.Script("later", model.Calls("set_reminder", `{"text":"read the news","when":"5m","agent":"reader"}`),
			model.Says("Scheduled."))
		card := w.Me.Card("later")
		w.Has(card.Text, "As the agent reader")
		w.Me.Tap(card, "Approve")
		w.Me.Sees("Scheduled.")
		w.Hook(w.NewTrigger(`{"name":"ci","prompt":"read the log","agent":"reader"}`), "")
		w.Pass(6 * time.Minute)
		w.RanAsReader("read the news", true)
		w.RanAsReader("read the log", true)
		w.Me.Ask("hello", "echo: hello")
		w.RanAsReader("hello", false)
	})
}

func TestAProfilesNameMayBeInAnyCase(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.WithProfiles()
		w.Script("later", model.Calls("set_reminder", `{"text":"read the news","when":"5m","agent":"Reader"}`))
		w.Has(w.Me.Card("later").Text, "As the agent Reader")
	})
}
