package telegram

import (
	"path"
	"slices"
	"strings"

	"github.com/sayso/sayso/bridge/markup"
)

// Telegram's limits for one message. Those on entities keep a margin, since
// Telegram adds entities of its own for the addresses that it finds.
const (
	maxUnits       = 4096
	maxBytes       = 32768
	maxEntities    = 90
	maxEntityBytes = 8000
	entityOverhead = 24 // bytes that an entity takes, beside its address
)

// Render writes spans for Telegram's HTML parse mode.
func Render(spans []markup.Span) string { return renderHTML(spans).String() }

// Split cuts Markdown into Markdown parts that each fit one message once they are rendered.
func Split(markdown string) []string {
	return markup.Split(markdown, maxUnits, func(spans []markup.Span) bool {
		h := renderHTML(spans)
		return h.units <= maxUnits && h.Len() <= maxBytes &&
			h.entities <= maxEntities && h.entities*entityOverhead+h.linkBytes <= maxEntityBytes
	})
}

// htmlText is a message being written, and what it takes of each limit.
type htmlText struct {
	strings.Builder
	units, entities, linkBytes int
}

func renderHTML(spans []markup.Span) *htmlText {
	h := &htmlText{}
	for b, spans := range markup.Blocks(spans) {
		switch {
		case b.Fence && b.Syntax != "":
			h.tagged(`<pre><code class="language-`+b.Syntax+`">`, markup.TextOf(spans), "</code></pre>")
		case b.Fence:
			h.tagged("<pre>", markup.TextOf(spans), "</pre>")
		case b.Quote:
			h.open("<blockquote>")
			h.inlines(spans, false)
			h.WriteString("</blockquote>")
		default:
			h.inlines(spans, b.Heading > 0)
		}
	}
	return h
}

func (h *htmlText) inlines(spans []markup.Span, heading bool) {
	for _, s := range spans {
		s.Bold = s.Bold || heading
		switch {
		case s.Link != "": // code cannot stand in a link
			h.open(`<a href="` + strings.ReplaceAll(s.Link, "&", "&amp;") + `">`)
			h.linkBytes += len(s.Link)
			h.styled(s.Text, s.Look)
			h.WriteString("</a>")
		case s.Code: // Code cannot stand in any style either.
			h.tagged("<code>", s.Text, "</code>")
		default:
			// Outside code, Telegram pings whoever is named, and links main.py as a site in Paraguay.
			for rest := s.Text; rest != ""; {
				from, to := findName(rest)
				h.styled(rest[:from], s.Look)
				h.tagged("<code>", rest[from:to], "</code>")
				rest = rest[to:]
			}
		}
	}
}

// findName finds the first @name or file name in s. Without one, both ends are len(s).
func findName(s string) (from, to int) {
	for from = 0; from < len(s); from = max(to, from+1) {
		if s[from] == '@' && (from == 0 || !markup.IsAlnum(s[from-1])) {
			to = skipWord(s, from+1, "_")
			if to > from+1 {
				return from, to
			}
		}
		to = skipWord(s, from, "_-.~/:?=&%#+")
		name := strings.TrimRight(s[from:to], ".:?")
		inMailAddress := from > 0 && s[from-1] == '@' || strings.HasPrefix(s[to:], "@")
		if !inMailAddress && isFileName(name) {
			return from, from + len(name)
		}
	}
	return len(s), len(s)
}

// skipWord returns the index after the letters, digits and others that start at from.
func skipWord(s string, from int, others string) int {
	for from < len(s) && (markup.IsAlnum(s[from]) || strings.IndexByte(others, s[from]) >= 0) {
		from++
	}
	return from
}

// isFileName reports whether word is a path, perhaps with a line number, whose extension is also a top-level domain.
func isFileName(word string) bool {
	word = strings.TrimRight(word, ":0123456789")
	folder, _, inFolder := strings.Cut(word, "/")
	webAddress := strings.Contains(word, "://") || strings.HasPrefix(word, "www.") ||
		inFolder && strings.Contains(strings.TrimLeft(folder, "."), ".")
	domains := strings.Fields(".py .sh .md .rs .pl .pm .cc .so .tf .ml .mk .ps .zip .mov .java")
	return !webAddress && slices.Contains(domains, path.Ext(word))
}

func (h *htmlText) styled(text string, as markup.Look) {
	if text == "" {
		return
	}
	closing := ""
	for _, style := range []struct {
		on  bool
		tag string
	}{{as.Bold, "b"}, {as.Italic, "i"}, {as.Struck, "s"}} {
		if style.on {
			h.open("<" + style.tag + ">")
			closing = "</" + style.tag + ">" + closing
		}
	}
	h.text(text)
	h.WriteString(closing)
}

func (h *htmlText) tagged(opening, text, closing string) {
	if text != "" {
		h.open(opening)
		h.text(text)
		h.WriteString(closing)
	}
}

func (h *htmlText) open(tag string) {
	h.entities++
	h.WriteString(tag)
}

func (h *htmlText) text(s string) {
	s = strings.ReplaceAll(s, "\t", "    ") // Telegram would make it one space
	h.units += markup.Units(s)
	for i := range len(s) {
		switch s[i] {
		case '<':
			h.WriteString("&lt;")
		case '>':
			h.WriteString("&gt;")
		case '&':
			h.WriteString("&amp;")
		default:
			h.WriteByte(s[i])
		}
	}
}
