package card

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
)

// The characters that a card has for one place, and for where it was found.
const (
	maxPlace     = 70
	maxFound     = 80
	maxExplained = 2 // places, so that a card with many still fits
)

// destinations lists where a call goes, and marks each place that no person has named.
func destinations(p *journal.Proposal) string {
	places := p.Request.Reach.Places
	var lines []string
	var explained []string // what has been said of unknown ones
	for _, at := range places[:min(len(places), approval.MaxPlaces)] {
		line := "To "
		if at.Mentioned {
			line = "Names "
		}
		line += markup.Code(placeName(at))
		if !at.Origin.Known() {
			origin := whoNamed(at)
			if slices.Contains(explained, origin) || len(explained) == maxExplained {
				origin = "not from you either."
			} else {
				explained = append(explained, origin)
			}
			line = "⚠️ " + line + ": " + origin
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if rest := places[min(len(places), approval.MaxPlaces):]; len(rest) > 0 {
		line := fmt.Sprintf("And %d more", len(rest))
		if !rest[0].Origin.Known() { // The unknown ones come first.
			line = "⚠️ " + line + ", some of them not from you"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// placeName gives a URL's host alone, since the card shows the rest above.
// A long name keeps its end, which is the part that says whose it is.
func placeName(at place.Place) string {
	name := []rune(markup.Visible(clip.OneLine(cmp.Or(at.Host(), at.Name))))
	if len(name) > maxPlace {
		return "…" + string(name[len(name)-maxPlace:])
	}
	return string(name)
}

// whoNamed words the origin of an unknown place.
func whoNamed(at place.Place) string {
	const what = "this address is not from you."
	switch {
	case at.Found == "":
		return what + " The agent wrote it."
	case at.Altered:
		return what + " The agent wrote it, with a host from " + brief(at.Found, maxFound) + "."
	}
	return what + " It was found in " + brief(at.Found, maxFound) + "."
}
