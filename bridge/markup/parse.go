package markup

import (
	"bytes"
	"fmt"
	"net/url"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

const (
	maxLink   = 1000 // bytes; a longer address is shown as text, which can be split
	maxIndent = 6    // levels of a list
)

// Parse reads Markdown as models write it.
func Parse(markdown string) []Span {
	source := []byte(strings.ToValidUTF8(strings.ReplaceAll(markdown, "\x00", "\uFFFD"), "\uFFFD"))
	l := layout{source: source}
	l.blocks(grammar.Parse(text.NewReader(source)), nil)
	return l.finish()
}

// A layout flattens a syntax tree into spans.
type layout struct {
	source []byte
	inCell bool
	depth  int // of lists

	spans  []Span
	text   strings.Builder // of the last span, which is still growing
	gap    int             // line breaks owed before the next text
	marker string          // list markers owed before the next text
}

func (l *layout) write(text string, as Look) {
	if text == "" {
		return
	}
	if len(l.spans) > 0 && l.gap > 0 {
		between := Look{}
		if last := l.spans[len(l.spans)-1].block; last == as.block {
			between.block = last
		} else if last != nil && last.Quote {
			l.gap = 2 // Markdown would take the very next line as more of the quote
		}
		l.add("\n\n"[:l.gap], between)
	}
	l.add(l.marker, Look{block: as.block})
	l.gap, l.marker = 0, ""
	l.add(text, as)
}

func (l *layout) add(text string, as Look) {
	if text == "" {
		return
	}
	if len(l.spans) == 0 || l.spans[len(l.spans)-1].Look != as {
		l.spans = append(l.finish(), Span{Look: as})
		l.text.Reset()
	}
	l.text.WriteString(text)
}

func (l *layout) finish() []Span {
	if len(l.spans) > 0 {
		l.spans[len(l.spans)-1].Text = l.text.String()
	}
	return l.spans
}

// blocks lays out the children of parent, which stand in quote unless that is nil.
func (l *layout) blocks(parent ast.Node, quote *Block) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		l.separate(n)
		switch n := n.(type) {
		case *ast.List:
			l.list(n, quote)
		case *ast.Blockquote:
			l.quote(n, quote)
		case *ast.Heading:
			l.heading(n, quote)
		case *ast.FencedCodeBlock:
			l.fence(Block{Syntax: syntaxName(string(n.Language(l.source)))}, string(n.Lines().Value(l.source)), quote)
		case *formulaNode:
			l.write(n.text(l.source), Look{block: quote})
		case *ast.CodeBlock:
			l.fence(Block{}, string(n.Lines().Value(l.source)), quote)
		case *ast.ThematicBreak:
			l.write("――――――――", Look{block: quote})
		case *tableNode:
			l.table(n, quote)
		default:
			l.inlines(n, Look{block: quote})
		}
	}
}

// separate puts n on a new line, after a blank one if the source has that.
func (l *layout) separate(n ast.Node) {
	if n.PreviousSibling() == nil {
		return
	}
	// goldmark's own HasBlankPreviousLines is wrong after a fence.
	above := l.source[:max(0, bytes.LastIndexByte(l.source[:min(max(0, n.Pos()), len(l.source))], '\n'))]
	l.gap = max(l.gap, 1)
	if bytes.HasSuffix(bytes.TrimRight(above, "> \t\r"), []byte("\n")) {
		l.gap = 2
	}
}

func (l *layout) list(list *ast.List, quote *Block) {
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		l.separate(item)
		if l.marker == "" {
			l.marker = strings.Repeat("   ", min(l.depth, maxIndent))
		}
		if list.IsOrdered() {
			l.marker += fmt.Sprintf("%d%c ", number, list.Marker)
		} else {
			l.marker += "• "
		}
		number++
		l.depth++
		l.blocks(item, quote)
		l.depth--
		l.flushMarker(quote)
	}
}

// flushMarker gives a marker that no prose follows, as in the answer "42.", a line of its own.
func (l *layout) flushMarker(quote *Block) {
	if marker := l.marker; marker != "" {
		l.marker = ""
		l.write(strings.TrimSuffix(marker, " "), Look{block: quote})
		l.gap = 1
	}
}

func (l *layout) quote(n *ast.Blockquote, quote *Block) {
	if !n.HasChildren() {
		l.write(">", Look{block: quote})
	}
	if quote == nil {
		quote = &Block{Quote: true}
	}
	l.blocks(n, quote)
}

func (l *layout) heading(n *ast.Heading, quote *Block) {
	switch {
	case !n.HasChildren():
		l.write(strings.Repeat("#", n.Level), Look{block: quote})
	case n.Parent().Kind() == ast.KindDocument:
		l.inlines(n, Look{block: &Block{Heading: n.Level}})
	default:
		l.inlines(n, Look{Bold: true, block: quote})
	}
}

func (l *layout) fence(b Block, code string, quote *Block) {
	b.Fence = true
	l.flushMarker(quote)
	l.write(strings.TrimSuffix(code, "\n"), Look{block: &b})
}

func (l *layout) inlines(parent ast.Node, as Look) {
	pairTags(parent)
	l.siblings(parent.FirstChild(), nil, as)
}

// siblings lays out the inline nodes from first up to, but not including, end.
func (l *layout) siblings(first, end ast.Node, as Look) {
	for node := first; node != end; node = node.NextSibling() {
		inner := as
		switch n := node.(type) {
		case *tagNode:
			node = l.element(n, as)
		case *ast.String: // a formula
			l.write(string(n.Value), as)
		case *ast.Text:
			l.write(unescape(n.Value(l.source)), as)
			if n.SoftLineBreak() || n.HardLineBreak() {
				l.write("\n", as)
			}
		case *ast.CodeSpan:
			inner.Code = true
			l.write(l.code(n), inner)
		case *ast.Emphasis:
			inner.Italic = as.Italic || n.Level == 1
			inner.Bold = as.Bold || n.Level == 2
			l.inlines(n, inner)
		case *struckNode:
			inner.Struck = true
			l.inlines(n, inner)
		case *ast.Link:
			l.markdownLink(n, n.Destination, as)
		case *ast.Image:
			l.markdownLink(n, n.Destination, as)
		case *ast.AutoLink:
			address := string(n.Label(l.source))
			if !OnTheWeb(address) { // <sam@example.test> or <std::vector>
				address = "<" + address + ">"
			}
			l.write(address, as)
		default:
			l.inlines(n, as)
		}
	}
}

func (l *layout) code(n *ast.CodeSpan) string {
	var out strings.Builder
	for c := n.FirstChild(); c != nil; c = c.NextSibling() {
		if t, ok := c.(*ast.Text); ok {
			out.Write(t.Value(l.source))
		}
	}
	code := strings.ReplaceAll(out.String(), "\n", " ")
	if l.inCell {
		code = strings.ReplaceAll(code, `\|`, "|")
	}
	return code
}

func (l *layout) markdownLink(n ast.Node, destination []byte, as Look) {
	address := unescape(destination)
	label, _ := n.FirstChild().(*ast.Text)
	if !n.HasChildren() || !linkable(address) && n.ChildCount() == 1 && label != nil &&
		unescape(label.Value(l.source)) == address {
		l.write(address, as)
		return
	}
	l.link(address, as, func(as Look) { l.inlines(n, as) })
}

// link lays out label as a link to address. An address that cannot be linked follows it as text.
func (l *layout) link(address string, as Look, label func(Look)) {
	if linkable(address) {
		as.Link = encodeLink(address)
		label(as)
		return
	}
	label(as)
	if address != "" {
		l.write(" ("+address+")", as)
	}
}

// linkable reports whether address is on the web, since other schemes can ping people or mean
// nothing in a chat, and has a dot in its host, without which Telegram drops the link in silence.
func linkable(address string) bool {
	encoded := encodeLink(address)
	if !OnTheWeb(address) || len(encoded) > maxLink {
		return false
	}
	parsed, err := url.Parse(encoded)
	return err == nil && strings.Contains(parsed.Hostname(), ".")
}

// OnTheWeb reports whether s starts as a web address does.
func OnTheWeb(s string) bool {
	return strings.HasPrefix(s, "https://") || strings.HasPrefix(s, "http://")
}

// encodeLink leaves nothing in an address that could end it early in any dialect.
func encodeLink(address string) string {
	var out strings.Builder
	for _, c := range []byte(address) {
		if c <= ' ' || strings.IndexByte("<>\"\\`", c) >= 0 {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}
