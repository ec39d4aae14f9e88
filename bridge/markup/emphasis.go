package markup

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// pythonName matches a name such as __init__.py, which CommonMark would make bold.
var pythonName = regexp.MustCompile(`^(?:__(?:init|main|name|file|all)__|__[a-z]+__(?:\.\w|[(/]))`)

// emphasis corrects CommonMark's rules for * and _ where they misread what models write.
type emphasis struct{ parser.InlineParser }

func (e emphasis) Parse(parent ast.Node, r text.Reader, pc parser.Context) ast.Node {
	line, at := r.PeekLine()
	before := r.PrecendingCharacter()
	node := e.InlineParser.Parse(parent, r, pc)
	d, ok := node.(*parser.Delimiter)
	if !ok {
		return node
	}
	after, _ := utf8.DecodeRune(line[d.Length:])
	// An empty link is how commonMark keeps a mark apart from the word before it.
	afterOperand := asciiAlnum(before) || before == ')' && !bytes.HasSuffix(r.Source()[:at.Start], []byte(emptyLink))
	switch {
	case d.Char == '_':
		d.CanOpen = d.CanOpen && !pythonName.Match(line)
	case before == '/' && (after == '/' || after == '.'): // src/**/*.go
		d.CanOpen = false
	case afterOperand && (asciiAlnum(after) || after == '('): // a*b, x**2, (a+b)*(c+d)
		d.CanOpen, d.CanClose = false, d.CanClose && d.Length > 1
	case unicode.IsPunct(before) && unicode.In(after, unicode.L, unicode.N): // **注意：**明天, **Note:**this
		d.CanClose = unspaced(before) || unspaced(after) || before == ':' && d.Length > 1
	case unicode.IsPunct(after) && unicode.In(before, unicode.L, unicode.N): // 请看**「这里」**
		d.CanOpen = unspaced(before) || unspaced(after)
	}
	return d
}

func asciiAlnum(r rune) bool { return r <= unicode.MaxASCII && IsAlnum(byte(r)) }

// unspaced reports whether r belongs to a script that sets no space beside its punctuation.
func unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai) ||
		strings.ContainsRune("：；，。、！？（）「」『』【】《》", r)
}
