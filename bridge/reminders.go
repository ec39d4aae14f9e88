package bridge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const (
	maxReminders    = 50   // of one chat
	maxReminderText = 1000 // characters
)

// reminders lists a chat's alarms, but for its card's.
func (b *Bridge) reminders(chat string) ([]Alarm, error) {
	alarms, err := b.cfg.Store.Alarms(chat)
	return slices.DeleteFunc(alarms, func(a Alarm) bool { return a.Expiry }), err
}

// newReminder checks a reminder's text, and that its chat has room for it.
func (b *Bridge) newReminder(chat Chat, by User, text string, due time.Time) (Alarm, error) {
	existing, err := b.reminders(chat.Key)
	switch text = strings.TrimSpace(text); {
	case text == "":
		err = errors.New("it needs a text, after the time")
	case utf8.RuneCountInString(text) > maxReminderText:
		err = fmt.Errorf("its text is over %d characters; shorten it", maxReminderText)
	case len(existing) >= maxReminders:
		err = fmt.Errorf("this chat has its %d reminders; cancel some with /reminders", maxReminders)
	}
	return Alarm{ID: newID(), Chat: chat.Key, At: chat.At, By: by, Due: due, Text: text, Zone: chat.Zone}, err
}

// timing words when an alarm rings, as plain text.
func (a Alarm) timing(zone string) string {
	location := tools.Location(zone)
	text := when(a.Due, location) + a.Due.In(location).Format(" MST")
	if a.Cron != "" {
		text += ". " + describeCron(a.Cron)
	}
	return text
}

func remind(_ context.Context, c call) (reply, error) {
	const usage = "Give a time, then the text:\n`/remind 1h30m stretch`\n`/remind 18:00 call Sam`\n`/remind tomorrow 9:00 rent`\n" +
		"`/remind fri 20:00 film`\n`/remind 2027-03-12 9:00 taxes`\nFor one that repeats, just tell me in words."
	if c.arg == "" {
		return say(usage), nil
	}
	chat := c.state()
	due, text, err := parseWhen(c.arg, time.Now().In(tools.Location(chat.Zone)))
	var alarm Alarm
	if err == nil {
		alarm, err = c.newReminder(chat, c.from, text, due)
	}
	if err != nil {
		return say("No reminder was set: %s.", markup.Escape(err.Error())), nil
	}
	r := say("⏰ Set for %s: %s", markup.Escape(alarm.timing(chat.Zone)), markup.Escape(alarm.Text))
	if chat.Zone == "" {
		r.Text += "\nThat is the server's time. /tz sets yours."
	}
	return r.with(func(tx *tx) { tx.change.Alarms = append(tx.change.Alarms, alarm) }), nil
}

func listReminders(_ context.Context, c call) (reply, error) {
	alarms, err := c.reminders(c.key)
	return reminderMenu(c.state(), alarms, c.arg), err
}

func cancelReminder(_ context.Context, c call) (reply, error) {
	alarms, err := c.reminders(c.key)
	i := slices.IndexFunc(alarms, func(a Alarm) bool { return a.ID == c.arg })
	if i < 0 {
		return reminderMenu(c.state(), alarms, ""), err
	}
	return reminderMenu(c.state(), slices.Delete(alarms, i, i+1), "").with(func(tx *tx) { tx.change.Disarmed = []string{c.arg} }), nil
}

func reminderMenu(chat Chat, alarms []Alarm, page string) reply {
	if len(alarms) == 0 {
		return say("There are no reminders. /remind sets one.")
	}
	var items []item
	for _, a := range alarms {
		items = append(items, item{markup.Escape(a.what() + "\n" + a.timing(chat.Zone)), chat.button(a.Text, "cancel", a.ID)})
	}
	return listing(chat, "**Reminders**", "Cancel", items, "reminders", page)
}

func (a Alarm) what() string {
	if a.Prompt {
		return "Task: " + clip.Line(a.Text, 150)
	}
	return clip.Line(a.Text, 150)
}

type reminderArgs struct {
	Text string `json:"text"`
	When string `json:"when,omitempty" jsonschema:"once, in the user's zone: 1h30m, 18:00, tomorrow 9:00, fri 20:00 or 2027-03-12 9:00"`
	Cron string `json:"cron,omitempty" jsonschema:"repeating, in the user's zone: five cron fields, such as 0 8 * * 1-5"`
	Task bool   `json:"task,omitempty" jsonschema:"text is a prompt that you carry out then, not a note to show"`
}

func (b *Bridge) proposeReminder(_ context.Context, env tools.Env, args reminderArgs) (tools.Proposal, error) {
	// The time is worked out anew when the call runs, which may be long after its card.
	resolve := func() (Alarm, error) {
		chat, err := b.cfg.Store.Chat(env.Chat)
		if err != nil {
			return Alarm{}, err
		}
		due, err := args.due(time.Now().In(tools.Location(env.Zone)))
		if err != nil {
			return Alarm{}, err
		}
		alarm, err := b.newReminder(chat, chat.Run.By, args.Text, due)
		alarm.Cron, alarm.Prompt = args.Cron, args.Task
		return alarm, err
	}
	if _, err := resolve(); err != nil {
		return tools.Proposal{}, err
	}
	p := tools.Proposal{Execute: func(context.Context, bool) (tools.Result, error) {
		alarm, err := resolve()
		if err == nil {
			err = b.commit(Change{Alarms: []Alarm{alarm}})
		}
		return tools.Result{Text: "Set for " + alarm.timing(env.Zone) + ". Its id is " + alarm.ID + "."}, err
	}}
	p.Action, p.Target, p.Detail = "Set a reminder", args.When, args.Text
	if args.Cron != "" {
		p.Target = args.Cron
		p.Detail += "\n\n" + describeCron(args.Cron) + "."
	}
	if args.Task {
		p.Action, p.Tier, p.Personal = "Schedule a task", approval.HighRisk, true
	}
	return p, nil
}

func (args reminderArgs) due(now time.Time) (time.Time, error) {
	switch {
	case (args.When == "") == (args.Cron == ""):
		return time.Time{}, errors.New("give either when or cron")
	case args.Cron != "":
		return nextDue(args.Cron, now, now.Location())
	}
	due, rest, err := parseWhen(args.When, now)
	if rest != "" {
		return due, fmt.Errorf("cannot read %q; write when like %s", rest, whenForms)
	}
	return due, err
}

// describeCron spells a valid cron line out for someone who does not read them.
func describeCron(line string) string {
	f := strings.Fields(line)
	text := "Repeats at minute " + f[0] + " of hour " + f[1]
	if strings.Trim(f[0]+f[1], "0123456789") == "" {
		text = fmt.Sprintf("Repeats at %02s:%02s", f[1], f[0])
	}
	if f[4] != "*" {
		days := f[4]
		if !strings.Contains(days, "/") {
			days = strings.NewReplacer("0", "Sun", "1", "Mon", "2", "Tue", "3", "Wed", "4", "Thu", "5", "Fri", "6", "Sat").Replace(days)
		}
		text += ", on " + days
	}
	if f[2] != "*" {
		text += ", on day " + f[2] + " of the month"
	}
	if f[3] != "*" {
		text += ", in month " + f[3]
	}
	if strings.Contains(text, "*") {
		text += " (* is every)"
	}
	return text
}

func (b *Bridge) tellReminders(_ context.Context, env tools.Env, _ struct{}) (tools.Result, error) {
	alarms, err := b.reminders(env.Chat)
	lines := []string{plural(len(alarms), "reminder")}
	for _, a := range alarms {
		lines = append(lines, fmt.Sprintf("%s: %s (%s)", a.ID, a.what(), a.timing(env.Zone)))
	}
	return tools.Result{Text: strings.Join(lines, "\n")}, err
}

type cancelArgs struct {
	ID string `json:"id"`
}

func (b *Bridge) proposeCancel(_ context.Context, env tools.Env, args cancelArgs) (tools.Proposal, error) {
	alarms, err := b.reminders(env.Chat)
	i := slices.IndexFunc(alarms, func(a Alarm) bool { return a.ID == args.ID })
	if i < 0 {
		return tools.Proposal{}, errors.Join(err, errors.New("no reminder has that id; list_reminders shows them"))
	}
	p := tools.Proposal{Execute: func(context.Context, bool) (tools.Result, error) {
		return tools.Result{Text: "Cancelled."}, b.commit(Change{Disarmed: []string{args.ID}})
	}}
	p.Action, p.Target = "Cancel the reminder", alarms[i].what()
	return p, nil
}
