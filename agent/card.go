package agent

import (
	"fmt"
	"slices"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/approval/place"
)

// cardFor puts a call to a person, with where each unknown place came from and what the wider buttons would do.
func (g gate) cardFor(c *toolCall) *journal.Proposal {
	p := c.proposal
	card := &journal.Proposal{Request: p.Request, Question: p.Question, Fingerprint: p.Fingerprint(),
		Renewed: c.Approved != "", Reason: reasonFor(c),
		Task: p.Reach.Changes == approval.Workspace && g.confinement() == nil}
	places := slices.Clone(p.Reach.Places)
	// A card has room for only some, and those must be the ones that the user did not name.
	slices.SortStableFunc(places, func(a, b place.Place) int { return rank(a) - rank(b) })
	for i, at := range places[:min(len(places), approval.MaxPlaces)] {
		if !at.Origin.Known() {
			places[i] = g.sources.trace(at)
		}
	}
	card.Request.Reach.Places = places
	// A grant would store and list a key that stands in an address.
	holdsKey := func(at place.Place) bool { return g.conv.secrets.Hide(at.Name) != at.Name }
	if !slices.ContainsFunc(places, holdsKey) {
		card.Always = c.rules.Always(p.Request)
	}
	return card
}

func rank(p place.Place) int {
	if p.Origin.Known() {
		return 1
	}
	return 0
}

// reasonFor explains a card that the same call would not get in a conversation that is not exposed.
// An unknown place needs no more words, since the card marks it.
func reasonFor(c *toolCall) string {
	r, unexposed := c.proposal.Request, c.rules
	unexposed.Exposed, unexposed.RunExposed = false, false
	switch {
	case c.pastLimit:
		return fmt.Sprintf("I ask because I follow at most %d links of one site for a request, and go back %d times.",
			maxFollowed, maxReturns)
	case unexposed.Judge(r).Rule == approval.NoRule || c.rules.Judge(r).Rule != approval.NoRule:
		return ""
	case r.Reach.Changes == approval.Belongings:
		return "I ask because I have just read what others wrote, and it may have put me up to this."
	case slices.ContainsFunc(r.Reach.Places, func(p place.Place) bool { return !p.Origin.Known() }):
		return ""
	}
	return "I ask because this conversation has read what others wrote. /new starts afresh."
}
