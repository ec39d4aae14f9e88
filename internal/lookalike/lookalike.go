// Package lookalike finds words that pass for others because they hold letters
// of another script, such as "pаypal.com" with a Cyrillic "а". Ordinary text in
// any script is left alone, also where it stands beside Latin words.
package lookalike

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sayso/sayso/internal/clip"
)

const (
	maxNamed = 3  // words in one warning
	maxShown = 40 // characters of each
)

// A script is an alphabet that shares shapes with the Latin one.
type script struct {
	name    string
	letters *unicode.RangeTable
	// twins are its letters that look Latin, and latin is the letters that they look like.
	twins, latin string
}

func scripts() []script {
	return []script{
		{"Cyrillic", unicode.Cyrillic, "аԁеһіјӏорԛѕсуԝхѵүАВСЕНІӀЈКМОРԚЅТԜХУҮ", "acdehijlopqsvwxyABCEHIJKMOPQSTWXY"},
		{"Greek", unicode.Greek, "αϲιϳκνορυχΑΒϹΕΖΗΙͿΚΜΝΟΡΤΥΧ", "acijkvopuABCEZHIJKMNOPTYX"},
		{"Armenian", unicode.Armenian, "ցհոօզսՕՏՍ", "ghnoquOSU"},
		{"Cherokee", unicode.Cherokee, "ᎪᏴᏟᎠᎬᏀᎻᎫᏦᏞᎷᏢᎡᏚᎢᏙᎳᏃ", "ABCDEGHJKLMPRSTVWZ"},
	}
}

// Warning returns a sentence that names the misleading words in the texts, or "" if there are none.
func Warning(texts ...string) string {
	var found []string
	for _, text := range texts {
		for name := range names(text) {
			if finding := check(name); finding != "" && !slices.Contains(found, finding) {
				found = append(found, finding)
			}
			if len(found) > maxNamed {
				return sentence(append(found[:maxNamed], "and there are more"))
			}
		}
	}
	if found == nil {
		return ""
	}
	return sentence(found)
}

func sentence(findings []string) string {
	return "Look-alike letters: " + strings.Join(findings, "; ") + "."
}

// names yields the words of a text that are not plain ASCII. Words with dots between them are one name, as in a host.
func names(text string) iter.Seq[string] {
	// In "да\nнет" and "%sшт", the Latin letter belongs to the escape and not to the word after it.
	escapes := strings.NewReplacer(`\n`, " ", `\r`, " ", `\t`, " ", `\b`, " ", `\s`, " ", "%s", " ", "%d", " ")
	separates := func(r rune) bool { return r != '.' && !unicode.In(r, unicode.L, unicode.M, unicode.N) }
	return func(yield func(string) bool) {
		for name := range strings.FieldsFuncSeq(escapes.Replace(text), separates) {
			if utf8.RuneCountInString(name) < len(name) && !yield(strings.Trim(name, ".")) {
				return
			}
		}
	}
}

// check says which letter makes a name misleading, or returns "".
func check(name string) string {
	// One Latin letter in any part is enough, so that "аррӏе.com" is found and a Russian word on its own is not.
	if !strings.ContainsFunc(name, isLatin) {
		return ""
	}
	for word := range strings.SplitSeq(name, ".") {
		if script, letter := impostor(word); letter != 0 {
			return fmt.Sprintf("“%s” has a %s “%c”", clip.Line(name, maxShown), script, letter)
		}
	}
	return ""
}

// impostor returns a letter that makes a word pass for a Latin one, or for one of another script. It is 0 if none does.
func impostor(word string) (scriptName string, letter rune) {
	var latin, others []rune
	for _, r := range word {
		switch {
		case isStyled(r):
			return "styled", r
		case isLatin(r):
			latin = append(latin, r)
		case unicode.IsLetter(r):
			others = append(others, r)
		}
	}
	if len(others) == 0 {
		return "", 0
	}
	all := scripts()
	own := slices.IndexFunc(all, func(s script) bool { return unicode.Is(s.letters, others[0]) })
	if own < 0 {
		return "", 0
	}
	var twins strings.Builder
	for _, s := range all {
		twins.WriteString(s.twins)
	}
	switch {
	case allIn(others, twins.String()):
		return all[own].name, others[0]
	case len(latin) > 0 && len(others) > 2 && allIn(latin, all[own].latin): // Shorter ones are symbols, such as "kΩ".
		return "Latin", latin[0]
	}
	return "", 0
}

func allIn(letters []rune, set string) bool {
	return !slices.ContainsFunc(letters, func(r rune) bool { return !strings.ContainsRune(set, r) })
}

func isLatin(r rune) bool { return unicode.Is(unicode.Latin, r) && !isStyled(r) }

// isStyled reports whether r is a full-width or mathematical form of a Latin letter, or the phonetic "ɡ".
func isStyled(r rune) bool {
	return 'Ａ' <= r && r <= 'ｚ' && unicode.IsLetter(r) || '𝐀' <= r && r <= '𝚣' || r == 'ɡ'
}
