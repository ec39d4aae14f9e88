// Package markup reads Markdown for the platforms' dialects, and cuts it into
// parts that fit one message.
//
// Markdown is parsed into a flat run of styled spans, in which lists and tables
// are already laid out. Every renderer and the splitter work on that run.
package markup

import (
	"iter"
	"strings"
	"unicode/utf16"
)

// A Span is text with one look. The texts of all spans, joined, are what a reader sees.
type Span struct {
	Text string
	Look
}

// A Look is how text is shown.
type Look struct {
	Bold, Italic, Struck, Code bool
	Link                       string
	block                      *Block // nil in ordinary prose, and for the line breaks between blocks
}

// Plain reports whether l needs no inline marks.
func (l Look) Plain() bool { return l == Look{block: l.block} }

// A Block is a quote, a heading or a fence. Blocks do not nest, since not every platform's can.
type Block struct {
	Quote   bool
	Heading int
	Fence   bool
	Syntax  string
}

// Blocks yields each run of spans that share a block. Prose has the zero block.
func Blocks(spans []Span) iter.Seq2[Block, []Span] {
	return func(yield func(Block, []Span) bool) {
		for len(spans) > 0 {
			n := 1
			for n < len(spans) && spans[n].block == spans[0].block {
				n++
			}
			var b Block
			if spans[0].block != nil {
				b = *spans[0].block
			}
			if !yield(b, spans[:n]) {
				return
			}
			spans = spans[n:]
		}
	}
}

// lines cuts spans at each line break.
func lines(spans []Span) [][]Span {
	all := [][]Span{nil}
	for _, s := range spans {
		for i, text := range strings.Split(s.Text, "\n") {
			if i > 0 {
				all = append(all, nil)
			}
			if text != "" {
				all[len(all)-1] = append(all[len(all)-1], Span{text, s.Look})
			}
		}
	}
	return all
}

// TextOf joins the texts of spans.
func TextOf(spans []Span) string {
	var out strings.Builder
	for _, s := range spans {
		out.WriteString(s.Text)
	}
	return out.String()
}

// Units is the length of s in UTF-16, in which platforms count.
func Units(s string) (n int) {
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}
