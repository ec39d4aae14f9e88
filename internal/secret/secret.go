// Package secret removes known tokens and keys from text.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// shortest spares placeholders such as "none" or "ollama", which are ordinary words.
const shortest = 8

// A Set is the secrets that Sayso was given. The zero Set hides nothing.
type Set struct{ values []string }

// NewSet returns the set of those values that are long enough to be secrets.
func NewSet(values ...string) Set {
	kept := slices.DeleteFunc(slices.Clone(values), func(v string) bool { return len(v) < shortest })
	// Longest first, so that a secret that contains another leaves no remainder.
	slices.SortFunc(kept, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return Set{kept}
}

// Hide replaces every secret in text.
func (s Set) Hide(text string) string {
	for _, v := range s.values {
		text = strings.ReplaceAll(text, v, "[secret]")
	}
	return text
}
