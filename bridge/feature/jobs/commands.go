package jobs

import (
	"context"
	"slices"
	"strings"

	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
)

func (js *jobs) listJobs(_ context.Context, c command.Call) (command.Reply, error) {
	var items []command.Item
	for _, j := range js.live(c.Chat.Key) {
		text := markup.Code(markup.Printable(j.Command)) + "\nRunning for " + j.age().String()
		output := strings.TrimSpace(j.tail(1 << 10))
		if line := output[strings.LastIndexByte(output, '\n')+1:]; line != "" {
			text += ": " + card.Prose(clip.Line(line, 100))
		}
		items = append(items, command.Item{Text: text,
			Button: c.Button(j.Command, "kill", j.ID)})
	}
	if len(items) == 0 {
		return command.Say("No job is running. Ask me to run something in the background."), nil
	}
	return c.Listing("**Background jobs**", "Stop", items, "jobs"), nil
}

func (js *jobs) stopJob(ctx context.Context, c command.Call) (command.Reply, error) {
	var news string
	if j, err := js.find(c.Chat.Key, c.Arg); err == nil {
		j.stop()
		news = "The user stopped background job " + j.ID + "."
	}
	c.Arg = ""
	r, err := js.listJobs(ctx, c)
	r.News.Text = news
	return r, err
}

func goOn(_ command.Runs, c command.Call) (command.Reply, error) {
	i := slices.IndexFunc(c.Chat.Chains, func(chain record.Chain) bool { return slices.Contains(chain.Jobs, c.Arg) })
	if i < 0 {
		return command.Reply{Note: "I have read that job's report since."}, nil
	}
	return command.Say("▶ Going on.").With(func(chat *record.Chat) {
		chat.Chains = slices.Clone(chat.Chains)
		chat.Chains[i].Runs = 0
	}), nil
}
