package agent

import (
	"slices"
	"strings"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/approval/place"
)

// maxFollowed is how many given links of one site a run may follow without a card.
// A site learns which of its links are followed, so a long series could spell out a secret.
const maxFollowed = 12

// A trail is the links that a run has followed, in order, by their keys.
type trail struct {
	followed []string
	// share is how many sub-agents may be following links at this moment, unseen by each other.
	share int
}

// at returns the part of the trail that is at the site of a link.
func (t trail) at(link place.Place) []string {
	return slices.DeleteFunc(slices.Clone(t.followed), func(key string) bool {
		return place.Place{Kind: place.URL, Name: key}.Site() != link.Site()
	})
}

// admits reports whether a link is within its site's limit. Reading on in the last page costs nothing.
func (t trail) admits(link place.Place) bool {
	return len(slices.Compact(append(t.at(link), link.Key()))) <= max(maxFollowed/t.share, 1)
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
