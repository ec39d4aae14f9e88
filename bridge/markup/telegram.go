package markup

import "strings"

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
			// Telegram pings whoever is named, except in code.
			for rest := s.text; rest != ""; {
				from, to := findMention(rest)
				h.styled(rest[:from], s.look)
				h.tagged("<code>", rest[from:to], "</code>")
				rest = rest[to:]
			}
		}
	}
}

// findMention finds the first @name in s. Without one, both ends are len(s).
func findMention(s string) (from, to int) {
	for from = range len(s) {
		if s[from] != '@' || from > 0 && isAlnum(s[from-1]) {
			continue
		}
		for to = from + 1; to < len(s) && (isAlnum(s[to]) || s[to] == '_'); {
			to++
		}
		if to > from+1 {
			return from, to
		}
	}
	return len(s), len(s)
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
