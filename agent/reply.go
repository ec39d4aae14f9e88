package agent

import (
	"context"
	"strings"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/providers"
)

// An answer is a model's reply, with all that is recorded along with it.
type answer struct {
	providers.Reply
	record  journal.Reply
	usage   []Usage
	notices []string
	window  int // of the model, in tokens
}

// iterate asks the model once, and records its reply.
func (r *run) iterate(ctx context.Context) error {
	if advice := repetitionAdvice(r.log); advice != "" {
		if err := r.record(ctx, journal.Entry{Kind: journal.Advice, Text: advice}); err != nil {
			return err
		}
	}
	if err := r.intake(ctx); err != nil {
		return err
	}
	iteration := r.memo().Iteration + 1
	a, err := r.consult(ctx, iteration)
	if err != nil {
		return err
	}
	return r.recordAnswer(ctx, a, iteration)
}

// recordAnswer stores a reply, or the advice that takes the place of a useless one.
func (r *run) recordAnswer(ctx context.Context, a *answer, iteration int) error {
	step, last := Step{Usage: a.usage}, iteration >= r.limit
	switch advice := r.mend(ctx, &a.Reply); {
	case advice == textCallAdvice && last:
		a.Text = "" // There is no step left to ask again, and a broken call is no answer.
	case advice != "" && !last:
		step.Entries = []journal.Entry{{Kind: journal.Advice, Text: advice}}
		if advice == lostCallAdvice {
			step.Entries[0].Unlocked = r.likelyTools(ctx, a.window)
		}
		return r.commit(ctx, step)
	}
	if last {
		a.Calls, a.Cut, a.Replay = nil, nil, nil // Not every provider can be told to make no calls.
	}
	a.Text = strings.TrimSpace(a.Text)
	if len(a.Calls) == 0 && (a.Text == "" || a.Cut != nil) {
		if err := r.commit(ctx, step); err != nil {
			return err
		}
		return r.noAnswer(a.Reply, last)
	}
	return r.commit(ctx, r.replyStep(a, iteration))
}

func (r *run) replyStep(a *answer, iteration int) Step {
	record := a.record
	record.Iteration, record.Fallback = iteration, r.fallback
	record.Calls, record.Replay, record.StaleReplay = a.Calls, a.Replay, a.StaleReplay
	if a.Cut != nil {
		record.Cut = cutCallAdvice(a.Cut.Name)
	}
	if a.Truncated {
		a.Text = r.cfg.Secrets.HideSoFar(a.Text)
	}
	cutShort := a.Truncated && len(a.Calls) == 0
	switch {
	case cutShort && r.parent != nil:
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
func (r *run) aged(before int) (seqs []int) {
	if !r.cfg.Volatile {
		return nil
	}
	for _, e := range r.log.Entries {
		if e.Seq < before && e.Kind == journal.Finished && e.Text != "" && window.Offloads(e.Result) {
			seqs = append(seqs, e.Seq)
		}
	}
	return seqs
}
