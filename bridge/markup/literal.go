package markup

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxSyntax = 32 // bytes in the name of a fence's language

// Escape returns Markdown that shows text as it is. It is one line of source,
// so it can stand anywhere, also in a list, a quote or a table.
func Escape(text string) string {
	var out strings.Builder
	marker := BlockMarker(text)
	for i, r := range text {
		edge := i == 0 || i+utf8.RuneLen(r) == len(text)
		switch {
		case r == '\n' || r == '\r' || edge && unicode.IsSpace(r), r == '[': // \[ would start a formula
			fmt.Fprintf(&out, "&#%d;", r)
			continue
		case r == '_' && InsideWord(text, i), r == '#' && i > 0 && IsAlnum(text[i-1]):
		case i == marker, strings.ContainsRune("\\`*_~]<&|#$", r), r == '!' && edge:
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// BlockMarker is the index of the character that would make a line a list, a
// quote, a rule or a table, or -1.
func BlockMarker(line string) int {
	rest := strings.TrimLeft(line, "0123456789")
	switch {
	case rest == "":
	case rest == line && strings.IndexByte("-+>=:#", line[0]) >= 0:
		return 0
	case rest != line && (rest[0] == '.' || rest[0] == ')') && (len(rest) == 1 || rest[1] <= ' '):
		return len(line) - len(rest)
	}
	return -1
}

// InsideWord reports whether byte i of s stands between letters or digits, where _ is no mark.
func InsideWord(s string, i int) bool {
	return i > 0 && i+1 < len(s) && IsAlnum(s[i-1]) && IsAlnum(s[i+1])
}

// IsAlnum reports whether c is an ASCII letter or digit.
func IsAlnum(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// Code returns Markdown that shows text as it is, in monospace, within a line.
func Code(text string) string {
	pieces := strings.Split(text, "\n")
	for i, piece := range pieces {
		if piece == "" {
			continue
		}
		ticks := strings.Repeat("`", LongestTicks(piece)+1)
		// A parser takes one space off each end, unless there is nothing else.
		padded := piece[0] == ' ' && strings.Trim(piece, " \t\r") != ""
		if padded || len(ticks) > 1 {
			piece = " " + piece + " "
		}
		pieces[i] = ticks + piece + ticks
	}
	return strings.Join(pieces, "&#10;")
}

// Fence returns a Markdown code block that shows text as it is. It must stand
// on lines of its own. A final newline in text ends the last line and adds none.
func Fence(syntax, text string) string {
	ticks := strings.Repeat("`", max(3, LongestTicks(text)+1))
	return ticks + syntaxName(syntax) + "\n" + strings.TrimSuffix(text, "\n") + "\n" + ticks
}

// LongestTicks is the length of the longest run of backticks in s.
func LongestTicks(s string) (longest int) {
	run := 0
	for i := range len(s) {
		run++
		if s[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

// syntaxName returns name if every platform takes it as a language, or else "".
func syntaxName(name string) string {
	for i := range len(name) {
		if i == maxSyntax || !IsAlnum(name[i]) && strings.IndexByte("_+-.#", name[i]) < 0 {
			return ""
		}
	}
	return name
}
