package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/approval/place"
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
	sources    sources
	undoer     *undoer
	// confinement is as in Config.
	confinement func() error
}

// examine takes a call as far as it can go without acting. Ahead is
// the calls before it that are to share its card, or to run beside it.
func (g gate) examine(ctx context.Context, open journal.Open, s Settings, ahead ...*toolCall) *toolCall {
	c := &toolCall{Open: open}
	if c.resolveFromJournal(); c.done {
		return c
	}
	c.read, c.rules = g.sources.sum(), s.Gate
	c.rules.Exposed, c.rules.RunExposed = c.read.Exposed, c.read.RunExposed
	c.rules.Task = c.rules.Task && g.confinement() == nil
	allowed := func(r approval.Request) bool {
		r.Reach.Places = g.withOrigins(c, r.Reach.Places)
		return c.rules.Judge(r).Rule != approval.NoRule
	}
	if err := g.toolbox.propose(ctx, c, s, ahead, allowed); err != nil {
		g.handleError(c, err)
		return c
	}
	c.proposal.Reach.Places = g.withOrigins(c, c.proposal.Reach.Places)
	if g.follow(c, ahead); !c.done {
		g.judge(c)
	}
	return c
}

func (g gate) withOrigins(c *toolCall, places []place.Place) []place.Place {
	places = slices.Clone(places)
	for i, p := range places {
		places[i].Origin = g.sources.origin(p, c.read, c.rules)
	}
	return places
}

// follow deals with a call that only reads a link. One that was given needs no card, within a
// limit, and a repeat gets the saved result. The user's own link is read afresh each time.
func (g gate) follow(c *toolCall, ahead []*toolCall) {
	link, ok := c.proposal.Reach.Link()
	if !ok || link.Origin.Known() && link.Origin != place.HostNamed {
		return
	}
	c.record.Followed = []string{link.Key()}
	t := g.sources.trailOf(c.read, ahead)
	repeated := slices.Contains(t.followed, link.Key())
	allowedAnyway := !c.rules.Exposed || c.rules.Judge(c.proposal.Request).Rule != approval.NoRule
	if allowedAnyway || !repeated && !g.sources.gives(link, c.read) {
		return
	}
	if repeated && c.Approved == "" {
		if text, saved := g.sources.savedResult(c); saved {
			const note = "[This link is read once for each request. This is what it gave before.]\n"
			c.done, c.result, c.record.Followed = true, tools.Result{Text: note + text, Outside: true}, nil
			return
		}
	}
	if c.pastLimit = !t.admits(link); !c.pastLimit {
		c.proposal.Reach.Places[0].Origin = place.Given
	}
}

// judge decides whether the proposal may run, and with how much of its reach.
func (g gate) judge(c *toolCall) {
	p := c.proposal
	c.ruling = c.rules.Judge(p.Request)
	switch {
	case c.Approved == p.Fingerprint():
		c.verdict = "approved by " + c.ApprovedBy
		// The button that allows the task promises no network, and that holds for the call on its own card too.
		if !c.Proposal.Task || c.ruling.Rule != approval.ByAllowance {
			c.ruling.Reach, c.ruling.Trusted = p.Approved(), true
		}
	case c.ruling.Rule != approval.NoRule && p.Question == nil:
		c.verdict = "allowed by " + c.ruling.By
	default:
		g.refer(c)
	}
}

// refer gives a call that needs a person its card, or a denial where nobody can be asked.
func (g gate) refer(c *toolCall) {
	switch p := c.proposal; {
	case g.assignment.Guest:
		c.refuse("This call is denied: it needs approval, which guests cannot ask for.")
	case g.assignment.Unattended:
		var mend string
		if settings := c.rules.Mend(p.Request); settings != "" && p.Question == nil {
			mend = g.conv.secrets.Hide("\n" + settings + " would allow it.")
		}
		c.refuse("This call is denied: it needs a person, and nobody is here to ask. " +
			"Tell the user what you could not do." + mend)
		c.denied, c.result.Notice = true, "Denied, as nobody can approve it here: "+c.headline+mend
	default:
		c.card = g.cardFor(c)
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
	calls := []*toolCall{first}
	if len(first.proposal.Effects) == 0 || first.card.Renewed {
		return calls
	}
	for _, open := range rest[:min(len(rest), maxCardCalls-1)] {
		if open.Proposal != nil {
			break
		}
		c := g.examine(ctx, open, s, calls...)
		if c.card == nil || len(c.proposal.Effects) == 0 {
			break
		}
		calls = append(calls, c)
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
