package schedule

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
)

// remind sets a reminder that it has surely understood, and leaves any other to the model.
func (s *scheduler) remind(_ context.Context, c command.Call) (command.Reply, error) {
	if c.Arg == "" {
		return command.Say("Give a time, then the text:\n" +
			"`/remind 1h30m stretch`\n`/remind 18:00 call Sam`\n`/remind tomorrow 9:00 rent`\n" +
			"`/remind fri 20:00 film`\nOr say it in your own words, in any language."), nil
	}
	zone := c.Settings.Zone
	when, err := readReminder(c.Arg, time.Now().In(c.Zone()))
	if errors.Is(err, errUnclear) {
		r := command.Say("⏰ Working out when…")
		r.Request = "Set a reminder with set_reminder, or ask if the time is unclear: " + c.Arg
		return r, nil
	}
	var alarm record.Alarm
	if err == nil {
		alarm, err = s.draft(c.Chat, c.Event.From, when.Rest, zone)
	}
	if err != nil {
		return command.Say("No reminder was set: %s.", card.Prose(err.Error())), nil
	}
	when.set(&alarm)
	r := command.Say("⏰ Set for %s: %s", card.Prose(timing(alarm, zone)), card.Prose(alarm.Text))
	r.Writes.Alarms = []record.Alarm{alarm}
	if alarm.Floating {
		var question string
		question, r.Writes.Values = s.askZone(c.User())
		if question != "" {
			r.News = record.News{Text: zoneAsked, About: zoneNews}
		}
		r.Text += "\n" + card.Prose(cmp.Or(question, "That is the server's time."))
	}
	return r, nil
}

// alarms lists the chat's. In a group, an owner sees the members' too.
func (s *scheduler) alarms(c command.Call) ([]record.Alarm, error) {
	alarms, err := s.inChat(c.Chat.Key)
	if err != nil || c.Role != record.Owner || c.Chat.At.Private {
		return alarms, err
	}
	members, err := s.inChat(record.ChatKey(c.Chat.At, true))
	return append(alarms, members...), err
}

func (s *scheduler) listReminders(_ context.Context, c command.Call) (command.Reply, error) {
	alarms, err := s.alarms(c)
	if err != nil {
		return command.Reply{}, err
	}
	return s.reminderMenu(c, alarms)
}

func (s *scheduler) cancelReminder(_ context.Context, c command.Call) (command.Reply, error) {
	alarms, err := s.alarms(c)
	if err != nil {
		return command.Reply{}, err
	}
	var cancel record.Writes
	if i := slices.IndexFunc(alarms, func(a record.Alarm) bool { return a.ID == c.Arg }); i >= 0 {
		cancel = cancellation(alarms[i])
		alarms = slices.Delete(alarms, i, i+1)
	}
	c.Arg = ""
	r, err := s.reminderMenu(c, alarms)
	r.Writes = cancel
	return r, err
}

func (s *scheduler) reminderMenu(c command.Call, alarms []record.Alarm) (command.Reply, error) {
	if len(alarms) == 0 {
		return command.Say("There are no reminders. /remind sets one."), nil
	}
	turns, err := s.turns(c.Chat.Key)
	var items []command.Item
	for _, a := range alarms {
		text := a.Title() + "\n" + timing(a, c.Settings.Zone)
		if a.Check != "" {
			text += "\nChecks first: " + clip.Line(a.Check, 80)
		}
		if turn, ran := turns[a.ID]; ran {
			text += "\nLast ran " + human.Time(turn.Time, c.Zone()) + ": " + turn.Outcome
		}
		items = append(items, command.Item{Text: card.Prose(text),
			Button: c.Button(cmp.Or(a.Trigger, a.Text), "cancel", a.ID)})
	}
	return c.Listing("**Reminders**", "Cancel", items, "reminders"), err
}

// sendAddress gives a trigger a new address, for an owner whom the first did not reach.
func (s *scheduler) sendAddress(_ context.Context, c command.Call) (command.Reply, error) {
	alarms, err := s.inChat(c.Chat.Key)
	i := slices.IndexFunc(alarms, func(a record.Alarm) bool { return a.ID == c.Arg && a.Trigger != "" })
	if i < 0 {
		return command.Reply{Note: "That trigger has been cancelled."}, err
	}
	r := command.Say("🔗 I am sending you the address of “%s” privately.", card.Prose(alarms[i].Trigger))
	r.Writes = s.readdress(alarms[i], c.Event.From)
	return r, nil
}
