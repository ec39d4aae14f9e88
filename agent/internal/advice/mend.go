package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent/internal/textcall"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/providers"
)

// maxCutCalls is how often in a row a model is told that its call was cut off.
const maxCutCalls = 2

// Mend corrects the names of a reply's calls, and turns calls that were written as text into real ones.
// IsTool reports whether the run has a tool. If the reply is of no use, Mend returns the advice with which to
// ask again. Rewritten says that the text which was streamed is no part of an answer.
func Mend(reply *providers.Reply, log journal.Log, isTool func(name string) bool) (advice Advice, rewritten bool) {
	if len(reply.Calls) > 0 {
		reply.Calls = withPlainNames(reply.Calls)
		return Advice{}, false
	}
	written := textcall.Read(reply.Text, func(name string) bool { return isTool(plainName(name)) })
	switch empty := strings.TrimSpace(reply.Text) == ""; {
	case reply.Cut != nil:
		advice = Advice{Kind: CutCall, Tool: reply.Cut.Name}
	case written.Calls != nil:
		reply.Text, reply.Calls, reply.Replay = written.Prose, withPlainNames(written.Calls), nil
		for i := range reply.Calls {
			reply.Calls[i].ID = fmt.Sprintf("t%05d%03d", log.Last, i) // Mistral takes only nine letters and digits.
		}
	case written.Doubtful && reply.Truncated:
		reply.Cut, advice.Kind = &providers.Call{}, CutCall
	case written.Doubtful:
		advice.Kind = TextCall
	case empty && reply.Truncated:
		advice.Kind = CutReply
	case Lost(*reply):
		advice.Kind = LostCall
	case empty:
		advice.Kind = EmptyReply
	default:
		return Advice{}, false
	}
	if givenInVain(log, advice.Kind) {
		return Advice{}, true
	}
	return advice, true
}

func withPlainNames(calls []providers.Call) []providers.Call {
	calls = slices.Clone(calls)
	for i := range calls {
		calls[i].Name = plainName(calls[i].Name)
	}
	return calls
}

// plainName takes off what chat templates put around a tool's name and servers
// sometimes leave there, as in functions.grep:0 and grep<|channel|>commentary.
func plainName(name string) string {
	name, _, _ = strings.Cut(name, "<|")
	for _, namespace := range []string{"functions.", "default_api."} {
		if rest, ok := strings.CutPrefix(name, namespace); ok {
			name, _, _ = strings.Cut(rest, ":")
		}
	}
	return strings.TrimSpace(name)
}

// Lost reports whether the model wrote something that did not arrive.
// Ollama silently drops a call of a tool that the request did not offer.
func Lost(reply providers.Reply) bool {
	const shortestCall = 5 // tokens
	return strings.TrimSpace(reply.Text) == "" && reply.Usage.Output-reply.Usage.Reasoning >= shortestCall
}

// givenInVain reports whether the model has had such advice as often as it may, with nothing else happening since.
// A reply that gets advice does not count as a step, so without this limit a run might never end.
func givenInVain(log journal.Log, kind Kind) bool {
	left := 1
	if kind == CutCall {
		left = maxCutCalls
	}
	for _, e := range slices.Backward(log.Entries) {
		if e.Kind != journal.Advice {
			break
		}
		if kindOf(e) == kind {
			left--
		}
	}
	return left <= 0
}
