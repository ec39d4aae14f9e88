// Package numfmt shows a cell's value by a spreadsheet's format code, such as
// #,##0.00 or d mmm yyyy (ECMA-376, part 1, 18.8.31).
//
// A workbook does not say in which country it is read. So separators and the
// names of months are the English ones, and years are Gregorian.
//
// excelize (v2.11.1) is not used for this, because it shows wrong figures with
// no error: 137% as 1,37%, 5.0K as 0.0M, 1.005 as 1.00, and a barcode of 13
// digits as 4.006381334E+12.
package numfmt

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxCode is the longest code that Excel takes.
const maxCode = 255

// A Format is a parsed code. The zero Format shows values as they are.
type Format struct {
	numbers []section
	text    []token
	// from1904 counts days from 1904, as Excel for the Mac once did.
	from1904 bool
}

// A section is the part of a code that applies to some of the numbers.
type section struct {
	tokens []token
	// comparison and bound are a condition such as [>=100].
	comparison string
	bound      float64
}

// Parse accepts any code: what it does not know is shown as text.
func Parse(code string, from1904 bool) Format {
	f := Format{from1904: from1904}
	if code == "" || len([]rune(code)) > maxCode {
		return f
	}
	f.numbers = split(tokenize(code))
	if last := len(f.numbers) - 1; last >= 3 || f.numbers[last].has(kindText) {
		f.numbers, f.text = f.numbers[:last], f.numbers[last].tokens
	}
	return f
}

func split(tokens []token) []section {
	sections := make([]section, 1)
	for _, t := range tokens {
		switch s := &sections[len(sections)-1]; t.kind {
		case kindSeparator:
			sections = append(sections, section{})
		case kindCondition:
			number := strings.TrimLeft(t.text, "<>=")
			s.comparison = strings.TrimSuffix(t.text, number)
			s.bound, _ = strconv.ParseFloat(strings.TrimSpace(number), 64)
		default:
			s.tokens = append(s.tokens, t)
		}
	}
	return sections
}

func (s section) has(kinds ...kind) bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return slices.Contains(kinds, t.kind) })
}

// Text shows a cell that holds text. Unlike Excel, it never hides it.
func (f Format) Text(text string) string {
	if !(section{tokens: f.text}).has(kindText) {
		return text
	}
	return fillIn(f.text, text)
}

// Number shows a number, a date or a time. One that Excel would show as ##### comes as a plain number.
func (f Format) Number(value float64) string {
	s, signed, ok := f.pick(value)
	if !ok || math.IsNaN(value) || math.IsInf(value, 0) {
		return general(value)
	}
	size := math.Abs(value)
	var shown string
	switch {
	case s.has(kindDate, kindElapsed):
		if size >= pastLastDay || value < 0 && !f.from1904 && !s.has(kindElapsed) {
			return general(value)
		}
		shown = newMoment(size, s.tokens, f.from1904).show()
	case s.has(kindGeneral, kindText):
		shown = fillIn(s.tokens, general(size))
	default:
		var zero bool
		shown, zero = showNumber(size, s.tokens)
		signed = signed && !zero
	}
	if value < 0 && signed {
		return "-" + strings.TrimLeft(shown, " ")
	}
	return shown
}

// pick finds the section for a value. One that is only for negative numbers has its own way to show the sign.
func (f Format) pick(value float64) (s section, signed, ok bool) {
	for i, s := range f.numbers {
		last := i == len(f.numbers)-1
		switch {
		case s.comparison != "":
		case i == 0 && len(f.numbers) == 2:
			s.comparison = ">="
		case i == 0 && !last:
			s.comparison = ">"
		case i == 1 && (!last || f.numbers[0].comparison == ""):
			s.comparison = "<"
		}
		if s.covers(value) {
			onlyNegative := s.bound <= 0 && strings.HasPrefix(s.comparison, "<") && s.comparison != "<>" ||
				s.comparison == "="
			return s, !onlyNegative, true
		}
	}
	return section{}, false, false
}

func (s section) covers(value float64) bool {
	return s.comparison == "" ||
		value < s.bound && strings.Contains(s.comparison, "<") ||
		value > s.bound && strings.Contains(s.comparison, ">") ||
		value == s.bound && strings.Contains(s.comparison, "=")
}

// fillIn puts value in the place of General or @.
func fillIn(tokens []token, value string) string {
	var out strings.Builder
	for _, t := range tokens {
		if t.kind == kindGeneral || t.kind == kindText {
			out.WriteString(value)
		} else {
			out.WriteString(t.text)
		}
	}
	return out.String()
}

// general gives all 15 digits that Excel keeps, however narrow the column is.
func general(value float64) string {
	if size := math.Abs(value); size >= 1e21 || size < 1e-9 && size != 0 {
		return strconv.FormatFloat(value, 'G', keptDigits, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', keptDigits-1, 64), 64)
	return strconv.FormatFloat(cmp.Or(rounded, 0), 'f', -1, 64) // Or turns -0 into 0.
}
