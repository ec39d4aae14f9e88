package chat

import (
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
func jobEnded(tx *tx, a record.Arrival) {
	tx.endWait(findWait(tx.chat, a.JobEnd.Job))
	tx.after(func() { tx.cfg.Jobs.Forget(a.JobEnd.Job) })
	if a.JobEnd.Stopped {
		tx.consume(a)
		unlink(tx, a.JobEnd.Job)
	} else {
		tx.after(func() { tx.loop.queue.messages = append(tx.loop.queue.messages, a) })
	}
}

// tellOfHeldJobs tells the chat how its jobs ended when the model cannot, because
// the run in the foreground is waiting. The model still gets their reports afterwards.
func tellOfHeldJobs(tx *tx) {
	run := &tx.chat.Run
	if run.State != record.Waiting {
		return
	}
	later := textJobBehindCard
	if len(children(tx.chat, run.ID)) > 0 {
		later = textJobBehindSubAgents
	}
	for _, a := range tx.loop.queue.messages {
		if a.Kind != record.JobEnded || a.ID <= run.Told || endsChain(tx.chat, a) && a.Event.From.ID != run.By.ID {
			continue
		}
		run.Told = a.ID
		tx.say(bridge.Message{Text: describeJobEnd(a) + "\n\n" + later, Ring: true, Notify: a.Event.From})
	}
}

func jobNews(a record.Arrival) record.News {
	return record.News{Text: "Background job " + a.JobEnd.Job + " ended: " + a.JobEnd.Status}
}

// describeJobEnd returns Markdown with a job's status, its command and its last lines.
func describeJobEnd(a record.Arrival) string {
	lines := strings.Split(clip.Tail(a.JobEnd.Output, shownJobBytes), "\n")
	shown := "$ " + a.Event.Text + "\n" + strings.Join(lines[max(len(lines)-shownJobLines, 0):], "\n")
	return "A background job has ended: " + card.Prose(a.JobEnd.Status) + "\n\n" +
		markup.Fence("", markup.Printable(strings.TrimSpace(shown)))
}

// reportLostJobs tells the chat of the jobs that an earlier process took with it. The inbox must have been read.
func reportLostJobs(tx *tx) {
	for _, w := range slices.Clone(tx.chat.Waits) {
		if w.Job == nil || tx.cfg.Jobs.Knows(w.ID) {
			continue
		}
		tx.endWait(w)
		unlink(tx, w.ID)
		tx.say(bridge.Message{Text: textJobLost + "\n" + markup.Code(markup.Printable(w.Job.Command)),
			Ring: true, Notify: w.Job.By})
		tx.addNews(record.News{
			Text: "A restart interrupted background job " + w.ID + ", and it was not started again: " + w.Job.Command})
	}
}
