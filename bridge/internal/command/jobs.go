package command

import (
	"context"
	"strings"

	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
)

func listJobs(_ context.Context, c call) (Reply, error) {
	var items []item
	for _, j := range c.cfg.Jobs.List(c.Chat.Key) {
		text := markup.Code(markup.Printable(j.Command)) + "\nRunning for " + j.Age().String()
		output := strings.TrimSpace(j.Output(1 << 10))
		if line := output[strings.LastIndexByte(output, '\n')+1:]; line != "" {
			text += ": " + card.Prose(clip.Line(line, 100))
		}
		items = append(items, item{text, c.button(j.Command, "kill", j.ID)})
	}
	if len(items) == 0 {
		return say("No job is running. Ask me to run something in the background."), nil
	}
	return c.listing("**Background jobs**", "Stop", items, "jobs"), nil
}

func stopJob(ctx context.Context, c call) (Reply, error) {
	var news string
	if j, err := c.cfg.Jobs.Find(c.Chat.Key, c.arg); err == nil {
		j.Stop()
		news = "The user stopped background job " + j.ID + "."
	}
	c.arg = ""
	r, err := listJobs(ctx, c)
	r.News = news
	return r, err
}
