package chat

import (
	"context"
	"slices"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
)

// How much of a job's output a notice shows.
const (
	shownJobLines = 5
	shownJobBytes = 500
)

// jobEnded queues a job's report for the model, unless somebody stopped the job.
func (l *loop) jobEnded(ctx context.Context, a record.Arrival) {
	err := l.update(ctx, func(tx *tx) {
		tx.endWait(findWait(tx.chat, a.JobEnd.Job))
		if a.JobEnd.Stopped {
			tx.consume(a)
			tx.unlink(a.JobEnd.Job)
		}
		tx.after(func() { l.cfg.Jobs.Forget(a.JobEnd.Job) })
	})
	if err == nil && !a.JobEnd.Stopped {
		l.queue = append(l.queue, a)
		l.tellOfHeldJobs(ctx)
	}
}

// tellOfHeldJobs tells the chat how its jobs ended when the model cannot, because
// the run in the foreground is waiting. The model still gets their reports afterwards.
func (l *loop) tellOfHeldJobs(ctx context.Context) {
	if l.chat.Run.State != record.Waiting {
		return
	}
	for _, a := range l.queue {
		if a.JobEnd == nil || a.ID <= l.chat.Run.Told || endsChain(l.chat, a) && a.Event.From.ID != l.chat.Run.By.ID {
			continue
		}
		_ = l.update(ctx, func(tx *tx) {
			later := textJobBehindCard
			if len(children(tx.chat, tx.chat.Run.ID)) > 0 {
				later = textJobBehindSubAgents
			}
			tx.chat.Run.Told = a.ID
			tx.say(bridge.Message{Text: describeJobEnd(a) + "\n\n" + later, Ring: true, Notify: a.Event.From})
		})
	}
}

// describeJobEnd returns Markdown with a job's status, its command and its last lines.
func describeJobEnd(a record.Arrival) string {
	lines := strings.Split(clip.Tail(a.JobEnd.Output, shownJobBytes), "\n")
	shown := "$ " + a.Event.Text + "\n" + strings.Join(lines[max(len(lines)-shownJobLines, 0):], "\n")
	return "A background job has ended: " + card.Prose(a.JobEnd.Status) + "\n\n" + markup.Fence("", markup.Printable(strings.TrimSpace(shown)))
}

// reportLostJobs tells the chat of the jobs that an earlier process took with it. The inbox must have been read.
func (l *loop) reportLostJobs(ctx context.Context) {
	for _, w := range slices.Clone(l.chat.Waits) {
		if w.Job == nil || l.cfg.Jobs.Knows(w.ID) {
			continue
		}
		_ = l.update(ctx, func(tx *tx) {
			tx.endWait(w)
			tx.unlink(w.ID)
			tx.say(bridge.Message{Ring: true, Notify: w.Job.By,
				Text: "⚠️ A restart interrupted this background job. I have not started it again.\n" + markup.Code(markup.Printable(w.Job.Command))})
			tx.addNews("A restart interrupted background job "+w.ID+", and it was not started again: "+w.Job.Command, false)
		})
	}
}
