package agent

import (
	"github.com/sayso/sayso/agent/internal/owntools"
	"github.com/sayso/sayso/agent/journal"
)

const interrupted = "The call was interrupted, and its outcome is unknown. " +
	"It may have taken effect: check before you repeat it."

// endingStep ends a run early: a result for each open call, the unread messages, and the outcome.
func endingStep(conv *conversation, end Ending, unread mail) (Step, error) {
	var step Step
	for _, call := range conv.log.OpenCalls() {
		begun, err := hasBegun(conv, call)
		if err != nil {
			return Step{}, err
		}
		text := "Not run: the run ended first."
		switch {
		case begun:
			text = interrupted
		case end.Outcome == journal.Expired && call.Proposal != nil:
			text = "Not run: nobody answered in time, so it counts as denied."
		}
		step.Entries = append(step.Entries, journal.Entry{Kind: journal.Finished, Call: call.ID, Text: text,
			Result: &journal.Result{Plain: true, Tool: call.Name, Size: len(text), Failed: true}})
	}
	unread.addTo(&step, conv)
	step.Entries = append(step.Entries, journal.Entry{Kind: journal.Ended, Outcome: end.Outcome, Text: end.Why})
	return step, nil
}

// hasBegun reports whether an open call may have had an effect.
func hasBegun(conv *conversation, call journal.Open) (bool, error) {
	if call.Name != owntools.Spawn {
		return call.Started != "", nil
	}
	log, err := conv.childLog(call)
	return log.Last > 0, err
}
