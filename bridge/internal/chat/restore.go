package chat

import (
	"context"
	"math"
	"slices"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
)

const maxShelved = 100 // runs of one chat; the oldest lose their Retry

// closeRestored ends all the work that a backup held. Sayso went on after the
// backup was made, so any of it may have been done, and none may go on by itself.
func closeRestored(ctx context.Context, l *loop) error {
	var stale []record.Arrival
	err := l.cfg.Store.Retry(ctx, func() (err error) {
		stale, err = l.cfg.Store.Arrivals(l.key, 0, math.MaxInt32)
		return err
	})
	if err != nil {
		return err
	}
	stale = slices.DeleteFunc(stale, func(a record.Arrival) bool { return a.ID >= l.chat.Restored })
	if len(stale) > 0 {
		l.meet(stale[0])
	}
	return l.update(ctx, func(tx *tx) {
		c := tx.chat
		c.Restored, c.Chains = 0, nil
		unread := closeArrivals(tx, stale)
		for _, w := range slices.Clone(c.Waits) {
			switch {
			case w.Card != nil:
				tx.closeCard(w, card.Closing{Outcome: "cancelled", Footer: footerRestored})
			case w.Job != nil:
				tx.endWait(w)
				shown := markup.Code(markup.Printable(w.Job.Command))
				tx.say(bridge.Message{Text: textRestoredJob + "\n" + shown, Ring: true})
				tx.addNews(record.News{Text: "Sayso was restored from a backup. " +
					"This background job may have finished after that was made: " + w.Job.Command})
				c.Unsure = true
			}
		}
		// The Retry button of a run that had failed may have been tapped since, too.
		c.Unsure = c.Unsure || c.Run.ID != "" || c.Failed.ID != ""
		for _, run := range append([]record.Run{c.Run}, c.Others...) {
			if run.ID != "" && run.Parent == "" {
				closeRestoredRun(tx, run, unread)
				unread = nil
			}
		}
	})
}

// closeArrivals consumes what waited in a backup's inbox. It returns the
// messages among that, and sees to it that the foreground has a run to record them.
func closeArrivals(tx *tx, stale []record.Arrival) (unread []string) {
	tx.consume(stale...)
	dropped := false
	for _, a := range stale {
		e := a.Event
		switch {
		case a.Kind == record.AlarmDue:
			if !a.Alarm.Expiry {
				actOn(tx, a, true)
			}
		case a.Kind == record.ServerGone:
			grantsRevoked(tx, a)
		case a.Kind == record.JobEnded:
			tx.endWait(findWait(tx.chat, a.JobEnd.Job))
			if !a.JobEnd.Stopped {
				tx.say(bridge.Message{Text: describeJobEnd(a)})
				tx.addNews(jobNews(a))
			}
		case a.Kind != record.FromPerson || !tx.loop.stillAdmits(e):
		case isMessage(a):
			if tx.chat.Run.ID == "" {
				tx.chat.Run = newRun(tx.cfg, tx.chat, e.From, tx.loop.people.Role(e))
			}
			unread = append(unread, unreadText(e))
		default:
			dropped = dropped || command.Name(e) != ""
		}
	}
	if dropped {
		tx.say(bridge.Message{Text: textRestoredTap})
	}
	return unread
}

// unreadText is a message as it goes on record when no run has fetched its attachments.
func unreadText(e bridge.Event) string {
	text := e.Text
	if len(e.Files) > 0 || e.Quote != nil {
		text += "\n[This came with a file or a quote that was not kept. Ask for it again.]"
	}
	if !e.At.Private {
		text = intake.Name(e.From) + ": " + text
	}
	return text
}

func closeRestoredRun(tx *tx, run record.Run, unread []string) {
	end := record.End{Outcome: journal.Failed, Why: reasonRestored}
	if run.Scheduled != nil && run.State != record.Ending {
		end.Outcome = journal.Stopped // shelve tells the chat, with a button
		if !tx.cfg.Schedules.WasCancelled(run.Scheduled.Alarm) {
			shelve(tx, *run.Scheduled)
		}
	}
	tx.end(run.ID, end)
	ending := findRun(tx.chat, run.ID)
	if len(unread) > 0 { // Even if somebody had stopped the run, these still want an answer.
		end.Unread = slices.Concat(ending.End.Unread, unread)
		ending.End = &end
	}
	tx.abandon(run.ID, true)
}

// shelve keeps a turn of a task or a trigger for its Retry button, since it may have had its run.
func shelve(tx *tx, task record.Scheduled) {
	alarm := task.Alarm
	isWatch := alarm.Check != "" && alarm.Cron != "" // whose next turn finds whatever this one would
	if isWatch || tx.loop.people.RoleOf(alarm.By.ID) != record.Owner {
		return
	}
	run := taskRun(tx, record.Scheduled{Alarm: alarm, Found: task.Found})
	run.Wary = true
	kept := tx.chat.Shelved[max(len(tx.chat.Shelved)-maxShelved+1, 0):]
	tx.chat.Shelved = append(slices.Clip(kept), run)
	tx.say(bridge.Message{Text: "⚠️ " + card.Prose(alarm.Title()+"\n"+reasonRestored), Ring: true,
		Buttons: [][]bridge.Button{{card.CommandButton(tx.chat.Key, "Retry", command.RetryTask, run.ID)}}})
}
