package approval

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A word is a program's name or one of its arguments, without quotes.
type word struct {
	text   string
	fixed  bool // the program gets exactly text
	opaque bool // a substitution or a brace list can turn it into anything
}

// unquote gives a word as the program would get it, as far as that can be known without running anything.
func unquote(w *syntax.Word) word {
	var text, bare strings.Builder // bare is the part that the shell may expand
	opaque := false
	literal := func(s string, quoted bool) {
		for i := 0; i < len(s); i++ {
			if s[i] == '\\' && i+1 < len(s) && (!quoted || strings.IndexByte("$`\"\\", s[i+1]) >= 0) {
				i++
			} else if !quoted {
				bare.WriteByte(s[i])
			}
			text.WriteByte(s[i])
		}
	}
	for _, part := range w.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			literal(p.Value, false)
		case *syntax.SglQuoted:
			text.WriteString(p.Value)
			opaque = opaque || p.Dollar
		case *syntax.DblQuoted:
			for _, inner := range p.Parts {
				if lit, ok := inner.(*syntax.Lit); ok {
					literal(lit.Value, true)
				} else {
					opaque = true
				}
			}
		default:
			opaque = true
		}
	}
	_, braced, _ := strings.Cut(bare.String(), "{")
	opaque = opaque || strings.Contains(braced, ",") || strings.Contains(braced, "..")
	pattern := bare.String() != "[" && strings.ContainsAny(bare.String(), "*?[") ||
		strings.HasPrefix(bare.String(), "~")
	return word{text: text.String(), fixed: !opaque && !pattern, opaque: opaque}
}

// arguments are the words after a program's name.
type arguments []word

// option reports whether any of the listed options is present. "-o" is also
// found in "-ro", and "--output" as "--out=x", which GNU programs accept.
func (args arguments) option(list string) bool {
	for _, arg := range args {
		name, _, _ := strings.Cut(arg.text, "=")
		if len(name) < 2 || name[0] != '-' || name == "--" {
			continue
		}
		for option := range strings.FieldsSeq(list) {
			switch {
			case name == option, name == "-"+option && len(option) > 2:
				return true
			case name[1] == '-' && strings.HasPrefix(option, name):
				return true
			case name[1] != '-' && len(option) == 2 && strings.Contains(name, option[1:]):
				return true
			}
		}
	}
	return false
}

// uncertain reports whether expansion could produce an option that is not written out.
func (args arguments) uncertain() bool {
	return slices.ContainsFunc(args, func(w word) bool {
		return w.opaque || !w.fixed && strings.HasPrefix(w.text, "-")
	})
}

// operands returns the arguments that are not options.
func (args arguments) operands() arguments {
	return slices.DeleteFunc(slices.Clone(args), func(w word) bool { return len(w.text) > 1 && w.text[0] == '-' })
}

// among reports whether name is in a list separated by spaces.
func among(name, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == name {
			return true
		}
	}
	return false
}
