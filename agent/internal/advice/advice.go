// Package advice helps a model along. It mends what can be mended of a reply, and says what to
// tell a model whose replies are of no use, whose calls go in circles, or whose steps run out.
package advice

import (
	"cmp"
	"fmt"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/internal/clip"
)

// A Kind is the trouble that an Advice is about.
type Kind string

// The kinds of Advice.
const (
	None        Kind = ""
	TextCall    Kind = "text-call"    // A call was written as text, and cannot be trusted.
	LostCall    Kind = "lost-call"    // The model wrote something that did not arrive.
	CutCall     Kind = "cut-call"     // The output limit cut a call off.
	CutReply    Kind = "cut-reply"    // The output limit came before anything else did.
	EmptyReply  Kind = "empty-reply"  // The model wrote nothing.
	Meltdown    Kind = "meltdown"     // The model makes the same few calls over and over.
	SameFailure Kind = "same-failure" // One call keeps failing.
)

// An Advice is Sayso's own word to a model. The zero Advice says nothing.
type Advice struct {
	Kind Kind
	// Tool is the one whose call was cut off, if that is known.
	Tool string
}

var texts = map[Kind]string{
	TextCall: "[Your last reply was a tool call written as text, so nothing ran and the user did not see it. " +
		"To use the tool, make a real call. If that text was your answer, send it again.]",
	LostCall: "[Your last reply was lost. It may have called a tool that was not loaded, or that does not exist. " +
		"Call one of the tools that you have now, or answer in words.]",
	CutReply: "[Your last reply was cut off at the output limit before anything of it arrived. " +
		"Think less, and work in smaller steps.]",
	EmptyReply: "[Your last reply was empty. Go on with the task, or answer in words.]",
	Meltdown: "[You keep repeating the same calls. " +
		"Take a different approach, or stop and sum up for the user what you have and what blocks you.]",
	SameFailure: "[That same call has failed three times. " +
		"Do not send it again: change its arguments, use another tool, or tell the user what blocks you.]",
}

// Text is what the model is told.
func (a Advice) Text() string {
	if a.Kind != CutCall {
		return texts[a.Kind]
	}
	return "[A call was cut off at the output limit: " + cmp.Or(clip.Line(a.Tool, 64), "it") + " did not run. " +
		"Do not repeat it as it was. " +
		"Work in smaller pieces: for a long file, write its start, and add the rest with further calls.]"
}

// Entry is the advice as a journal holds it.
func (a Advice) Entry() journal.Entry {
	return journal.Entry{Kind: journal.Advice, Text: a.Text(), Trouble: string(a.Kind)}
}

func kindOf(e journal.Entry) Kind { return Kind(e.Trouble) }

// StepsLeft presses the model as its steps run out. It is "" while many are left.
func StepsLeft(step, limit int) string {
	switch left := limit - step; {
	case left <= 0:
		return "[This is your last step. Give the user your final answer to their request, from the results above.]"
	case step*10 >= limit*9:
		return fmt.Sprintf("[Steps left: %d. Write your final answer now.]", left)
	case step*10 >= limit*7:
		return fmt.Sprintf("[Steps left: %d. Start to consolidate what you have.]", left)
	}
	return ""
}
