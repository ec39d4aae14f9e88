// Package page turns HTML into light Markdown with absolute links. A small
// page can take gigabytes to parse, so Read belongs in the reader's child.
package page

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/sayso/sayso/internal/clip"
)

// enoughText is the fewest letters with which a part of a page can stand for it.
const enoughText = 200

// A Page is a parsed HTML document.
type Page struct {
	root *html.Node
	base *url.URL
}

// Parse parses a page whose relative links start from base.
func Parse(source string, base *url.URL) (Page, error) {
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return Page{}, errors.New("the page's markup is nested too deeply to read")
	}
	for _, n := range elements(root, atom.Base) {
		if u, err := base.Parse(attribute(n, "href")); err == nil {
			base = u
		}
	}
	return Page{root, base}, nil
}

// Charset is the encoding that the page declares, if any.
func (p Page) Charset() string {
	for _, n := range elements(p.root, atom.Meta) {
		if name := attribute(n, "charset"); name != "" {
			return name
		}
		if _, name, ok := strings.Cut(strings.ToLower(attribute(n, "content")), "charset="); ok {
			return strings.Trim(name, `"'; `)
		}
	}
	return ""
}

// Whole is the page's title and all its text.
func (p Page) Whole() string { return p.title() + p.render(p.root, true).String() }

// Read is the page's title and its article. For a page that is no article, it
// is the content without the site's menus. Partial says that a good deal was left out.
func (p Page) Read() (text string, partial bool) {
	whole, content := p.render(p.root, true), p.content()
	if content.letters < enoughText {
		return p.title() + whole.String(), false
	}
	var credit string
	if found, err := readability.FromDocument(p.root, p.base); err == nil && found.Node != nil {
		if article := p.render(found.Node, false); article.standsFor(content, credits(found) != "") {
			content, credit = article, credits(found)
		}
	}
	return p.title() + credit + content.String(), whole.letters-content.letters > enoughText
}

// standsFor reports whether what readability picked is an article, and not a
// scrap of an index, a table or a list of results. Signed says that the page
// names an author or a date. After a wrong no, the model merely reads more.
func (w *writer) standsFor(content *writer, signed bool) bool {
	linksAmidProse := func(text string) int {
		from, to := strings.Index(text, w.firstProse), strings.Index(text, w.lastProse)
		if from < 0 || to < from {
			return 0
		}
		return strings.Count(text[from:to], "](")
	}
	lostMost := func(kept, all int) bool { return all-kept >= 10 && all > 2*kept }
	switch {
	case w.letters < 2*enoughText, w.linked*2 > w.letters:
		return false
	// These are search results, whose snippets pass for prose.
	case lostMost(linksAmidProse(w.String()), linksAmidProse(content.String())):
		return false
	case signed:
	case lostMost(w.rows, content.rows) && w.letters*10 < content.letters*9: // a table
		return false
	case content.linked > 3*w.letters && content.linked*3 > content.letters*2: // an index with an introduction
		return false
	}
	// Enough prose is an article, however many comments and teasers surround it.
	return w.prose >= 2*enoughText || w.letters*2 >= content.letters
}

func credits(article readability.Article) string {
	var lines string
	if by := clip.OneLine(article.Byline()); by != "" {
		lines += "Author: " + by + "\n"
	}
	if published, err := article.PublishedTime(); err == nil {
		lines += "Published: " + published.Format("2006-01-02") + "\n"
	}
	if lines == "" {
		return ""
	}
	return lines + "\n"
}

// content renders what the page marks as its main part, or else all but its menus.
func (p Page) content() *writer {
	var mains []*html.Node
	for n := range p.root.Descendants() {
		if n.DataAtom == atom.Main || attribute(n, "role") == "main" {
			mains = append(mains, n)
		}
	}
	if len(mains) == 1 {
		if w := p.render(mains[0], false); w.letters >= enoughText {
			return w
		}
	}
	return p.render(p.root, false)
}

func (p Page) render(root *html.Node, boilerplate bool) *writer {
	w := &writer{base: p.base, boilerplate: boilerplate}
	w.node(root)
	return w
}

func (p Page) title() string {
	for _, n := range elements(p.root, atom.Title) {
		if n.FirstChild != nil {
			return "Title: " + clip.OneLine(n.FirstChild.Data) + "\n\n"
		}
	}
	return ""
}

func elements(root *html.Node, kind atom.Atom) (found []*html.Node) {
	for n := range root.Descendants() {
		if n.DataAtom == kind && n.Namespace == "" {
			found = append(found, n)
		}
	}
	return found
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

// isBoilerplate reports whether n is part of the site, such as a menu, rather than of the page.
func isBoilerplate(n *html.Node) bool {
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
		labels := attribute(n, "role") + " " + attribute(n, "id") + " " + attribute(n, "class")
		names := strings.Fields(strings.ToLower(labels))
		return slices.ContainsFunc(names, func(name string) bool {
			return slices.Contains([]string{
				"nav", "navbar", "navigation", "sidebar", "footer", "contentinfo", "breadcrumbs", "cookie-banner",
			}, name)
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
