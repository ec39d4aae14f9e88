package web

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/sayso/sayso/internal/clip"
)

// enoughText is the least that a page's marked-up content must hold to stand for the page.
const enoughText = 200

// readable turns a page into light Markdown: its title, then its content with
// absolute links. Menus and the like are left out, unless they are all there is.
func readable(page string, base *url.URL) string {
	doc, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return "[the page's markup is nested too deeply to read]"
	}
	var title string
	var mains []*html.Node
	for n := range doc.Descendants() {
		switch {
		case n.DataAtom == atom.Title && n.Namespace == "" && title == "" && n.FirstChild != nil:
			title = "Title: " + clip.Line(n.FirstChild.Data, 200) + "\n\n"
		case n.DataAtom == atom.Base && n.Parent.DataAtom == atom.Head:
			if u, err := base.Parse(attribute(n, "href")); err == nil {
				base = u
			}
		case n.DataAtom == atom.Main || attribute(n, "role") == "main":
			mains = append(mains, n)
		}
	}
	render := func(root *html.Node, furniture bool) string {
		w := writer{base: base, furniture: furniture}
		w.node(root)
		return string(bytes.TrimSpace(w.out))
	}
	if len(mains) == 1 {
		if text := render(mains[0], false); len(text) >= enoughText {
			return title + text
		}
	}
	if text := render(doc, false); len(text) >= enoughText {
		return title + text
	}
	return title + render(doc, true)
}

// A writer renders nodes. White space is owed until text follows, so that empty elements leave none.
type writer struct {
	base      *url.URL
	furniture bool // keep menus, sidebars and footers
	out       []byte
	breaks    int    // owed line breaks
	space     bool   // an owed space
	marks     string // owed openings, such as "- " or "["
	verbatim  int    // depth of pre elements
	oneLine   int    // depth of links
	depth     int    // of lists
}

func (w *writer) node(n *html.Node) {
	if n.Type == html.TextNode {
		w.text(n.Data)
		return
	}
	if len(w.out) > longestText || invisible(n) || !w.furniture && isFurniture(n) {
		return
	}
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		w.block(n, 2, strings.Repeat("#", int(n.Data[1]-'0'))+" ")
	case atom.P, atom.Table, atom.Blockquote, atom.Dl, atom.Figure, atom.Hr:
		w.block(n, 2, "")
	case atom.Div, atom.Section, atom.Article, atom.Header, atom.Footer, atom.Nav, atom.Aside, atom.Main, atom.Form,
		atom.Tr, atom.Dt, atom.Dd, atom.Caption, atom.Figcaption, atom.Summary, atom.Details, atom.Address:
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
		w.out = append(w.out, "]("+linkText(u)+")"...)
	}
	w.oneLine--
}

// linkText escapes what would end a URL early in running text.
func linkText(u *url.URL) string {
	return strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", `"`, "%22", "<", "%3C", ">", "%3E").Replace(u.String())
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
	}
}

// invisible reports whether a reader would not see n as text.
func invisible(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Iframe,
		atom.Object, atom.Canvas, atom.Select, atom.Textarea, atom.Noembed, atom.Noframes:
		return true
	case atom.Html, atom.Body: // hidden only until a script has run
		return false
	}
	style := strings.ReplaceAll(strings.ToLower(attribute(n, "style")), " ", "")
	return strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden") ||
		slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "hidden" && a.Val != "until-found" })
}

// isFurniture reports whether n is part of the site rather than of the page.
func isFurniture(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Nav, atom.Footer, atom.Dialog:
		return true
	case atom.Button: // in a heading, it is the title of a part that folds
		return !slices.Contains([]atom.Atom{atom.H2, atom.H3, atom.H4, atom.H5, atom.Dt}, n.Parent.DataAtom)
	case atom.Aside: // in the content, it is a note
		for parent := range n.Ancestors() {
			if parent.DataAtom == atom.Main || parent.DataAtom == atom.Article {
				return false
			}
		}
		return true
	case atom.Div, atom.Ul, atom.Section, atom.Header, atom.Form:
		names := strings.Fields(strings.ToLower(attribute(n, "role") + " " + attribute(n, "id") + " " + attribute(n, "class")))
		return slices.ContainsFunc(names, func(name string) bool {
			return slices.Contains([]string{"nav", "navbar", "navigation", "sidebar", "footer", "contentinfo", "breadcrumbs", "cookie-banner"}, name)
		})
	}
	return false
}

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}
