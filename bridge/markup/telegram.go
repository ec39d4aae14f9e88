package markup

import (
	"path"
	"slices"
	"strings"
)

// Telegram's limits for one message. Those on entities keep a margin, since
// Telegram adds entities of its own for the addresses that it finds.
const (
	telegramUnits       = 4096
	telegramBytes       = 32768
	telegramEntities    = 90
	telegramEntityBytes = 8000
	entityOverhead      = 24 // bytes that an entity takes, beside its address
)

// TelegramHTML renders Markdown for Telegram's HTML parse mode.
func TelegramHTML(markdown string) string { return renderHTML(parse(markdown)).String() }

// SplitTelegram cuts Markdown into Markdown parts whose TelegramHTML each fits
// one message. Text that shows nothing has no parts.
func SplitTelegram(markdown string) []string {
	return split(markdown, telegramUnits, func(spans []span) bool {
		h := renderHTML(spans)
		return h.units <= telegramUnits && h.Len() <= telegramBytes &&
			h.entities <= telegramEntities && h.entities*entityOverhead+h.linkBytes <= telegramEntityBytes
	})
}

// html is a message being written, and what it takes of each limit.
type html struct {
	strings.Builder
	units, entities, linkBytes int
}

func renderHTML(spans []span) *html {
	h := &html{}
	for b, spans := range blocks(spans) {
		switch {
		case b.fence && b.syntax != "":
			h.tagged(`<pre><code class="language-`+b.syntax+`">`, textOf(spans), "</code></pre>")
		case b.fence:
			h.tagged("<pre>", textOf(spans), "</pre>")
		case b.quote:
			h.open("<blockquote>")
			h.inlines(spans, false)
			h.WriteString("</blockquote>")
		default:
			h.inlines(spans, b.heading > 0)
		}
	}
	return h
}

func (h *html) inlines(spans []span, heading bool) {
	for _, s := range spans {
		s.bold = s.bold || heading
		switch {
		case s.link != "": // code cannot stand in a link
			h.open(`<a href="` + strings.ReplaceAll(s.link, "&", "&amp;") + `">`)
			h.linkBytes += len(s.link)
			h.styled(s.text, s.look)
			h.WriteString("</a>")
		case s.code: // nor in any style
			h.tagged("<code>", s.text, "</code>")
		default:
			// Outside code, Telegram pings whoever is named, and links main.py as a site in Paraguay.
			for rest := s.text; rest != ""; {
				from, to := findName(rest)
				h.styled(rest[:from], s.look)
				h.tagged("<code>", rest[from:to], "</code>")
				rest = rest[to:]
			}
		}
	}
}

// findName finds the first @name or file name in s. Without one, both ends are len(s).
func findName(s string) (from, to int) {
	for from = 0; from < len(s); from = max(to, from+1) {
		if s[from] == '@' && (from == 0 || !isAlnum(s[from-1])) {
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
	for from < len(s) && (isAlnum(s[from]) || strings.IndexByte(others, s[from]) >= 0) {
		from++
	}
	return from
}

// isFileName reports whether word is a path, perhaps with a line number, whose extension is also a top-level domain.
func isFileName(word string) bool {
	word = strings.TrimRight(word, ":0123456789")
	folder, _, inFolder := strings.Cut(word, "/")
	webAddress := strings.Contains(word, "://") || strings.HasPrefix(word, "www.") || inFolder && strings.Contains(strings.TrimLeft(folder, "."), ".")
	return !webAddress && slices.Contains([]string{".py", ".sh", ".md", ".rs", ".pl", ".pm", ".cc", ".so", ".tf", ".ml", ".mk", ".ps", ".zip", ".mov", ".java"}, path.Ext(word))
}

func (h *html) styled(text string, as look) {
	if text == "" {
		return
	}
	closing := ""
	for _, style := range []struct {
		on  bool
		tag string
	}{{as.bold, "b"}, {as.italic, "i"}, {as.struck, "s"}} {
		if style.on {
			h.open("<" + style.tag + ">")
			closing = "</" + style.tag + ">" + closing
		}
	}
	h.text(text)
	h.WriteString(closing)
}

func (h *html) tagged(opening, text, closing string) {
	if text != "" {
		h.open(opening)
		h.text(text)
		h.WriteString(closing)
	}
}

func (h *html) open(tag string) {
	h.entities++
	h.WriteString(tag)
}

func (h *html) text(s string) {
	s = strings.ReplaceAll(s, "\t", "    ") // Telegram would make it one space
	h.units += units(s)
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
