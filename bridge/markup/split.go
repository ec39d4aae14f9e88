package markup

import (
	"sort"
	"strings"

	"github.com/sayso/sayso/internal/clip"
)

// Split cuts markdown into parts that fit, none of which can show more than
// limit UTF-16 units. It cuts the spans and writes each part anew, so no cut
// can fall inside a mark, and styles, quotes and fences carry over.
// Text that shows nothing has no parts.
func Split(markdown string, limit int, fits func([]Span) bool) (parts []string) {
	spans := Parse(markdown)
	reach := 3 * limit // a unit is at most three bytes
	text := TextOf(spans)
	if strings.TrimSpace(text) == "" {
		return nil
	}
	if len(text) <= reach && fits(spans) {
		return []string{markdown}
	}
	for text != "" {
		window := clip.Head(text, reach)
		fitting := func(n int) bool { return fits(trimBreaks(head(spans, n))) }
		// The search is over whole characters, and a lone one always fits.
		over := sort.Search(len(window)+1, func(n int) bool { return !fitting(len(clip.Head(window, n))) })
		end := len(clip.Head(window, over-1))
		next := end
		if end < len(text) {
			if e, n := safePlace(text[:end+1]); fitting(e) {
				end, next = e, n
			}
		}
		if strings.TrimSpace(text[:end]) != "" {
			parts = append(parts, commonMark(trimBreaks(head(spans, end))))
		}
		spans, text = skip(spans, next), text[next:]
	}
	return parts
}

// safePlace picks a cut in the second half of text, of which all but the last
// byte fits. A line break between end and next belongs to neither part.
func safePlace(text string) (end, next int) {
	last := len(text) - 1
	for _, boundary := range []string{"\n\n", "\n"} {
		if i := strings.LastIndex(text, boundary); i > last/2 {
			return i, i + 1
		}
	}
	for _, boundary := range []string{". ", "。", " "} {
		if i := strings.LastIndex(text[:last], boundary); i > last/2 {
			return i + len(boundary), i + len(boundary)
		}
	}
	return last, last
}

// head copies the spans of the first n bytes of text.
func head(spans []Span, n int) (copied []Span) {
	for i := 0; n > 0; i++ {
		s := spans[i]
		s.Text = s.Text[:min(n, len(s.Text))]
		copied = append(copied, s)
		n -= len(s.Text)
	}
	return copied
}

// skip drops the first n bytes of text, in place.
func skip(spans []Span, n int) []Span {
	for len(spans) > 0 && len(spans[0].Text) <= n {
		n -= len(spans[0].Text)
		spans = spans[1:]
	}
	if len(spans) > 0 {
		spans[0].Text = spans[0].Text[n:]
	}
	return spans
}

// trimBreaks drops the line breaks at both ends, in place. Those of code stay.
func trimBreaks(spans []Span) []Span {
	emptied := func(s *Span, trim func(string, string) string) bool {
		if s.block == nil || !s.block.Fence {
			s.Text = trim(s.Text, "\n")
		}
		return s.Text == ""
	}
	for len(spans) > 0 && emptied(&spans[0], strings.TrimLeft) {
		spans = spans[1:]
	}
	for len(spans) > 0 && emptied(&spans[len(spans)-1], strings.TrimRight) {
		spans = spans[:len(spans)-1]
	}
	return spans
}
