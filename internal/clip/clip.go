// Package clip fits text into a limited place, without breaking a character.
package clip

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Head returns the start of s, at most n bytes long.
func Head(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for least := max(n-utf8.UTFMax+1, 0); n > least && !utf8.RuneStart(s[n]); { // s may be no text at all
		n--
	}
	return s[:max(n, 0)]
}

// Tail returns the end of s, at most n bytes long.
func Tail(s string, n int) string {
	from := max(len(s)-max(n, 0), 0)
	for from < len(s) && !utf8.RuneStart(s[from]) {
		from++
	}
	return s[from:]
}

// FirstWord splits s at its first white space, and trims the rest.
func FirstWord(s string) (word, rest string) {
	if i := strings.IndexFunc(s, unicode.IsSpace); i >= 0 {
		return s[:i], strings.TrimSpace(s[i:])
	}
	return s, ""
}

// OneLine replaces each run of white space in s by one space, and trims its ends.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// Line folds s onto one line of at most n characters, the last being "…" if it was cut.
func Line(s string, n int) string {
	s = OneLine(s)
	if utf8.RuneCountInString(s) <= n {
		return s
	}
	return string([]rune(Head(s, utf8.UTFMax*n))[:n-1]) + "…"
}

// BytesPerToken converts between bytes and a model's tokens, near enough where no count is at hand.
const BytesPerToken = 4
