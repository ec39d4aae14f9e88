package markup

import (
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// goldmark takes quadratic time on deep nesting and on marks that never close,
// as a model stuck in a loop writes them. Past these limits, marks are text.
const (
	maxDepth = 32   // nodes above a list or a quote
	maxMarks = 4096 // in one paragraph; more than one message can hold
)

// shallow opens no block below maxDepth.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxDepth {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, r, pc)
}

// counted parses no mark of a paragraph after the first maxMarks.
type counted struct{ parser.InlineParser }

func (c counted) Parse(paragraph ast.Node, r text.Reader, pc parser.Context) ast.Node {
	const attribute = "marks"
	stored, _ := paragraph.AttributeString(attribute)
	marks, _ := stored.(int)
	if marks >= maxMarks {
		return nil
	}
	paragraph.SetAttributeString(attribute, marks+1)
	return c.InlineParser.Parse(paragraph, r, pc)
}

func (c counted) CloseBlock(paragraph ast.Node, r text.Reader, pc parser.Context) {
	if closer, ok := c.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(paragraph, r, pc)
	}
}
