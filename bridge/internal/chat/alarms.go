package chat

import (
	"cmp"
	"slices"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
)

func alarmDue(tx *tx, a record.Arrival) {
	tx.consume(a)
	actOn(tx, a, a.Alarm.Restored && a.Alarm.DueBefore(tx.cfg.Started))
}

// actOn does what an alarm is for. Doubtful says that it may have been done between a backup and its restore.
func actOn(tx *tx, a record.Arrival, doubtful bool) {
	switch alarm := *a.Alarm; {
	case alarm.Expiry:
		tx.expire(alarm.ID)
	case tx.cfg.Schedules.WasCancelled(alarm):
	case alarm.Prompt && doubtful:
		shelve(tx, record.Scheduled{Alarm: alarm, Found: a.Payload})
	case alarm.Prompt:
		beginTask(tx, a)
	case tx.loop.people.RoleOf(alarm.By.ID) != record.Stranger || !alarm.At.Private:
		tx.tell(tx.cfg.Schedules.Ring(tx.chat, alarm))
	}
}

func runOfAlarm(c *record.Chat, id string) *record.Run {
	serves := func(r record.Run) bool { return r.Scheduled != nil && r.Scheduled.Alarm.ID == id }
	if i := slices.IndexFunc(c.Others, serves); i >= 0 {
		return &c.Others[i]
	}
	return nil
}

// beginTask gives a task or a trigger a run, with a conversation of its own beside the chat's.
func beginTask(tx *tx, a record.Arrival) {
	alarm := *a.Alarm
	switch {
	case runOfAlarm(tx.chat, alarm.ID) != nil || tx.loop.people.RoleOf(alarm.By.ID) != record.Owner:
		return
	case tx.cfg.Sender.Unreachable(alarm.At):
		// Nobody would read the answer.
		// If this notice gets through, the chat counts as reachable and the next turn runs.
		text := "⏰ Skipped, as my last message here was refused: " + clip.Line(alarm.Text, 100)
		tx.say(bridge.Message{Text: card.Prose(text), Ring: true})
		return
	}
	tx.chat.Others = append(tx.chat.Others, taskRun(tx, record.Scheduled{Alarm: alarm, Found: a.Payload}))
}

func taskRun(tx *tx, task record.Scheduled) record.Run {
	alarm := task.Alarm
	run := newRun(tx.cfg, tx.chat, alarm.By, record.Owner)
	run.Conversation, run.Wary = record.NewID(), false
	run.Folder = alarm.Folder
	run.Profile = cmp.Or(alarm.Profile, run.Profile)
	run.Scheduled = &task
	run.Title = "the task “" + clip.Line(alarm.Text, 60) + "”"
	if alarm.Trigger != "" {
		run.Title = "the trigger “" + alarm.Trigger + "”"
	}
	return run
}

// beginForPayloads starts the next run of each trigger that has none.
func beginForPayloads(tx *tx) {
	for _, a := range tx.loop.queue.payloads {
		if runOfAlarm(tx.chat, a.Alarm.ID) == nil {
			tx.consume(a)
			actOn(tx, a, false)
		}
	}
}

// alarmCancelled ends the alarm's run if that is waiting or has not begun.
// A run that is at work goes on, since it may have cancelled the alarm itself.
func alarmCancelled(tx *tx, a record.Arrival) {
	tx.consume(a)
	if run := runOfAlarm(tx.chat, a.Cancelled); run != nil && (!run.Begun || run.State == record.Waiting) {
		tx.end(run.ID, record.End{Outcome: journal.Stopped, Why: "Its schedule was cancelled."})
	}
}
