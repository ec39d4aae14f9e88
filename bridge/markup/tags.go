package markup

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// simpleTag matches the HTML that models mix into Markdown. It captures the
// slash of an end tag, the name, and the address of a link.
var simpleTag = regexp.MustCompile(
	`^(?i)<(/?)(br|b|strong|i|em|s|del|u|mark|code|kbd|sub|sup|a|p|ul|li|details|summary)` +
		`(?: href="([^"<>]{1,1000})")? ?/?>`)

// tags parses simple HTML tags. All others are text.
type tags struct{}

type tagNode struct {
	ast.String // its Value is the tag as written
	name, href string
	closing    bool
	endsLine   bool
	end        *tagNode // of a start tag that has an end tag
}

func (tags) Trigger() []byte { return []byte{'<'} }

func (tags) Parse(_ ast.Node, r text.Reader, _ parser.Context) ast.Node {
	line, _ := r.PeekLine()
	found := simpleTag.FindSubmatch(line)
	if found == nil {
		return nil
	}
	r.Advance(len(found[0]))
	tag := &tagNode{
		name: strings.ToLower(string(found[2])), href: unescape(found[3]),
		closing: len(found[1]) > 0, endsLine: len(bytes.TrimLeft(line[len(found[0]):], " \t\r\n")) == 0,
	}
	tag.Value = found[0]
	return tag
}

// pairTags finds the end of each start tag among the children of parent.
func pairTags(parent ast.Node) {
	var open []*tagNode
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		tag, ok := n.(*tagNode)
		switch {
		case !ok || tag.name == "br" || tag.name == "details":
		case !tag.closing:
			open = append(open, tag)
		default:
			for i, start := range slices.Backward(open) {
				if start.name == tag.name {
					start.end, open = tag, open[:i]
					break
				}
			}
		}
	}
}

// element lays out tag and what it encloses, and returns the last node that it used.
func (l *layout) element(tag *tagNode, as Look) ast.Node {
	switch {
	case tag.name == "details": // its end tag is usually paragraphs away
		return tag
	case tag.name == "br":
		if !tag.endsLine {
			l.write("\n", as)
		}
		return tag
	case tag.end == nil: // the text is probably about the tag
		l.write(unescape(tag.Value), as)
		return tag
	}
	content := func(as Look) { l.siblings(tag.NextSibling(), tag.end, as) }
	switch tag.name {
	case "b", "strong", "mark", "summary":
		as.Bold = true
	case "i", "em", "u":
		as.Italic = true
	case "s", "del":
		as.Struck = true
	case "code", "kbd":
		as.Code = true
	case "a":
		l.link(tag.href, as, content)
		return tag.end
	case "sub", "sup":
		inner := layout{source: l.source, inCell: l.inCell}
		inner.siblings(tag.NextSibling(), tag.end, Look{})
		l.write(script(TextOf(inner.finish()), tag.name == "sup"), as)
		return tag.end
	case "p":
		l.startLine(as)
	case "li":
		l.startLine(as)
		l.write("• ", as)
	}
	content(as)
	return tag.end
}

// startLine ends the current line, unless it is empty.
func (l *layout) startLine(as Look) {
	if len(l.spans) > 0 && l.gap == 0 && !strings.HasSuffix(l.text.String(), "\n") {
		l.write("\n", as)
	}
}
