package agent

import (
	"slices"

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
// Unlike a Assignment with an Ending, it needs no host, so the step can be committed with other changes.
func (a *Agent) Abandon(assignment Assignment, how Abandonment) (Step, error) {
	conv, err := a.conversation(assignment, nil)
	if err != nil || len(how.Unread) == 0 && !conv.log.UnderWay() {
		return Step{}, err
	}
	var unread mail
	for _, text := range how.Unread {
		unread.inputs = append(unread.inputs, Input{Text: text, Authors: journal.Authors{Said: text}})
	}
	step, err := endingStep(conv, how.Ending, unread)
	if err != nil {
		return Step{}, err
	}
	if how.Restored {
		for i := range step.Entries {
			if e := &step.Entries[i]; e.Kind == journal.Finished {
				e.Text, e.Result.Size = interrupted, len(interrupted)
			}
		}
		warning := journal.Entry{Kind: journal.Advice, Text: restoredAdvice}
		step.Entries = slices.Insert(step.Entries, len(step.Entries)-1, warning)
	}
	return conv.seal(step), nil
}
