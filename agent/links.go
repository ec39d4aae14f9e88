package agent

import (
	"slices"
	"strings"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/approval/place"
)

// A site learns which of its links are followed, and in what order, so a long series could spell out a secret.
const (
	maxFollowed = 12 // given links of one site that a run may follow without a card
	maxReturns  = 4  // times that it may go back for another part of an earlier page
)

// A trail is the links that a run has followed, in order, by their keys.
type trail struct {
	followed []string
	// share is how many sub-agents may be following links at this moment, unseen by each other.
	share int
}

// admits reports whether a link is within the limits. Reading on in the last page costs nothing.
func (t trail) admits(link place.Place) bool {
	steps := slices.Compact(append(slices.Clip(t.followed), link.Key()))
	links := slices.Compact(slices.Sorted(slices.Values(steps)))
	if slices.Contains(t.followed, link.Key()) {
		return t.followed[len(t.followed)-1] == link.Key() || len(steps)-len(links) <= maxReturns/t.share
	}
	atSite := slices.DeleteFunc(links, func(key string) bool {
		return place.Place{Kind: place.URL, Name: key}.Site() != link.Site()
	})
	return len(atSite) <= maxFollowed/t.share
}

// trailOf returns the trail of a run, with the links that the calls ahead of one are about to follow.
func (s sources) trailOf(read journal.Sources, ahead []*toolCall) trail {
	t := trail{followed: read.Followed, share: 1}
	for _, c := range ahead {
		t.followed = append(t.followed, c.record.Followed...)
	}
	if s.parent != nil {
		t.share = min(max(len(s.parent.log.OpenCalls()), 1), maxSubAgents)
	}
	return t
}

// savedResult returns what the same call got earlier in this run, if that is still on record.
func (s sources) savedResult(c *toolCall) (text string, ok bool) {
	same := strings.ToLower(decoded(c.Arguments))
	for e, arguments := range withArguments(s.conv.log) {
		switch r := e.Result; {
		case e.Kind == journal.Ended:
			text = ""
		case e.Kind == journal.Finished && r.Tool == c.Name && arguments == same && !r.Failed && !r.Pictured &&
			slices.Equal(r.Followed, c.record.Followed):
			text = window.Text(e, s.conv.blob)
		}
	}
	return text, text != ""
}
