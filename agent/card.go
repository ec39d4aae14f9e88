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

// reasonFor says what exposure has to do with a card, or will have with its grant.
// An unknown place needs no more words, since the card marks it.
func reasonFor(c *toolCall) string {
	const exposed = "I ask because this conversation has read what others wrote"
	r, unexposed := c.proposal.Request, c.rules
	unexposed.Exposed, unexposed.RunExposed = false, false
	isUnaddressed := r.Reach.IsUnaddressed()
	switch {
	case c.pastLimit:
		return fmt.Sprintf("I ask because I follow at most %d links of one site for a request, and go back %d times.",
			maxFollowed, maxReturns)
	case isUnaddressed && r.Reach.Server != "" && len(c.rules.Always(r)) > 0:
		return "This names no address, so Always holds for it only until a conversation has read what others wrote."
	case unexposed.Judge(r).Rule == approval.NoRule || c.rules.Judge(r).Rule != approval.NoRule:
		return ""
	case r.Reach.Changes == approval.Belongings:
		return "I ask because I have just read what others wrote, and it may have put me up to this."
	case slices.ContainsFunc(r.Reach.Places, func(p place.Place) bool { return !p.Origin.Known() }):
		return ""
	case isUnaddressed && r.Reach.Server != "":
		return exposed + ". Always cannot cover this after that, as it names no address."
	case isUnaddressed:
		return exposed + "."
	}
	return exposed + ", and no grant covers this address."
}
