package command

import (
	"slices"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/feature/schedule"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
)

// GoOnButton is the button that lets a chain of runs go on from a job's report.
func GoOnButton(chat, job string) bridge.Button {
	return card.CommandButton(chat, "Go on", "goon", job)
}

func goOn(_ Runs, c call) (Reply, error) {
	i := slices.IndexFunc(c.Chat.Chains, func(chain record.Chain) bool { return slices.Contains(chain.Jobs, c.arg) })
	if i < 0 {
		return Reply{Note: "I have read that job's report since."}, nil
	}
	return say("▶ Going on.").with(func(chat *record.Chat) {
		chat.Chains = slices.Clone(chat.Chains)
		chat.Chains[i].Runs = 0
	}), nil
}

// RetryTaskButton is the button that starts a scheduled run which a restore has held back.
func RetryTaskButton(chat, run string) bridge.Button {
	return card.CommandButton(chat, "Retry", "retrytask", run)
}

func retryTask(_ Runs, c call) (Reply, error) {
	i := slices.IndexFunc(c.Chat.Shelved, func(r record.Run) bool { return r.ID == c.arg })
	if i < 0 || c.cfg.Scheduler.WasCancelled(c.Chat.Shelved[i].Scheduled.Alarm) {
		return Reply{Note: "That has been tried again or cancelled since."}, nil
	}
	run := c.Chat.Shelved[i]
	sameTask := func(r record.Run) bool { return r.Scheduled != nil && r.Scheduled.Alarm.ID == run.Scheduled.Alarm.ID }
	if slices.ContainsFunc(c.Chat.Others, sameTask) {
		return Reply{Note: "Another turn of it is under way. Tap again when that has ended."}, nil
	}
	run.Started = time.Now()
	return say("↻ Trying again. %s", card.Prose(schedule.Title(run.Scheduled.Alarm))).with(func(chat *record.Chat) {
		chat.Shelved = slices.Delete(slices.Clone(chat.Shelved), i, i+1)
		chat.Others = append(slices.Clip(chat.Others), run)
	}), nil
}
