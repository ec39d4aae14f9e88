// Package clip shortens text without breaking a character.
package clip

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Head returns the start of s, at most n bytes long.
func Head(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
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

// Line folds s onto one line of at most n characters, the last being "…" if it was cut.
func Line(s string, n int) string {
	s = strings.Join(strings.Fields(s), " ")
	if utf8.RuneCountInString(s) <= n {
		return s
	}
	return string([]rune(Head(s, utf8.UTFMax*n))[:n-1]) + "…"
}

// Size words a number of bytes, such as "16 KB".
func Size(n int64) string {
	switch {
	case n < 1<<10:
		return fmt.Sprintf("%d B", n)
	case n < 1<<20:
		return fmt.Sprintf("%.0f KB", float64(n)/(1<<10))
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(n)/(1<<20)), ".0") + " MB"
}
