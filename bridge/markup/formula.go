package markup

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

const maxFormula = 2000 // bytes; a longer one is left as it was written

// formulaMarks returns the marks round the LaTeX formula that line may start with.
func formulaMarks(line []byte) (opening, closing string) {
	for _, marks := range [][2]string{{`\(`, `\)`}, {`\[`, `\]`}, {"$$", "$$"}, {"$", "$"}} {
		if bytes.HasPrefix(line, []byte(marks[0])) {
			return marks[0], marks[1]
		}
	}
	return "", ""
}

// formulas parses a formula within a line, so that its stars and underscores are not taken for styles.
type formulas struct{}

func (formulas) Trigger() []byte { return []byte{'\\', '$'} }

func (formulas) Parse(_ ast.Node, r text.Reader, _ parser.Context) ast.Node {
	line, _ := r.PeekLine()
	opening, closing := formulaMarks(line)
	if opening == "" {
		return nil
	}
	source, rest, closed := bytes.Cut(line[len(opening):min(len(line), maxFormula)], []byte(closing))
	switch {
	case !closed || len(bytes.TrimSpace(source)) == 0 || bytes.ContainsRune(source, '`'):
		return nil
	case opening == `\[` && source[0] != ' ' && !bytes.ContainsAny(source, `\^=+*`): // escaped brackets, as in \[1\]
		return nil
	case opening[0] == '$' && !dollarsEnclose(r.PrecendingCharacter(), source, rest, opening == "$"):
		return nil
	}
	r.Advance(len(opening) + len(source) + len(closing))
	return ast.NewString([]byte(readable(string(source))))
}

// dollarsEnclose tells a formula from the text between two prices or two shell variables.
func dollarsEnclose(before rune, source, rest []byte, single bool) bool {
	first, last := rune(source[0]), rune(source[len(source)-1])
	switch {
	case asciiAlnum(before), before == '$',
		len(rest) > 0 && (IsAlnum(rest[0]) || strings.IndexByte("({$_@#", rest[0]) >= 0):
		return false
	case single && (first == ' ' || last == ' ' || last == '\\'):
		return false
	case unicode.IsDigit(first) && single, first == ' ', first == ',':
		return !bytes.ContainsRune(source, ' ') || bytes.ContainsAny(source, `\^=+_<>`)
	}
	return true
}

// formulaBlocks parses a formula of several lines, in which a line that starts with - or = is no list or heading.
type formulaBlocks struct{}

type formulaNode struct {
	ast.CodeBlock
	opening, closing string
}

func (formulaBlocks) Trigger() []byte                             { return []byte{'\\', '$'} }
func (formulaBlocks) CanInterruptParagraph() bool                 { return true }
func (formulaBlocks) CanAcceptIndentedLine() bool                 { return false }
func (formulaBlocks) Close(ast.Node, text.Reader, parser.Context) {}

func (formulaBlocks) Open(_ ast.Node, r text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, at := r.PeekLine()
	line = bytes.TrimSpace(line)
	opening, closing := formulaMarks(line)
	if opening != "$$" && opening != `\[` {
		return nil, parser.NoChildren
	}
	// The formula must end on a later line, before the paragraph does or any code begins.
	following := r.Source()[at.Stop:min(len(r.Source()), at.Stop+maxFormula)]
	following, _, _ = bytes.Cut(following, []byte("\n\n"))
	inside, _, closed := bytes.Cut(following, []byte(closing))
	if !closed || bytes.ContainsRune(inside, '`') || bytes.Contains(line[len(opening):], []byte(closing)) {
		return nil, parser.NoChildren
	}
	node := &formulaNode{opening: opening, closing: closing}
	node.Lines().Append(at)
	r.AdvanceToEOL()
	return node, parser.NoChildren
}

func (formulaBlocks) Continue(n ast.Node, r text.Reader, _ parser.Context) parser.State {
	line, at := r.PeekLine()
	n.Lines().Append(at)
	r.AdvanceToEOL()
	if node, ok := n.(*formulaNode); !ok || bytes.Contains(line, []byte(node.closing)) {
		return parser.Close
	}
	return parser.Continue | parser.NoChildren
}

func (n *formulaNode) text(source []byte) string {
	_, inside, _ := strings.Cut(string(n.Lines().Value(source)), n.opening)
	inside, after, _ := strings.Cut(inside, n.closing)
	return readable(inside) + strings.TrimRightFunc(after, unicode.IsSpace)
}
