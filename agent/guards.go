package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent/journal"
)

const (
	// A meltdown is fewer than meltdownDistinct different calls among the last meltdownWindow.
	meltdownWindow   = 10
	meltdownDistinct = 4
	meltdownOpening  = "[You keep repeating the same calls."
	meltdownAdvice   = meltdownOpening + " Take a different approach, or stop and sum up for the user what you have and what blocks you.]"

	sameFailures  = 3 // of one call, in a row
	failureAdvice = "[That same call has failed three times. Do not send it again: change its arguments, use another tool, or tell the user what blocks you.]"
)

// budgetNotice presses the model as its iterations run out.
func budgetNotice(iteration, limit int) string {
	switch left := limit - iteration; {
	case left <= 0:
		return "[This is your last step. Give the user your final answer to their request, from the results above.]"
	case iteration*10 >= limit*9:
		return fmt.Sprintf("[Steps left: %d. Write your final answer now.]", left)
	case iteration*10 >= limit*7:
		return fmt.Sprintf("[Steps left: %d. Start to consolidate what you have.]", left)
	}
	return ""
}

// A madeCall is a call that has its result. Equal calls have equal fields.
type madeCall struct {
	name, arguments string
	failed          bool
}

// repetitionAdvice is what to tell a model whose calls go in circles, or "" if they do not.
func repetitionAdvice(log journal.Log) string {
	if log.Newest().Kind != journal.Finished {
		return ""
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
		return meltdownAdvice
	case same == sameFailures:
		return failureAdvice
	}
	return ""
}

// recentCalls lists the run's last calls since its last meltdown, newest first.
func recentCalls(log journal.Log) (calls []madeCall) {
	failed := map[string]bool{} // by call id; going backward, results come before their calls
	for _, e := range slices.Backward(log.Entries) {
		switch {
		case e.Kind == journal.Ended, e.Kind == journal.Advice && strings.HasPrefix(e.Text, meltdownOpening):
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
