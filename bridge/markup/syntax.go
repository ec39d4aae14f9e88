package markup

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// grammar is CommonMark with tables, strikethrough, formulas and a few HTML tags.
// It leaves out other HTML and link definitions, which would hide text from the reader.
var grammar = parser.NewParser(
	parser.WithBlockParsers(inOrder(
		parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), shallow{parser.NewListParser()},
		parser.NewListItemParser(), parser.NewCodeBlockParser(), parser.NewATXHeadingParser(),
		parser.NewFencedCodeBlockParser(), shallow{parser.NewBlockquoteParser()}, formulaBlocks{},
		parser.NewParagraphParser())...),
	parser.WithInlineParsers(inOrder(
		parser.NewCodeSpanParser(), counted{parser.NewLinkParser()}, parser.NewAutoLinkParser(),
		counted{tags{}}, counted{formulas{}}, counted{emphasis{parser.NewEmphasisParser()}}, counted{tildes{}})...),
	parser.WithParagraphTransformers(inOrder(tables{})...),
)

func inOrder(parsers ...any) (ranked []util.PrioritizedValue) {
	for i, p := range parsers {
		ranked = append(ranked, util.Prioritized(p, i))
	}
	return ranked
}

// tildes parses ~~struck~~ text. A single tilde, as in ~/bin or ~5, is text.
type tildes struct{}

type struckNode struct{ ast.Emphasis }

func (tildes) Trigger() []byte                           { return []byte{'~'} }
func (tildes) IsDelimiter(c byte) bool                   { return c == '~' }
func (tildes) CanOpenCloser(a, b *parser.Delimiter) bool { return a.Char == b.Char }
func (tildes) OnMatch(int) ast.Node                      { return &struckNode{} }

func (t tildes) Parse(_ ast.Node, r text.Reader, pc parser.Context) ast.Node {
	line, at := r.PeekLine()
	if !bytes.HasPrefix(line, []byte("~~")) || bytes.HasPrefix(line, []byte("~~~")) {
		return nil
	}
	d := parser.ScanDelimiter(line, r.PrecendingCharacter(), 2, t)
	d.Segment = at.WithStop(at.Start + 2)
	r.Advance(2)
	pc.PushDelimiter(d)
	return d
}

// tables finds a table in a paragraph. Unlike goldmark's extension, it keeps
// the cells that a row has beyond the header's.
type tables struct{}

// A tableNode's children are its rows, and theirs are the cells.
type tableNode struct {
	ast.TextBlock
	right []bool // for each column, whether it is aligned right
}

func (tables) Transform(p *ast.Paragraph, r text.Reader, _ parser.Context) {
	source, rows := r.Source(), p.Lines()
	for i := 1; i < rows.Len(); i++ {
		right := alignments(source, rows.At(i))
		if right == nil || len(right) != len(cells(source, rows.At(i-1))) {
			continue
		}
		table := &tableNode{right: right}
		for j := i - 1; j < rows.Len(); j++ {
			if j == i {
				continue
			}
			row := ast.NewTextBlock()
			for _, at := range cells(source, rows.At(j)) {
				cell := ast.NewTextBlock()
				cell.Lines().Append(at)
				row.AppendChild(row, cell)
			}
			table.AppendChild(table, row)
		}
		parent := p.Parent()
		parent.InsertAfter(parent, p, table)
		rows.SetSliced(0, i-1)
		if i == 1 {
			parent.RemoveChild(parent, p)
		}
		return
	}
}

// alignments reads the rule under a table's header. It is nil for any other line.
func alignments(source []byte, line text.Segment) (right []bool) {
	if raw := line.Value(source); len(bytes.Trim(raw, "|-: \t\r\n")) > 0 || !bytes.ContainsRune(raw, '|') {
		return nil
	}
	for _, cell := range cells(source, line) {
		rule := cell.Value(source)
		if !bytes.ContainsRune(rule, '-') {
			return nil
		}
		right = append(right, rule[0] != ':' && rule[len(rule)-1] == ':')
	}
	return right
}

func cells(source []byte, line text.Segment) (all []text.Segment) {
	trim := func(from, to int) text.Segment {
		s := text.NewSegment(from, to)
		s = s.TrimLeftSpace(source)
		return s.TrimRightSpace(source)
	}
	line = trim(line.Start, line.Stop)
	from := line.Start
	for i := from; i < line.Stop; i++ {
		switch source[i] {
		case '\\':
			i++
		case '|':
			if i > line.Start {
				all = append(all, trim(from, i))
			}
			from = i + 1
		}
	}
	if from < line.Stop {
		all = append(all, trim(from, line.Stop))
	}
	return all
}

// unescape resolves backslash escapes and character references, in one pass.
func unescape(raw []byte) string {
	var out strings.Builder
	for i := 0; i < len(raw); i++ {
		if raw[i] == '\\' && i+1 < len(raw) && util.IsPunct(raw[i+1]) {
			i++
		} else if resolved, size := reference(raw[i:]); size > 0 {
			out.WriteString(resolved)
			i += size - 1
			continue
		}
		out.WriteByte(raw[i])
	}
	return out.String()
}

// reference reads a character reference such as &amp; or &#10; at the start of raw.
func reference(raw []byte) (resolved string, size int) {
	const longest = len("&CounterClockwiseContourIntegral;")
	if raw[0] != '&' {
		return "", 0
	}
	end := bytes.IndexByte(raw[:min(len(raw), longest)], ';')
	if end < 0 {
		return "", 0
	}
	name, base := string(raw[1:end]), 10
	digits, numeric := strings.CutPrefix(strings.ToLower(name), "#")
	if !numeric {
		if entity, ok := util.LookUpHTML5EntityByName(name); ok {
			return string(entity.Characters), end + 1
		}
		return "", 0
	}
	if hex, ok := strings.CutPrefix(digits, "x"); ok {
		digits, base = hex, 16
	}
	if n, err := strconv.ParseUint(digits, base, 21); err == nil && n > 0 {
		return string(rune(n)), end + 1
	}
	return "", 0
}
