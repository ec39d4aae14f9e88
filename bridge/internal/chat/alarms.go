package chat

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/feature/schedule"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const lateAfter = 2 * time.Minute

func (l *loop) alarmDue(ctx context.Context, a record.Arrival) {
	if a.Alarm.Trigger != "" {
		l.payloads = append(l.payloads, a)
		return
	}
	_ = l.update(ctx, func(tx *tx) {
		tx.consume(a)
		tx.actOn(a, a.Alarm.Restored && wasMissed(l.cfg, *a.Alarm))
	})
}

// actOn does what an alarm is for. Doubtful says that it may have been done between a backup and its restore.
func (tx *tx) actOn(a record.Arrival, doubtful bool) {
	switch alarm := *a.Alarm; {
	case alarm.Expiry:
		tx.expire(alarm.ID)
	case tx.cfg.Scheduler.WasCancelled(alarm):
	case alarm.Prompt && doubtful:
		tx.shelve(record.Scheduled{Alarm: alarm, Found: a.Payload})
	case alarm.Prompt:
		tx.beginTask(a)
	case tx.loop.people.RoleOf(alarm.By.ID) != record.Stranger || !alarm.At.Private:
		tx.remind(alarm)
	}
}

func (tx *tx) remind(alarm record.Alarm) {
	key, values := tx.cfg.Scheduler.NoteRung(alarm)
	tx.change.Values = append(tx.change.Values, values...)
	tx.say(bridge.Message{Text: "⏰ " + card.Prose(alarm.Text+lateness(tx.cfg, tx.chat, alarm)), Ring: true, Notify: alarm.By,
		Buttons: command.SnoozeButtons(tx.chat.Key, key)})
	tx.addNews("A reminder rang at "+schedule.Format(time.Now(), zoneOf(tx.chat, alarm))+": "+alarm.Text, false)
}

func zoneOf(chat *record.Chat, a record.Alarm) *time.Location {
	return tools.Location(cmp.Or(a.Zone, chat.Zone))
}

// wasMissed reports whether an alarm fell due before this process began.
// It goes by how long the process has run, since the clock may have been wrong then.
func wasMissed(cfg *Config, a record.Alarm) bool { return time.Since(a.Due) > time.Since(cfg.Started) }

// lateness is a line that marks an alarm as late, or "" for one that is on time.
func lateness(cfg *Config, chat *record.Chat, a record.Alarm) string {
	if time.Since(a.Due) <= lateAfter && !wasMissed(cfg, a) {
		return ""
	}
	return "\nThis is late: it was due " + schedule.Format(a.Due, zoneOf(chat, a)) + "."
}

func runOfAlarm(c *record.Chat, id string) *record.Run {
	if i := slices.IndexFunc(c.Others, func(r record.Run) bool { return r.Scheduled != nil && r.Scheduled.Alarm.ID == id }); i >= 0 {
		return &c.Others[i]
	}
	return nil
}

// beginTask gives a task or a trigger a run, with a conversation of its own beside the chat's.
func (tx *tx) beginTask(a record.Arrival) {
	alarm := *a.Alarm
	switch {
	case runOfAlarm(tx.chat, alarm.ID) != nil || tx.loop.people.RoleOf(alarm.By.ID) != record.Owner:
		return
	case tx.cfg.Sender.Unreachable(alarm.At):
		// Nobody would read the answer. If this notice gets through, the chat counts as reachable and the next turn runs.
		tx.say(bridge.Message{Text: card.Prose("⏰ Skipped, as my last message here was refused: " + clip.Line(alarm.Text, 100)), Ring: true})
		return
	}
	tx.chat.Others = append(tx.chat.Others, tx.taskRun(record.Scheduled{Alarm: alarm, Found: a.Payload}))
}

func (tx *tx) taskRun(task record.Scheduled) record.Run {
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
func (l *loop) beginForPayloads(ctx context.Context) {
	for _, a := range slices.Clone(l.payloads) {
		if runOfAlarm(l.chat, a.Alarm.ID) == nil {
			_ = l.update(ctx, func(tx *tx) {
				tx.consume(a)
				tx.actOn(a, false)
			})
		}
	}
}

// alarmCancelled ends the alarm's run if that is waiting or has not begun.
// A run that is at work goes on, since it may have cancelled the alarm itself.
func (l *loop) alarmCancelled(ctx context.Context, a record.Arrival) {
	_ = l.update(ctx, func(tx *tx) {
		tx.consume(a)
		if run := runOfAlarm(tx.chat, a.Cancelled); run != nil && (!run.Begun || run.State == record.Waiting) {
			tx.end(run.ID, record.End{Outcome: journal.Stopped, Why: "Its schedule was cancelled."})
		}
	})
}
