// Package secret hides known tokens and keys in text, and finds them in files.
package secret

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"
)

// Mark is what stands in the place of a hidden secret.
const Mark = "[secret]"

// shortest is the fewest bytes in a secret.
// It spares placeholders such as "none" or "ollama", which are ordinary words.
const shortest = 8

// A Set is the secrets that Sayso was given. Its copies share them, and may be
// used at the same time. The zero Set hides nothing and stays empty.
type Set struct{ shared *atomic.Pointer[[]string] }

// NewSet returns the set of those values that are long enough to be secrets.
func NewSet(values ...string) Set {
	s := Set{new(atomic.Pointer[[]string])}
	s.shared.Store(new([]string))
	s.Add(values...)
	return s
}

// Add puts more secrets in a set that NewSet made, and so in every copy of it.
func (s Set) Add(values ...string) {
	if s.shared == nil {
		return
	}
	for {
		old := s.shared.Load()
		all := slices.DeleteFunc(slices.Concat(*old, values), func(v string) bool { return len(v) < shortest })
		slices.Sort(all)
		all = slices.Compact(all)
		if s.shared.CompareAndSwap(old, &all) {
			return
		}
	}
}

func (s Set) values() []string {
	if s.shared == nil {
		return nil
	}
	return *s.shared.Load()
}

// A Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

// Find returns the parts of text that Hide replaces, in order. Secrets that overlap make one part.
func (s Set) Find(text string) []Span {
	var merged []Span
	for _, span := range occurrences(s.values(), text) {
		if last := len(merged) - 1; last >= 0 && span.Start < merged[last].End {
			merged[last].End = max(merged[last].End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}

// Hide replaces every secret in text with Mark.
func (s Set) Hide(text string) string {
	hidden, _ := hide(s.values(), text, 0, len(text))
	return hidden
}

// occurrences lists each place where a value stands, also where they overlap, by their starts.
func occurrences(values []string, text string) (spans []Span) {
	for _, v := range values {
		for from := 0; ; from++ {
			at := strings.Index(text[from:], v)
			if at < 0 {
				break
			}
			from += at
			spans = append(spans, Span{from, from + len(v)})
		}
	}
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	return spans
}

// hide gives text[from:to] without its secrets. The bytes before from belong to a secret
// whose mark has been given already. End is to, or later if the last secret reaches past it.
func hide(values []string, text string, from, to int) (hidden string, end int) {
	var b strings.Builder
	for _, span := range occurrences(values, text) {
		if span.Start >= to {
			break
		}
		if span.Start >= from {
			b.WriteString(text[from:span.Start])
			b.WriteString(Mark)
		}
		from = max(from, span.End)
	}
	return b.String() + text[min(from, to):to], max(from, to)
}
