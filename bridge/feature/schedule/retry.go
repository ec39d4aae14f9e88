package schedule

import (
	"slices"
	"time"

	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
)

func (s *scheduler) retryTask(_ command.Runs, c command.Call) (command.Reply, error) {
	i := slices.IndexFunc(c.Chat.Shelved, func(r record.Run) bool { return r.ID == c.Arg })
	if i < 0 || s.WasCancelled(c.Chat.Shelved[i].Scheduled.Alarm) {
		return command.Reply{Note: "That has been tried again or cancelled since."}, nil
	}
	run := c.Chat.Shelved[i]
	sameTask := func(r record.Run) bool { return r.Scheduled != nil && r.Scheduled.Alarm.ID == run.Scheduled.Alarm.ID }
	if slices.ContainsFunc(c.Chat.Others, sameTask) {
		return command.Reply{Note: "Another turn of it is under way. Tap again when that has ended."}, nil
	}
	run.Started = time.Now()
	return command.Say("↻ Trying again. %s", card.Prose(run.Scheduled.Alarm.Title())).With(func(chat *record.Chat) {
		chat.Shelved = slices.Delete(slices.Clone(chat.Shelved), i, i+1)
		chat.Others = append(slices.Clip(chat.Others), run)
	}), nil
}
