package numfmt

import (
	"strings"
	"unicode/utf8"
)

type kind int

const (
	kindLiteral   kind = iota
	kindSeparator      // ;
	kindCondition      // [>=100], without its brackets
	kindGeneral        // General
	kindText           // @
	kindDigit          // 0, # or ?
	kindPoint          // .
	kindComma          // ,
	kindPercent        // %
	kindSlash          // /
	kindExponent       // E+ or E-
	kindDate           // a run of one letter, such as yyyy, in lower case
	kindElapsed        // [h], [mm] and their like, without brackets and in lower case
	kindHalfDay        // AM/PM or A/P
)

type token struct {
	kind kind
	text string
}

func tokenize(code string) (tokens []token) {
	for code != "" {
		var t token
		t, code = next(code)
		if t != (token{}) {
			tokens = append(tokens, t)
		}
	}
	return tokens
}

// next takes one token off the code. What shows nothing, such as a colour, is the zero token.
func next(code string) (t token, rest string) {
	for _, word := range []token{
		{kindGeneral, "General"}, {kindHalfDay, "AM/PM"}, {kindHalfDay, "A/P"},
		{kindExponent, "E+"}, {kindExponent, "E-"},
	} {
		if n := len(word.text); len(code) >= n && strings.EqualFold(code[:n], word.text) {
			return token{word.kind, code[:n]}, code[n:]
		}
	}
	first, rest := cutRune(code)
	switch first {
	case `"`:
		quoted, rest, _ := strings.Cut(rest, `"`)
		return token{kindLiteral, quoted}, rest
	case "[":
		inside, rest, _ := strings.Cut(rest, "]")
		return bracketed(inside), rest
	case `\`:
		escaped, rest := cutRune(rest)
		return token{kindLiteral, escaped}, rest
	case "_", "*": // Both pad the cell, with the width of the next character or with copies of it.
		_, rest = cutRune(rest)
		return token{kindLiteral, " "}, rest
	case ";":
		return token{kindSeparator, first}, rest
	case "@":
		return token{kindText, first}, rest
	case "0", "#", "?":
		return token{kindDigit, first}, rest
	case ".":
		return token{kindPoint, first}, rest
	case ",":
		return token{kindComma, first}, rest
	case "%":
		return token{kindPercent, first}, rest
	case "/":
		return token{kindSlash, first}, rest
	}
	if letter := strings.ToLower(first); strings.ContainsAny(letter, "ymdhsegba") {
		after := strings.TrimLeft(code, letter+strings.ToUpper(letter))
		// A single B or A is text, as in 0.0,,,B. Only bb is a year, and aaa a weekday.
		if n := len(code) - len(after); n > 1 || letter != "b" && letter != "a" {
			return token{kindDate, strings.Repeat(letter, n)}, after
		}
	}
	return token{kindLiteral, first}, rest
}

func bracketed(inside string) token {
	lower := strings.ToLower(inside)
	switch {
	case inside == "":
	case inside[0] == '$': // a currency symbol and a locale, as in [$€-407]
		symbol, _, _ := strings.Cut(inside[1:], "-")
		return token{kindLiteral, symbol}
	case strings.ContainsAny(inside[:1], "<>="):
		return token{kindCondition, inside}
	case strings.ContainsAny(lower[:1], "hms") && strings.Trim(lower, lower[:1]) == "":
		return token{kindElapsed, lower}
	}
	return token{}
}

func cutRune(s string) (first, rest string) {
	_, size := utf8.DecodeRuneInString(s)
	return s[:size], s[size:]
}
