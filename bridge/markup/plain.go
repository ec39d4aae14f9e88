package markup

import "strings"

// Plain returns what Markdown says, without marks. A link's address follows its text.
func Plain(markdown string) string {
	var out strings.Builder
	for b, spans := range Blocks(Parse(markdown)) {
		var text strings.Builder
		for i, s := range spans {
			text.WriteString(s.Text)
			if s.Link != "" && s.Link != s.Text && (i+1 == len(spans) || spans[i+1].Link != s.Link) {
				text.WriteString(" (" + s.Link + ")")
			}
		}
		if b.Quote {
			out.WriteString("> " + strings.ReplaceAll(text.String(), "\n", "\n> "))
		} else {
			out.WriteString(text.String())
		}
	}
	return out.String()
}
