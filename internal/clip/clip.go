// Package clip shortens text without breaking a character, gives it a digest, and words figures and lists briefly.
package clip

import (
	"fmt"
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

// Count words a large number, such as "12.3k" or "1M".
func Count(n int) string {
	short := func(f float64) string { return strings.TrimSuffix(fmt.Sprintf("%.1f", f), ".0") }
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n < 999_950:
		return short(float64(n)/1e3) + "k"
	}
	return short(float64(n)/1e6) + "M"
}

// Dollars words an amount. One above zero never shows as zero.
func Dollars(usd float64) string {
	switch {
	case usd == 0:
		return "$0"
	case usd < 0.0001:
		return "under $0.0001"
	case usd < 0.01:
		return fmt.Sprintf("$%.4f", usd)
	case usd < 1 && !strings.HasSuffix(fmt.Sprintf("%.3f", usd), "0"):
		return fmt.Sprintf("$%.3f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

// List words the first most names, and counts the rest: "a, b and 3 more".
func List(names []string, most int) string {
	if len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("%d more", len(names)-most))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// BytesPerToken converts between bytes and a model's tokens, near enough where no count is at hand.
const BytesPerToken = 4
