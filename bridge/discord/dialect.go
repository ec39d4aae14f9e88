package discord

import (
	"strings"
	"unicode"

	"github.com/sayso/sayso/bridge/markup"
)

const (
	// zeroWidth separates marks that Discord would read as one. Its code spans have no other escape.
	zeroWidth = "\u200B"
)

// Split cuts Markdown into Markdown parts that each fit one message once they are rendered.
func Split(markdown string) []string {
	return markup.Split(markdown, maxContent, func(spans []markup.Span) bool {
		return markup.Units(Render(spans)) <= maxContent
	})
}

// Render writes spans in Discord's dialect of Markdown.
func Render(spans []markup.Span) string {
	return markup.Dialect{Fence: renderFence, Line: renderLine, HeadingDepth: 3}.Render(spans)
}

// renderFence breaks up runs of backticks, as any three in a row end a fence on Discord.
func renderFence(b markup.Block, code string) string {
	for strings.Contains(code, "```") {
		code = strings.ReplaceAll(code, "```", "``"+zeroWidth+"`")
	}
	return "```" + b.Syntax + "\n" + code + "```"
}

func renderLine(spans []markup.Span) string {
	var out strings.Builder
	afterMark := false
	for _, s := range spans {
		// Marks must touch their text, so the spaces round it go outside them.
		core := s.Text
		if !s.Code {
			core = strings.TrimFunc(core, unicode.IsSpace)
		}
		if core == "" {
			out.WriteString(s.Text)
			afterMark = false
			continue
		}
		lead, trail, _ := strings.Cut(s.Text, core)
		if afterMark && lead == "" && !s.Plain() {
			out.WriteString(zeroWidth)
		}
		out.WriteString(lead + renderSpan(core, s.Look) + trail)
		afterMark = !s.Plain() && trail == ""
	}
	return out.String()
}

func renderSpan(text string, as markup.Look) string {
	if text == as.Link { // Discord refuses to mask an address
		as.Link = ""
	}
	if as.Code && strings.ContainsAny(text, "*~") { // These marks would close the style from inside the code.
		as.Bold, as.Italic, as.Struck = false, false, false
	}
	switch ticks := markup.LongestTicks(text); {
	case as.Code && ticks == 0:
		text = "`" + text + "`"
	case as.Code:
		for strings.Contains(text, "``") { // Two backticks in a row would end the code.
			text = strings.ReplaceAll(text, "``", "`"+zeroWidth+"`")
		}
		if text[0] == '`' {
			text = " " + text
		}
		if text[len(text)-1] == '`' {
			text += " "
		}
		text = "``" + text + "``"
	default:
		text = escape(text)
	}
	text = markup.Emphasise(text, as)
	if as.Link != "" {
		text = "[" + text + "](<" + as.Link + ">)"
	}
	return text
}

func escape(text string) string {
	var out strings.Builder
	marker := markup.BlockMarker(text)
	inAddress := false // In an address, Discord would show a backslash, which breaks the link.
	for i, r := range text {
		inAddress = (inAddress || markup.OnTheWeb(text[i:])) && r != '<' && !unicode.IsSpace(r)
		switch {
		case r == '_' && markup.InsideWord(text, i), inAddress && (r == '_' || r == '~'):
		case i == marker, strings.ContainsRune("\\`*_~[]<|", r):
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
