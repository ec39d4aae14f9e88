package agent

import (
	"cmp"
	"context"
	"errors"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

// maxCardCalls is how many file changes share a card.
const maxCardCalls = 20

// The gate stands between a tool's proposal and its execution. It decides whether a call
// may run, and with which rights, and puts together the card for one that needs a person.
type gate struct {
	conv       *conversation
	assignment Assignment
	toolbox    *toolbox
	undoer     *undoer
	// confinement is as in Config.
	confinement func() error
}

// examine takes a call as far as it can go without acting. Earlier holds
// the effects of the calls before it, while a shared card is put together.
func (g gate) examine(ctx context.Context, open journal.Open, s Settings, earlier ...tools.Effect) *toolCall {
	c := &toolCall{Open: open}
	if c.resolveFromJournal(); c.done {
		return c
	}
	if err := g.toolbox.propose(ctx, c, s, earlier); err != nil {
		g.handleError(c, err)
		return c
	}
	c.proposal.Contained = c.proposal.Contained && g.confinement() == nil
	g.judge(c, s.Gate)
	return c
}

// judge decides whether the proposal may run, and whether with the wider rights of an approved call.
func (g gate) judge(c *toolCall, rules approval.Gate) {
	p := c.proposal
	by, allowed := rules.Allows(p.Request)
	onlyAllowance := rules.OnlyTask(p.Request)
	_, c.byPolicy = approval.Gate{Policy: rules.Policy}.Allows(p.Request)
	c.taskAllowed = rules.Task
	switch {
	case c.Approved == p.Fingerprint():
		c.verdict = "approved by " + c.ApprovedBy
		// The button that allows the task promises no network, and that holds for the call on its own card too.
		c.trusted = !c.Proposal.Request.Contained || !onlyAllowance
	case allowed && p.Question == nil:
		c.verdict = "allowed by " + by
		// A call that runs only because it was judged harmless is confined as if the judgement could be wrong.
		judgedHarmless := c.byPolicy && p.Tier != approval.HighRisk
		c.trusted = !judgedHarmless && !onlyAllowance
	default:
		g.refer(c)
		return
	}
	c.mayWrite = c.trusted || p.Tier == approval.HighRisk
}

// refer gives a call that needs a person its card, or a denial where nobody can be asked.
func (g gate) refer(c *toolCall) {
	switch p := c.proposal; {
	case g.assignment.Guest:
		c.fail("This call is denied: it needs approval, which guests cannot ask for.")
	case g.assignment.Unattended:
		c.fail("This call is denied: it needs a person, and nobody is here to ask. " +
			"Tell the user what you could not do.")
		c.denied, c.result.Notice = true, "Denied, as nobody can approve it here: "+c.headline
	default:
		c.card = &journal.Proposal{Request: p.Request, Question: p.Question, Fingerprint: p.Fingerprint(),
			Renewed: c.Approved != ""}
	}
}

// handleError makes a tool's error the call's result, unless the user can mend it by signing in.
func (g gate) handleError(c *toolCall, err error) {
	signIn, ok := errors.AsType[*tools.SignInError](err)
	if !ok || g.assignment.Unattended || !g.assignment.owner() {
		c.fail("Error: " + err.Error())
		return
	}
	c.card = &journal.Proposal{SignIn: signIn,
		Request: approval.Request{Tool: c.Name, Tier: approval.ReadOnly, Action: "Sign in to", Target: signIn.Server}}
}

// gather adds the file changes that follow first to its card. Each is proposed
// as if those before it had been made, so that its fingerprint fits when its turn comes.
func (g gate) gather(ctx context.Context, first *toolCall, rest []journal.Open, s Settings) []*toolCall {
	calls, earlier := []*toolCall{first}, first.proposal.Effects
	if len(earlier) == 0 || first.card.Renewed {
		return calls
	}
	for _, open := range rest[:min(len(rest), maxCardCalls-1)] {
		if open.Proposal != nil {
			break
		}
		c := g.examine(ctx, open, s, earlier...)
		if c.card == nil || len(c.proposal.Effects) == 0 {
			break
		}
		calls, earlier = append(calls, c), append(earlier, c.proposal.Effects...)
	}
	return calls
}

// offer records the card that some calls share, and makes the run wait for it.
func (g gate) offer(ctx context.Context, calls ...*toolCall) error {
	if calls[0].card.SignIn == nil {
		g.undoer.warnOnCard(ctx, calls)
	}
	var entries []journal.Entry
	for _, c := range calls {
		entries = append(entries, journal.Entry{Kind: journal.Proposed, Call: c.ID, Proposal: c.card})
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return cmp.Or(g.conv.record(ctx, entries...), errWaiting)
}
