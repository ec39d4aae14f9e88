package schedule

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
)

// chooseZone sets the caller's zone, which follows them into every chat.
// An owner's also becomes the chat's, which counts for people there who have none.
func (s *scheduler) chooseZone(_ context.Context, c command.Call) (command.Reply, error) {
	const example = "Set it like this: `/tz Europe/Berlin`"
	if c.Arg == "" {
		name := markup.Escape(cmp.Or(c.Settings.Zone, "the server's"))
		clock := time.Now().In(c.Zone()).Format("15:04")
		return command.Say("Time zone: %s, where it is %s.\n%s", name, clock, example), nil
	}
	zone := findZone(c.Arg)
	if zone == nil {
		return command.Say("I do not know the zone %s. Try a large city that has your time. %s",
			markup.Code(clip.Line(c.Arg, 60)), example), nil
	}
	clock := time.Now().In(zone).Format("15:04")
	r := command.Say("Time zone: %s, where it is %s.", markup.Escape(zone.String()), clock)
	var err error
	r.Writes, err = s.setZone(c.Chat.Key, c.User(), zone)
	listed := 0
	for _, a := range r.Writes.Rearmed {
		// A group must not learn of private reminders.
		if listed < command.ItemsPerPage && (a.Chat == c.Chat.Key || c.Chat.At.Private) {
			r.Text += "\n" + card.Prose("Moved to "+human.Time(a.Due, zone)+": "+clip.Line(a.Text, 40))
			listed++
		}
	}
	if others := len(r.Writes.Rearmed) - listed; others > 0 {
		r.Text += "\nMoved " + human.Plural(others, "other reminder") + " of yours to fit."
	}
	return r.With(func(chat *record.Chat) {
		if !record.ForGuests(chat.Key) {
			chat.Zone = zone.String()
		}
		// The model must not go on asking for a zone that has been given.
		chat.News = slices.DeleteFunc(chat.News, func(n record.News) bool { return n.About == zoneNews })
	}), err
}
