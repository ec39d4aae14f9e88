package agent

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

// intake records the messages that have arrived. A sub-agent hears only its task.
func (r *run) intake(ctx context.Context) error {
	var inputs []Input
	switch {
	case r.parent == nil:
		inputs = r.host.Receive(ctx)
	case r.log.Last == 0:
		inputs = []Input{{Text: r.spawn.Task}}
	}
	if len(inputs) == 0 || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var step Step
	r.addInputs(ctx, &step, inputs)
	return r.commit(ctx, step)
}

func (r *run) addInputs(ctx context.Context, step *Step, inputs []Input) {
	var s Settings
	if r.host != nil && len(inputs) > 0 {
		s, _ = r.host.Settings(ctx) // Messages are recorded in any case. The next step meets the error again.
	}
	for _, in := range inputs {
		e := journal.Entry{Seq: r.log.Last + 1 + len(step.Entries), Kind: journal.User, Text: in.Text, Outside: in.Outside,
			Sent: localTime(cmp.Or(in.Time, time.Now()), s.Zone)}
		if !r.attach(&e, in.Images) {
			step.Notices = append(step.Notices, "A picture could not be saved. Please send it again.")
		}
		step.Entries, step.Consumed = append(step.Entries, e), append(step.Consumed, in.Refs...)
	}
}

func localTime(t time.Time, zone string) string {
	t = t.In(tools.Location(zone))
	return t.Format("Monday 2006-01-02 15:04 ") + cmp.Or(zone, t.Format("MST"))
}

// attach saves pictures beside a numbered entry, and reports whether it saved them all.
func (r *run) attach(e *journal.Entry, images []providers.Image) bool {
	for i, image := range images {
		name := fmt.Sprintf("%d.%d", e.Seq, i)
		if err := r.cfg.Store.SaveBlob(r.job.Conversation, name, image.Data); err != nil {
			r.cfg.Log.Warn("a picture could not be saved", "error", err)
			continue
		}
		e.Images = append(e.Images, journal.Image{MediaType: image.MediaType, Blob: name})
	}
	return len(e.Images) == len(images)
}
