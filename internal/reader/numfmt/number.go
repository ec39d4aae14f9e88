package numfmt

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

const (
	// keptDigits is how many digits of a number count in Excel.
	keptDigits = 15
	// maxDenominatorDigits bounds the search for the nearest fraction.
	maxDenominatorDigits = 4
)

// showNumber shows a size, and reports whether it came out as zero.
func showNumber(size float64, tokens []token) (shown string, zero bool) {
	tokens, grouped, shift := takeCommas(tokens)
	for _, t := range tokens {
		if t.kind == kindPercent {
			shift += 2
		}
	}
	if top, bottom, ok := cut(tokens, kindSlash); ok && len(top) > 0 && top[len(top)-1].kind == kindDigit {
		return showFraction(size*math.Pow10(shift), top, bottom, grouped)
	}
	mantissa, exponentPlaces, scientific := cut(tokens, kindExponent)
	wholePlaces, decimalPlaces, hasPoint := cut(mantissa, kindPoint)
	decimals, exponent := countDigits(decimalPlaces), 0
	if scientific {
		exponent = pickExponent(size, shift, countDigits(wholePlaces), decimals)
	}
	whole, decimal := round(size, shift-exponent, decimals)
	if shown = fillWhole(wholePlaces, whole, grouped); hasPoint {
		if countDigits(wholePlaces) == 0 { // as in .00, which still shows 12.50
			shown += whole
		}
		shown += "." + fillDecimal(decimalPlaces, decimal)
	}
	if scientific {
		shown += showExponent(tokens[len(mantissa)].text, exponent, exponentPlaces)
	}
	return shown, strings.Trim(whole+decimal, "0") == "" && countDigits(tokens) > 0
}

// takeCommas removes the commas that are no text. Between digits they group
// thousands. After the last digit, each divides the number by a thousand.
func takeCommas(tokens []token) (rest []token, grouped bool, shift int) {
	for i, t := range tokens {
		afterDigit := len(rest) > 0 && (rest[len(rest)-1].kind == kindDigit || rest[len(rest)-1].kind == kindPoint)
		switch {
		case t.kind != kindComma || !afterDigit:
			rest = append(rest, t)
		case i+1 < len(tokens) && tokens[i+1].kind == kindDigit:
			grouped = true
		default:
			shift -= 3
		}
	}
	return rest, grouped, shift
}

func cut(tokens []token, at kind) (before, after []token, found bool) {
	if i := slices.IndexFunc(tokens, func(t token) bool { return t.kind == at }); i >= 0 {
		return tokens[:i], tokens[i+1:], true
	}
	return tokens, nil, false
}

func countDigits(tokens []token) (n int) {
	for _, t := range tokens {
		if t.kind == kindDigit {
			n++
		}
	}
	return n
}

// round gives the digits of size × 10^shift before and after the point, with no
// leading zero. It works in decimal, as Excel shows 1.005 as 1.01 and 2.5 as 3.
func round(size float64, shift, decimals int) (whole, decimal string) {
	digits, power := scientificParts(size)
	exact, _ := new(big.Rat).SetString(digits + "e" + strconv.Itoa(power+shift))
	whole, decimal, _ = strings.Cut(exact.FloatString(decimals), ".")
	return strings.TrimLeft(whole, "0"), decimal
}

func scientificParts(size float64) (digits string, power int) {
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(size, 'e', keptDigits-1, 64), "e")
	power, _ = strconv.Atoi(exponent)
	return digits, power
}

// pickExponent is a multiple of the places before the point, so that ##0.0E+0 goes in thousands.
func pickExponent(size float64, shift, wholePlaces, decimals int) int {
	if size == 0 {
		return 0
	}
	_, power := scientificParts(size)
	step := max(wholePlaces, 1)
	exponent := int(math.Floor(float64(power+shift)/float64(step))) * step
	if whole, _ := round(size, shift-exponent, decimals); len(whole) > step { // 9.99 became 10.0
		exponent += step
	}
	return exponent
}

func showExponent(mark string, exponent int, places []token) string {
	letter, sign := mark[:1], strings.TrimSuffix(mark[1:], "-")
	if exponent < 0 {
		exponent, sign = -exponent, "-"
	}
	return letter + sign + fillWhole(places, strconv.Itoa(exponent), false)
}

// fillWhole puts digits in their places from the right. The first place takes all that are left.
func fillWhole(places []token, digits string, grouped bool) string {
	var out strings.Builder
	left, first := countDigits(places), true
	for _, t := range places {
		if t.kind != kindDigit {
			out.WriteString(t.text)
			continue
		}
		from := left
		if first {
			from, first = max(left, len(digits)), false
		}
		for place := from; place >= left; place-- { // counted from the right
			switch {
			case place <= len(digits):
				out.WriteByte(digits[len(digits)-place])
			case t.text == "0":
				out.WriteByte('0')
			default:
				continue
			}
			if grouped && place > 1 && place%3 == 1 {
				out.WriteByte(',')
			}
		}
		left--
	}
	return out.String()
}

// fillDecimal puts digits in their places from the left. Zeros at the end show only where the place is a 0.
func fillDecimal(places []token, digits string) string {
	var out strings.Builder
	digits = strings.TrimRight(digits, "0")
	for _, t := range places {
		switch {
		case t.kind == kindDigit && digits != "":
			out.WriteByte(digits[0])
			digits = digits[1:]
		case t.kind != kindDigit || t.text == "0":
			out.WriteString(t.text)
		}
	}
	return out.String()
}

// showFraction shows a size by a code such as # ?/? or ?/8. Top and bottom are the tokens on each side of the slash.
func showFraction(size float64, top, bottom []token, grouped bool) (shown string, zero bool) {
	for len(top) > 0 && top[len(top)-1].kind == kindDigit { // Only the whole number's places stay.
		top = top[:len(top)-1]
	}
	var places string
	for len(bottom) > 0 && bottom[0].text != "" && strings.Trim(bottom[0].text, "0123456789#?") == "" {
		places, bottom = places+bottom[0].text, bottom[1:]
	}
	denominator := pickDenominator(size, places)
	whole, numerator := 0.0, math.Round(size*denominator)
	if countDigits(top) > 0 {
		whole, numerator = math.Floor(numerator/denominator), math.Mod(numerator, denominator)
	}
	wholeDigits, fraction := fmt.Sprintf("%.0f", whole), fmt.Sprintf("%.0f/%.0f", numerator, denominator)
	if numerator == 0 && countDigits(top) > 0 {
		fraction = ""
	} else if whole == 0 {
		wholeDigits = ""
	}
	return fillWhole(top, wholeDigits, grouped) + fraction + fillIn(bottom, ""), whole+numerator == 0
}

// pickDenominator is the one that places spells out, or else the one with as many digits that comes nearest.
func pickDenominator(size float64, places string) float64 {
	if fixed, err := strconv.Atoi(places); err == nil && fixed > 0 {
		return float64(fixed)
	}
	miss := func(denominator float64) float64 { return math.Abs(math.Round(size*denominator)/denominator - size) }
	best := 1.0
	for denominator := 2.0; denominator < math.Pow10(min(len(places), maxDenominatorDigits)); denominator++ {
		if miss(denominator) < miss(best) {
			best = denominator
		}
	}
	return best
}
