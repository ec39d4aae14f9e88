package place

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// InWords is In for what a person typed or said. It allows for the ways in which a model tidies that.
// Each has one outcome, so that the model's choice of a spelling can carry next to nothing.
func (p Place) InWords(text string) bool {
	switch {
	case p.In(text):
		return true
	case p.Kind == Recipient:
		return hasIBAN(text, ungrouped(p.Name))
	}
	return p.In(tidied(text))
}

// typedLink takes a word apart into its scheme, its host and the rest.
var typedLink = regexp.MustCompile(`([A-Za-z]+://)?((?:[\pL\pN-]+\.)+[\pL\pN-]+)(\S*)`)

// tidied returns a text's links without a phone's capitals, and as they are sent.
func tidied(text string) string {
	spaced := strings.Map(func(r rune) rune {
		if unspaced(r) {
			return ' '
		}
		return r
	}, text)
	if spaced != text {
		text += "\n" + spaced
	}
	var all []string
	for word := range strings.FieldsSeq(text) {
		at := typedLink.FindStringSubmatchIndex(word)
		if at == nil {
			continue
		}
		before, host, rest := word[:at[4]], strings.ToLower(word[at[4]:at[5]]), word[at[5]:]
		ascii, _ := idna.Lookup.ToASCII(host) // What it gives for a faulty name will match no address.
		all = append(all, lower(before)+host+rest, lower(before)+ascii+rest, lower(before)+ascii+escaped(rest))
	}
	return strings.Join(all, "\n")
}

// escaped writes the letters beyond ASCII as a browser sends them.
func escaped(path string) string {
	var out strings.Builder
	for _, r := range path {
		if r >= utf8.RuneSelf && !unicode.IsPunct(r) {
			out.WriteString(url.PathEscape(string(r)))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

var ibanShape = regexp.MustCompile(`^[a-z]{2}\d\d[a-z0-9]{11,30}$`)

// hasIBAN finds one however it is grouped, and whatever follows. Its check digits show that it is not cut short.
func hasIBAN(text, iban string) bool {
	if !ibanShape.MatchString(iban) {
		return false
	}
	remainder := 0
	for _, c := range iban[4:] + iban[:4] {
		if c <= '9' {
			remainder = (remainder*10 + int(c-'0')) % 97
		} else {
			remainder = (remainder*100 + int(c-'a') + 10) % 97
		}
	}
	grouped := regexp.MustCompile(`\b` + strings.Join(strings.Split(iban, ""), `[ -]?`) + `\b`)
	return remainder == 1 && grouped.MatchString(lower(text))
}
