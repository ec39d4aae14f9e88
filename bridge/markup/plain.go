package markup

import "strings"

// Plain returns what Markdown says, without marks. A link's address follows its text.
func Plain(markdown string) string {
	var out strings.Builder
	for b, spans := range blocks(parse(markdown)) {
		var text strings.Builder
		for i, s := range spans {
			text.WriteString(s.text)
			if s.link != "" && s.link != s.text && (i+1 == len(spans) || spans[i+1].link != s.link) {
				text.WriteString(" (" + s.link + ")")
			}
		}
		if b.quote {
			out.WriteString("> " + strings.ReplaceAll(text.String(), "\n", "\n> "))
		} else {
			out.WriteString(text.String())
		}
	}
	return out.String()
}
