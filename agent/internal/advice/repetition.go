package advice

import (
	"encoding/json"
	"slices"

	"github.com/sayso/sayso/agent/journal"
)

const (
	// A meltdown is fewer than meltdownDistinct different calls among the last meltdownWindow.
	meltdownWindow   = 10
	meltdownDistinct = 4

	// sameFailures is how often in a row one call fails before the model is told.
	sameFailures = 3
)

// A madeCall is a call that has its result. Equal calls have equal fields.
type madeCall struct {
	name, arguments string
	failed          bool
}

// OnRepetition is what to tell a model whose calls go in circles.
func OnRepetition(log journal.Log) Advice {
	if log.Newest().Kind != journal.Finished {
		return Advice{}
	}
	calls, distinct := recentCalls(log), map[madeCall]bool{}
	for _, call := range calls {
		distinct[madeCall{name: call.name, arguments: call.arguments}] = true
	}
	same := 0
	for same < len(calls) && calls[same].failed && calls[same] == calls[0] {
		same++
	}
	switch {
	case len(calls) == meltdownWindow && len(distinct) < meltdownDistinct:
		return Advice{Kind: Meltdown}
	case same == sameFailures:
		return Advice{Kind: SameFailure}
	}
	return Advice{}
}

// recentCalls lists the run's last calls since its last meltdown, newest first.
func recentCalls(log journal.Log) (calls []madeCall) {
	failed := map[string]bool{} // Going backward, each result is met before its call.
	for _, e := range slices.Backward(log.Entries) {
		switch {
		case e.Kind == journal.Ended, kindOf(e) == Meltdown:
			return calls
		case e.Kind == journal.Finished:
			failed[e.Call] = e.Result.Failed
		case e.Kind == journal.Assistant:
			for _, call := range slices.Backward(e.Reply.Calls) {
				calls = append(calls, madeCall{call.Name, canonical(call.Arguments), failed[call.ID]})
				if len(calls) == meltdownWindow {
					return calls
				}
			}
		}
	}
	return calls
}

// canonical gives equal arguments equal text, whatever their spacing and order.
func canonical(arguments string) string {
	var value any
	if json.Unmarshal([]byte(arguments), &value) != nil {
		return arguments
	}
	text, _ := json.Marshal(value)
	return string(text)
}
