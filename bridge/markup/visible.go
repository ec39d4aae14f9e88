package markup

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The signs that Visible writes. Where the text itself has one, that is spelt out.
const (
	tabSign     = "⇥"
	spaceSign   = "␣"
	newlineSign = "↵"
	signs       = "⟨" + tabSign + spaceSign + newlineSign

	// deleted are combining marks that a platform is known to remove, even from code.
	deleted = "\u030A\u0333\u033F"
	// blanks are drawn as empty space, though Unicode counts them as symbols.
	blanks = "\u2800\uFFFC\U0001D159"
)

// Visible returns text in a form that no platform changes, for a reader who
// must see exactly what will run. Different texts give different results, so
// apply it only once.
//
// A character that is invisible, that passes for a space or that a platform
// drops becomes ⟨U+030A⟩, and a byte that is not UTF-8 becomes ⟨0xFF⟩. A tab
// is ⇥ and three spaces. A space that starts the text or ends a line is ␣, and
// a line break that starts or ends the text is ↵.
func Visible(text string) string {
	var out strings.Builder
	var previous rune // 0 after one that was spelt out
	for i, r := range text {
		rest := text[i+1:]
		switch {
		case r == '\t':
			out.WriteString(tabSign + "   ")
		case r == ' ' && (i == 0 || rest == "" || rest[0] == '\n'):
			out.WriteString(spaceSign)
		case r == '\n' && rest == "":
			out.WriteString(newlineSign)
		case r == '\n' && i == 0:
			out.WriteString(newlineSign + "\n")
		case hidden(text[i:], previous) || misleading(r, previous):
			out.WriteString(spelling(text[i:]))
			r = 0
		default:
			out.WriteRune(r)
		}
		previous = r
	}
	return out.String()
}

// Printable is the milder form of Visible, for prose and terminals. It spells
// out only control, zero-width and direction-changing characters, and bytes
// that are not UTF-8. Newlines and tabs stay.
func Printable(text string) string {
	var out strings.Builder
	var previous rune
	for i, r := range text {
		if hidden(text[i:], previous) {
			out.WriteString(spelling(text[i:]))
		} else {
			out.WriteRune(r)
		}
		previous = r
	}
	return out.String()
}

// spelling names the first character of text.
func spelling(text string) string {
	r, size := utf8.DecodeRuneInString(text)
	if r == utf8.RuneError && size == 1 {
		return fmt.Sprintf("⟨0x%02X⟩", text[0])
	}
	return fmt.Sprintf("⟨%U⟩", r)
}

// hidden reports whether the first character of text has no shape of its own.
func hidden(text string, previous rune) bool {
	switch r, size := utf8.DecodeRuneInString(text); {
	case r <= unicode.MaxASCII:
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	case r == utf8.RuneError:
		return size == 1
	case r == emojiStyle:
		return !unicode.Is(unicode.So, previous)
	default:
		return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
			unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	}
}

// emojiStyle follows a symbol to draw it in colour.
const emojiStyle = '\uFE0F'

// misleading reports whether a reader could overlook r, or take it for something else.
func misleading(r, previous rune) bool {
	switch {
	case r <= unicode.MaxASCII, r == emojiStyle:
		return false
	case strings.ContainsRune(signs+deleted+blanks, r), unicode.Is(unicode.Zs, r), !unicode.IsGraphic(r):
		return true
	}
	// Many scripts need their marks, but on ASCII one can change what a shell reads and hardly show.
	return unicode.IsMark(r) && previous <= unicode.MaxASCII
}
