package markup

import "strings"

// A Dialect writes spans as one kind of Markdown.
type Dialect struct {
	// Fence writes a block of code, which ends in a line break.
	Fence func(b Block, code string) string
	// Line writes one line of anything else.
	Line func(spans []Span) string
	// HeadingDepth is the deepest level of heading that there is.
	HeadingDepth int
}

// Render writes the blocks and their lines.
func (d Dialect) Render(spans []Span) string {
	var out strings.Builder
	for b, spans := range Blocks(spans) {
		if b.Fence {
			out.WriteString(d.Fence(b, TextOf(spans)+"\n"))
			continue
		}
		quoted := b.Quote && strings.Trim(TextOf(spans), "\n") != "" // an empty quote would show its mark
		for i, line := range lines(spans) {
			if i > 0 {
				out.WriteByte('\n')
			}
			if quoted {
				out.WriteString("> ")
			} else if b.Heading > 0 && len(line) > 0 {
				out.WriteString(strings.Repeat("#", min(b.Heading, d.HeadingDepth)) + " ")
			}
			out.WriteString(d.Line(line))
		}
	}
	return out.String()
}

// Emphasise puts the marks of a look round text.
func Emphasise(text string, as Look) string {
	if as.Italic {
		text = "*" + text + "*"
	}
	if as.Bold {
		text = "**" + text + "**"
	}
	if as.Struck {
		text = "~~" + text + "~~"
	}
	return text
}

// commonMark writes Markdown that Parse reads as the same spans.
func commonMark(spans []Span) string {
	return Dialect{Fence: commonMarkFence, Line: commonMarkLine, HeadingDepth: 6}.Render(spans)
}

func commonMarkFence(b Block, code string) string {
	return Fence(b.Syntax, code)
}

// emptyLink shows nothing. It keeps marks from running together or touching a
// word, where they would lose their meaning.
const emptyLink = "[]()"

func commonMarkLine(spans []Span) string {
	var out strings.Builder
	for i, s := range spans {
		if i > 0 {
			before := spans[i-1]
			spaced := before.Plain() && strings.HasSuffix(before.Text, " ") || s.Plain() && s.Text[0] == ' '
			if !spaced {
				out.WriteString(emptyLink)
			}
		}
		literal := Escape
		if s.Code {
			literal = Code
		}
		text := Emphasise(literal(s.Text), s.Look)
		if s.Link != "" {
			text = "[" + text + "](<" + strings.ReplaceAll(s.Link, "&", `\&`) + ">)"
		}
		out.WriteString(text)
	}
	return out.String()
}
