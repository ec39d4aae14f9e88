package agent

import (
	"context"

	"github.com/sayso/sayso/agent/journal"
)

// An Abandonment is how Abandon ends a run.
type Abandonment struct {
	Ending
	// Unread holds the messages that the run will not answer.
	Unread []string
	// Restored says that the journal is from a backup, so that the run may have gone further than it shows.
	Restored bool
}

const restoredAdvice = "[Sayso was restored from a backup that was made at this point. " +
	"The request above may have been carried out since, in part or in full. " +
	"Check that before you do any of it, and tell the user.]"

// Abandon returns the step that ends a run which is not at work. The step has no entries if there is nothing to end.
// Unlike a Job with an Ending, it reads only the journal, so it is quick whatever the workspace holds.
func (a *Agent) Abandon(job Job, how Abandonment) (Step, error) {
	log, err := a.cfg.Store.Log(job.Conversation)
	if err != nil || len(how.Unread) == 0 && !log.UnderWay() {
		return Step{}, err
	}
	r := &run{cfg: &a.cfg, agent: a, job: job, log: log}
	var step Step
	for _, call := range log.OpenCalls() {
		text := "Not run: the run ended first."
		if how.Restored || call.Started != "" || call.Name == spawnName {
			text = interrupted
		}
		step.Entries = append(step.Entries, journal.Entry{Kind: journal.Finished, Call: call.ID, Text: text,
			Result: &journal.Result{Tool: call.Name, Size: len(text), Failed: true}})
	}
	for _, text := range how.Unread {
		r.addInputs(context.Background(), &step, []Input{{Text: text}})
	}
	if how.Restored {
		step.Entries = append(step.Entries, journal.Entry{Kind: journal.Advice, Text: restoredAdvice})
	}
	step.Entries = append(step.Entries, journal.Entry{Kind: journal.Ended, Outcome: how.Outcome, Text: how.Why})
	step = r.seal(step)
	if step.Child = job.Parent != ""; step.Child {
		step.Entries[len(step.Entries)-1].Receipt.SubAgent = job.Conversation
	}
	return step, nil
}
