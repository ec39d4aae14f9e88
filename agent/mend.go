package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent/internal/textcall"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/providers"
)

// maxCutCalls is how often in a row a model is told that its call was cut off.
const maxCutCalls = 2

// What a model is told when its reply was of no use.
const (
	textCallAdvice = "[Your last reply was a tool call written as text, so nothing ran and the user did not see it. " +
		"To use the tool, make a real call. If that text was your answer, send it again.]"
	lostCallAdvice = "[Your last reply was lost. It may have called a tool that was not loaded, or that does not exist. " +
		"Call one of the tools that you have now, or answer in words.]"
	emptyReplyAdvice = "[Your last reply was empty. Go on with the task, or answer in words.]"
	cutReplyAdvice   = "[Your last reply was cut off at the output limit before anything of it arrived. Think less, and work in smaller steps.]"
)

// mend corrects the names of a reply's calls, and turns calls that were written
// as text into real ones. If the reply is of no use, mend returns the advice with
// which to ask again, unless the model has just had that advice to no effect.
func (r *run) mend(ctx context.Context, reply *providers.Reply) (advice string) {
	if len(reply.Calls) > 0 {
		reply.Calls = withPlainNames(reply.Calls)
		return ""
	}
	written := textcall.Read(reply.Text, func(name string) bool {
		_, err := r.tools.Find(ctx, plainName(name))
		return err == nil
	})
	empty, allowed := strings.TrimSpace(reply.Text) == "", 1
	switch {
	case reply.Cut != nil:
		advice, allowed = cutCallAdvice(reply.Cut.Name), maxCutCalls
	case written.Calls != nil:
		reply.Text, reply.Calls, reply.Replay = written.Prose, withPlainNames(written.Calls), nil
		for i := range reply.Calls {
			reply.Calls[i].ID = fmt.Sprintf("t%05d%03d", r.log.Last, i) // Mistral takes only nine letters and digits.
		}
	case written.Doubtful && reply.Truncated:
		reply.Cut = &providers.Call{}
		advice, allowed = cutCallAdvice(""), maxCutCalls
	case written.Doubtful:
		advice = textCallAdvice
	case empty && reply.Truncated:
		advice = cutReplyAdvice
	case lostCall(*reply):
		advice = lostCallAdvice
	case empty:
		advice = emptyReplyAdvice
	default:
		return ""
	}
	r.observe(Event{Type: TextDiscard})
	if r.timesAdvised(advice) >= allowed {
		return ""
	}
	return advice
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

// cutCallAdvice is what a model is told of a call that the output limit cut off. The tool may be unknown.
func cutCallAdvice(tool string) string {
	return "[A call was cut off at the output limit: " + cmp.Or(clip.Line(tool, 64), "it") + " did not run. Do not repeat it as it was. " +
		"Work in smaller pieces: for a long file, write its start, and add the rest with further calls.]"
}

// lostCall reports whether the model wrote something that did not arrive.
// Ollama silently drops a call of a tool that the request did not offer.
func lostCall(reply providers.Reply) bool {
	const shortestCall = 5 // tokens
	return strings.TrimSpace(reply.Text) == "" && reply.Usage.Output-reply.Usage.Reasoning >= shortestCall
}

// likelyTools names the deferred tools outside groups, as far as they fit in a
// quarter of a window. Those that match the request come first.
func (r *run) likelyTools(ctx context.Context, windowTokens int) (names []string) {
	matches, _ := r.tools.WithGroups(nil).Matches(ctx, r.memo().Request)
	room := windowTokens / 4 * clip.BytesPerToken
	for _, t := range slices.Concat(matches, r.tools.All()) {
		size := len(t.Description) + len(t.Schema)
		if t.Deferred && size <= room && !slices.Contains(names, t.Name) {
			names = append(names, t.Name)
			room -= size
		}
	}
	return names
}

// timesAdvised counts how often this advice was given since anything else happened.
// Replies that get advice do not count as steps, so this count is their only limit.
func (r *run) timesAdvised(advice string) (times int) {
	opening, _, _ := strings.Cut(advice, ":") // What follows a colon names a tool, which may differ each time.
	for _, e := range slices.Backward(r.log.Entries) {
		if e.Kind != journal.Advice {
			break
		}
		if strings.HasPrefix(e.Text, opening) {
			times++
		}
	}
	return times
}
