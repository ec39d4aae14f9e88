package command

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/feature/schedule"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
)

// remind sets a reminder that it has surely understood, and leaves any other to the model.
func remind(_ context.Context, c call) (Reply, error) {
	if c.arg == "" {
		return say("Give a time, then the text:\n`/remind 1h30m stretch`\n`/remind 18:00 call Sam`\n`/remind tomorrow 9:00 rent`\n" +
			"`/remind fri 20:00 film`\nOr say it in your own words, in any language."), nil
	}
	zone := c.Settings.Zone
	when, err := schedule.ReadReminder(c.arg, time.Now().In(c.zone()))
	if errors.Is(err, schedule.ErrUnclear) {
		r := say("⏰ Working out when…")
		r.Request = "Set a reminder with set_reminder, or ask if the time is unclear: " + c.arg
		return r, nil
	}
	var alarm record.Alarm
	if err == nil {
		alarm, err = c.cfg.Scheduler.Draft(c.Chat, c.Event.From, when.Rest, zone)
	}
	if err != nil {
		return say("No reminder was set: %s.", card.Prose(err.Error())), nil
	}
	when.Set(&alarm)
	r := say("⏰ Set for %s: %s", card.Prose(schedule.Timing(alarm, zone)), card.Prose(alarm.Text))
	r.Change.Alarms = []record.Alarm{alarm}
	if alarm.Floating {
		var question string
		question, r.Change.Tags = c.cfg.Scheduler.AskZone(c.user())
		if question != "" {
			r.News = schedule.ZoneAsked
		}
		r.Text += "\n" + card.Prose(cmp.Or(question, "That is the server's time."))
	}
	return r, nil
}

// alarms lists the chat's. In a group, an owner sees the members' too.
func (c call) alarms() ([]record.Alarm, error) {
	alarms, err := c.cfg.Scheduler.List(c.Chat.Key)
	if err != nil || c.Role != record.Owner || c.Chat.At.Private {
		return alarms, err
	}
	members, err := c.cfg.Scheduler.List(record.ChatKey(c.Chat.At, true))
	return append(alarms, members...), err
}

func listReminders(_ context.Context, c call) (Reply, error) {
	alarms, err := c.alarms()
	if err != nil {
		return Reply{}, err
	}
	return reminderMenu(c, alarms)
}

func cancelReminder(_ context.Context, c call) (Reply, error) {
	alarms, err := c.alarms()
	if err != nil {
		return Reply{}, err
	}
	var cancel record.Change
	if i := slices.IndexFunc(alarms, func(a record.Alarm) bool { return a.ID == c.arg }); i >= 0 {
		cancel = schedule.Cancel(alarms[i])
		alarms = slices.Delete(alarms, i, i+1)
	}
	c.arg = ""
	r, err := reminderMenu(c, alarms)
	r.Change = cancel
	return r, err
}

func reminderMenu(c call, alarms []record.Alarm) (Reply, error) {
	if len(alarms) == 0 {
		return say("There are no reminders. /remind sets one."), nil
	}
	turns, err := c.cfg.Scheduler.Turns(c.Chat.Key)
	var items []item
	for _, a := range alarms {
		text := schedule.Title(a) + "\n" + schedule.Timing(a, c.Settings.Zone)
		if a.Check != "" {
			text += "\nChecks first: " + clip.Line(a.Check, 80)
		}
		if turn, ran := turns[a.ID]; ran {
			text += "\nLast ran " + schedule.Format(turn.Time, c.zone()) + ": " + turn.Outcome
		}
		items = append(items, item{card.Prose(text), c.button(cmp.Or(a.Trigger, a.Text), "cancel", a.ID)})
	}
	return c.listing("**Reminders**", "Cancel", items, "reminders"), err
}

// SnoozeButtons go under a reminder that rings. The key is from Scheduler.NoteRung.
func SnoozeButtons(chat, key string) [][]bridge.Button {
	button := func(label, pause string) bridge.Button {
		return card.CommandButton(chat, label, "snooze", key+" "+pause)
	}
	return [][]bridge.Button{{button("Snooze 10 min", "10m"), button("Snooze 1 h", "1h"), button("Done", "")}}
}

func snooze(_ context.Context, c call) (Reply, error) {
	key, pauseText, _ := strings.Cut(c.arg, " ")
	rung, change, err := c.cfg.Scheduler.TakeRung(c.Chat.Key, key)
	if err != nil || rung.ID == "" {
		return Reply{Note: "That reminder has been dealt with."}, err
	}
	r := say("⏰ %s\n✅ Done", card.Prose(rung.Text))
	r.Change, r.News = change, "The user marked that reminder as done: "+rung.Text
	if pause, _ := time.ParseDuration(pauseText); pause > 0 && pause <= time.Hour {
		again, err := c.cfg.Scheduler.Draft(c.Chat, rung.By, rung.Text, rung.Zone)
		if err != nil {
			return Reply{Note: "It was not snoozed: " + err.Error() + "."}, nil //nolint:nilerr // the reply explains it
		}
		again.Due = time.Now().Add(pause)
		until := schedule.Format(again.Due, c.zone())
		r.Text = "⏰ " + card.Prose(rung.Text) + "\n💤 Snoozed until " + until
		r.News = "The user snoozed that reminder until " + until + ": " + rung.Text
		r.Change.Alarms = []record.Alarm{again}
	}
	return r, nil
}
