package markup

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sayso/sayso/internal/clip"
)

// latexSymbols gives the text for each LaTeX command that takes no argument.
var latexSymbols = func() map[string]string {
	symbols := map[string]string{`\`: "\n", "!": "", "bmod": " mod ", "displaystyle": "", "limits": ""}
	for _, space := range []string{",", ";", ":", " ", "quad", "qquad"} {
		symbols[space] = " "
	}
	for name := range strings.FieldsSeq("{ } % $ & # _") {
		symbols[name] = name
	}
	for pair := range slices.Chunk(strings.Fields(`
		alpha α beta β gamma γ delta δ epsilon ε varepsilon ε zeta ζ eta η theta θ kappa κ lambda λ mu μ nu ν xi ξ
		pi π rho ρ sigma σ tau τ phi φ varphi φ chi χ psi ψ omega ω
		Gamma Γ Delta Δ Theta Θ Lambda Λ Pi Π Sigma Σ Phi Φ Psi Ψ Omega Ω
		times × cdot · div ÷ pm ± mp ∓ le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ approx ≈ equiv ≡ sim ∼ propto ∝ circ ∘
		sum ∑ prod ∏ int ∫ partial ∂ nabla ∇ infty ∞ ldots … cdots … dots … mid | | ‖
		in ∈ notin ∉ subset ⊂ subseteq ⊆ cup ∪ cap ∩ emptyset ∅ forall ∀ exists ∃ neg ¬ land ∧ lor ∨
		to → rightarrow → leftarrow ← Rightarrow ⇒ implies ⇒ iff ⇔ Leftrightarrow ⇔
		lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉ langle ⟨ rangle ⟩`), 2) {
		symbols[pair[0]] = pair[1]
	}
	return symbols
}()

// readable writes a LaTeX formula as plain text. What it does not know stays as it was written.
func readable(formula string) string {
	formula = clip.OneLine(formula)
	t := latex{whole: formula, rest: formula}
	var out strings.Builder
	for t.rest != "" {
		out.WriteString(t.next())
	}
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	for i, line := range lines {
		lines[i] = clip.OneLine(line)
	}
	return strings.Join(lines, "\n")
}

// latex reads a formula from left to right.
type latex struct {
	whole, rest string
	depth       int
	aligned     bool // within an environment where & only lines up the rows
}

// next translates one character, command or group.
func (t *latex) next() string {
	if t.rest == "" || t.depth == maxDepth {
		rest := t.rest
		t.rest = ""
		return rest
	}
	t.depth++
	defer func() { t.depth-- }()
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	switch {
	case r == '\\':
		return t.command()
	case r == '{' && t.skip(",}"): // as in 1{,}000
		return ","
	case r == '{':
		return "{" + t.group() + "}"
	case r == '^' || r == '_':
		s := script(t.argument(), r == '^')
		if s[0] == byte(r) && t.rest != "" && IsAlnum(t.rest[0]) { // e^{x}y is not e^xy
			s += " "
		}
		return s
	case r == '~', r == '&' && t.aligned:
		return " "
	}
	return string(r)
}

// group translates up to the closing brace, and skips that.
func (t *latex) group() string {
	var out strings.Builder
	for t.rest != "" && !t.skip("}") {
		out.WriteString(t.next())
	}
	return out.String()
}

func (t *latex) argument() string {
	t.skip(" ")
	if t.skip("{") {
		return strings.TrimSpace(t.group())
	}
	return t.next()
}

func (t *latex) skip(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

// command translates what follows a backslash.
func (t *latex) command() string {
	before := t.whole[:len(t.whole)-len(t.rest)-1]
	isLetter := func(r rune) bool { return r <= unicode.MaxASCII && unicode.IsLetter(r) }
	size := len(t.rest) - len(strings.TrimLeftFunc(t.rest, isLetter))
	if size == 0 {
		_, size = utf8.DecodeRuneInString(t.rest)
	}
	name := t.rest[:size]
	t.rest = t.rest[size:]
	switch name {
	case "frac", "dfrac", "tfrac":
		return t.apart(before, bracketed(t.argument())+"/"+bracketed(t.argument()))
	case "sqrt":
		if !strings.HasPrefix(t.rest, "[") {
			return t.apart(before, "√"+bracketed(t.argument()))
		}
	case "text", "textbf", "textit", "mathrm", "mathbf", "mathit", "operatorname", "boxed":
		if t.skip("{") {
			return t.group()
		}
	case "left", "right":
		t.skip(".") // stands for no bracket
		return ""
	case "sin", "cos", "tan", "cot", "log", "ln", "exp", "lim", "min", "max", "det", "gcd", "mod":
		if strings.HasPrefix(t.rest, `\`) {
			return name + " "
		}
		return name
	case "begin", "end":
		if slices.ContainsFunc([]string{"{aligned}", "{align}", "{align*}", "{equation}"}, t.skip) {
			t.aligned = name == "begin"
			return ""
		}
	}
	if symbol, known := latexSymbols[name]; known {
		return symbol
	}
	return `\` + name
}

// apart brackets a fraction or a root if a factor touches it, since 1/2x would
// read as 1/(2x), and 2 before 1/2 as 21/2. before is the formula up to it.
func (t *latex) apart(before, s string) string {
	before, after := strings.TrimRight(before, " "), strings.TrimLeft(t.rest, " ")
	for _, operator := range []string{`\cdot`, `\times`, `\pm`, `\approx`, `\le`, `\ge`, `\right`, `\quad`, `\\`} {
		if strings.HasPrefix(after, operator) {
			after = ""
		}
	}
	factorFollows := after != "" && (IsAlnum(after[0]) || strings.IndexByte(`(^!\`, after[0]) >= 0)
	divides := strings.HasSuffix(before, "/") || strings.HasSuffix(before, `\div`)
	joinsNumber := before != "" && unicode.IsDigit(rune(before[len(before)-1])) && !strings.HasPrefix(s, "√")
	if factorFollows || divides || joinsNumber {
		return "(" + s + ")"
	}
	return s
}

// bracketed puts brackets round anything but a number or one character.
func bracketed(s string) string {
	if utf8.RuneCountInString(s) <= 1 || strings.Trim(s, "0123456789.") == "" {
		return s
	}
	return "(" + s + ")"
}

// script writes s raised or lowered, in Unicode's small characters if it has them all.
func script(s string, raised bool) string {
	const usual = "0123456789+-=()ni"
	mark, small := "_", []rune("₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₙᵢ")
	if raised {
		mark, small = "^", []rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱ")
	}
	switch {
	case raised && s == "∘":
		return "°"
	case s == "" || strings.Trim(s, usual) != "":
		return mark + bracketed(s)
	}
	return strings.Map(func(r rune) rune { return small[strings.IndexRune(usual, r)] }, s)
}
