package page

import (
	"bytes"
	"cmp"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxText is where a writer stops. Links to a long base address could make far more text than the page has.
const maxText = 4 << 20

// A writer renders nodes. White space is owed until text follows, so that empty elements leave none.
type writer struct {
	base        *url.URL
	boilerplate bool // keep menus, sidebars and footers
	out         []byte
	breaks      int    // owed line breaks
	space       bool   // an owed space
	marks       string // owed openings, such as "- " or "["
	verbatim    int    // depth of pre elements
	oneLine     int    // depth of links
	depth       int    // of lists
	tally
}

// A tally describes what was written, so that an article can be told from an index.
type tally struct {
	letters int // of the text, without marks and addresses
	linked  int // letters in links
	prose   int // letters in paragraphs of some length
	rows    int // of tables
	// The endings of the first and the last such paragraph.
	firstProse, lastProse string
}

func (w *writer) String() string { return string(bytes.TrimSpace(w.out)) }

func (w *writer) node(n *html.Node) {
	if n.Type == html.TextNode {
		w.text(n.Data)
		return
	}
	if len(w.out) > maxText || invisible(n) || !w.boilerplate && isBoilerplate(n) {
		return
	}
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		w.block(n, 2, strings.Repeat("#", int(n.Data[1]-'0'))+" ")
	case atom.P:
		before := w.letters - w.linked
		w.block(n, 2, "")
		if letters := w.letters - w.linked - before; letters >= enoughText/2 {
			ending := string(w.out[len(w.out)-enoughText/4:])
			w.prose, w.firstProse, w.lastProse = w.prose+letters, cmp.Or(w.firstProse, ending), ending
		}
	case atom.Tr:
		w.rows++
		w.block(n, 1, "")
	case atom.Table, atom.Blockquote, atom.Dl, atom.Figure, atom.Hr:
		w.block(n, 2, "")
	case atom.Div, atom.Section, atom.Article, atom.Header, atom.Footer, atom.Nav, atom.Aside, atom.Main, atom.Form,
		atom.Dt, atom.Dd, atom.Caption, atom.Figcaption, atom.Summary, atom.Details, atom.Address:
		w.block(n, 1, "")
	case atom.Ul, atom.Ol:
		w.depth++
		w.block(n, 1, "")
		w.depth--
	case atom.Li:
		w.block(n, 1, strings.Repeat("  ", min(max(w.depth-1, 0), 6))+"- ")
	case atom.Td, atom.Th:
		w.cell(n)
	case atom.Br:
		w.breaks++
	case atom.Pre:
		w.pre(n)
	case atom.A:
		w.link(n)
	case atom.Img:
		w.text(" " + attribute(n, "alt") + " ")
	case atom.Sup:
		w.marked(n, "^")
	default:
		w.children(n)
	}
}

func (w *writer) children(n *html.Node) {
	for child := range n.ChildNodes() {
		w.node(child)
	}
}

// marked renders n after a mark, and reports whether it held any text. If not, the mark is dropped.
func (w *writer) marked(n *html.Node, mark string) bool {
	size, marks := len(w.out), w.marks
	w.marks += mark
	w.children(n)
	if len(w.out) == size {
		w.marks = marks
	}
	return len(w.out) > size
}

func (w *writer) block(n *html.Node, breaks int, mark string) {
	if w.oneLine > 0 {
		w.space = true
		w.children(n)
		w.space = true
		return
	}
	w.breaks = max(w.breaks, breaks)
	w.marked(n, mark)
	w.breaks = max(w.breaks, breaks)
}

func (w *writer) cell(n *html.Node) {
	for before := n.PrevSibling; before != nil; before = before.PrevSibling {
		if before.Type == html.ElementNode {
			w.text(" | ")
			break
		}
	}
	w.children(n)
}

func (w *writer) pre(n *html.Node) {
	w.breaks = 2
	w.verbatim++
	if w.marked(n, "```\n") {
		w.out = append(bytes.TrimRight(w.out, "\n"), "\n```"...)
	}
	w.verbatim--
	w.breaks = 2
}

func (w *writer) link(n *html.Node) {
	href := strings.TrimSpace(attribute(n, "href"))
	u, err := w.base.Parse(href)
	if err != nil || href == "" || href[0] == '#' || w.verbatim > 0 || u.Scheme != "http" && u.Scheme != "https" {
		w.children(n)
		return
	}
	w.oneLine++
	if w.marked(n, "[") {
		u.User = nil
		w.out = append(w.out, "]("+Link(u)+")"...)
	}
	w.oneLine--
}

// Link writes a URL out. It escapes what would end a URL early in running text.
func Link(u *url.URL) string {
	escaper := strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", `"`, "%22", "<", "%3C", ">", "%3E")
	return escaper.Replace(u.String())
}

func (w *writer) text(s string) {
	for _, r := range s {
		if w.verbatim == 0 && unicode.IsSpace(r) {
			w.space = true
			continue
		}
		if w.breaks > 0 {
			w.out = append(w.out, "\n\n"[:min(w.breaks, 2)]...)
		} else if w.space {
			w.out = append(w.out, ' ')
		}
		w.out = append(append(w.out, w.marks...), string(r)...)
		w.breaks, w.space, w.marks = 0, false, ""
		weight := max(utf8.RuneLen(r)-1, 1) // a Chinese or Japanese character says more than a letter
		w.letters, w.linked = w.letters+weight, w.linked+weight*min(w.oneLine, 1)
	}
}
