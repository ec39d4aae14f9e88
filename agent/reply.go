package agent

import (
	"context"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent/internal/advice"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

// An answer is a model's reply, with all that is recorded along with it.
type answer struct {
	providers.Reply
	record  journal.Reply
	usage   []Usage
	notices []string
	window  int // of the model, in tokens
}

// replies turns what a model has answered into the next step of its run.
type replies struct {
	conv     *conversation
	tools    tools.Registry
	steps    int
	volatile bool // as in Config
}

// record stores a reply, or the advice that takes the place of a useless one.
func (r replies) record(ctx context.Context, a *answer, iteration int) error {
	given, rewritten := advice.Mend(&a.Reply, r.conv.log, func(name string) bool {
		_, err := r.tools.Find(ctx, name)
		return err == nil
	})
	if rewritten {
		r.conv.observe(Event{Type: TextDiscard})
	}
	step, last := Step{Usage: a.usage}, iteration >= r.steps
	switch {
	case given.Kind == advice.TextCall && last:
		a.Text = "" // There is no step left to ask again, and a broken call is no answer.
	case given.Kind != advice.None && !last:
		step.Entries = []journal.Entry{given.Entry()}
		if given.Kind == advice.LostCall {
			step.Entries[0].Unlocked = r.likelyTools(ctx, a.window)
		}
		return r.conv.commit(ctx, step)
	}
	if last {
		a.Calls, a.Cut, a.Replay = nil, nil, nil // Not every provider can be told to make no calls.
	}
	a.Text = strings.TrimSpace(a.Text)
	if len(a.Calls) == 0 && (a.Text == "" || a.Cut != nil) {
		if err := r.conv.commit(ctx, step); err != nil {
			return err
		}
		return r.noAnswer(a.Reply, last)
	}
	return r.conv.commit(ctx, r.step(a, iteration))
}

func (r replies) step(a *answer, iteration int) Step {
	record := a.record
	record.Iteration = iteration
	record.Calls, record.Replay, record.StaleReplay = a.Calls, a.Replay, a.StaleReplay
	if a.Cut != nil {
		record.Cut = advice.Advice{Kind: advice.CutCall, Tool: a.Cut.Name}.Text()
	}
	if a.Truncated {
		a.Text = r.conv.secrets.HideSoFar(a.Text)
	}
	cutShort := a.Truncated && len(a.Calls) == 0
	switch {
	case cutShort && r.conv.child:
		a.Text += "\n[Cut off here, at the sub-agent's output limit.]"
	case cutShort:
		a.notices = append(a.notices, "The answer reached the model's length limit. Say “go on” for the rest.")
	}
	step := Step{Entries: []journal.Entry{{Kind: journal.Assistant, Text: a.Text, Reply: &record}},
		Usage: a.usage, Notices: a.notices, Forget: r.aged(record.Omitted.Results)}
	if len(a.Calls) == 0 {
		step.Entries = append(step.Entries, journal.Entry{Kind: journal.Ended, Outcome: journal.Answered})
	}
	return step
}

// aged lists the results before a Seq, which a volatile store may drop.
func (r replies) aged(before int) (seqs []int) {
	if !r.volatile {
		return nil
	}
	for _, e := range r.conv.log.Entries {
		if e.Seq < before && e.Kind == journal.Finished && e.Text != "" && window.Offloads(e.Result) {
			seqs = append(seqs, e.Seq)
		}
	}
	return seqs
}

// likelyTools names the deferred tools outside groups, as far as they fit in a
// quarter of a window. Those that match the request come first.
func (r replies) likelyTools(ctx context.Context, windowTokens int) (names []string) {
	matches, _ := r.tools.WithoutGroups().Matches(ctx, r.conv.memo().Request)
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

// noAnswer explains a reply that has neither calls nor an answer. Last says that no step is left.
func (r replies) noAnswer(reply providers.Reply, last bool) error {
	switch {
	case last && r.conv.child: // A sub-agent has no Retry button, and a new one starts from nothing.
		return failf("It used all %d steps without reaching an answer.", r.steps)
	case last:
		return failf("I used all %d steps without reaching an answer. Retry goes on from here.", r.steps)
	case reply.Truncated:
		return failf("The model reached its length limit before it could answer. " +
			"Ask for less at once, or lower /reasoning.")
	case advice.Lost(reply):
		return failf("The model sent an empty answer. It may have called a tool that does not exist. " +
			"Try other words, or a larger /model.")
	}
	return failf("The model sent an empty answer.")
}
