package markup

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

const (
	phoneColumns = 36 // monospace characters that a phone shows without wrapping
	maxLabel     = 80 // bytes of a header cell that is worth repeating in each row
)

// A row is a table's cells in one line.
type row [][]Span

// table lays out a grid if that fits a phone, and else one short block a row.
func (l *layout) table(table *tableNode, quote *Block) {
	var rows []row
	for r := table.FirstChild(); r != nil; r = r.NextSibling() {
		var cells row
		for c := r.FirstChild(); c != nil; c = c.NextSibling() {
			cell := layout{source: l.source, inCell: true}
			cell.inlines(c, Look{block: quote})
			cells = append(cells, cell.finish())
		}
		rows = append(rows, cells)
	}
	l.gap = 2
	if text, ok := grid(rows, table.right); ok {
		l.fence(Block{}, text, quote)
	} else {
		l.records(rows, quote)
	}
	l.gap = 2
}

// grid aligns rows in columns. It fails if they are too wide or hold a link or a line break.
func grid(rows []row, right []bool) (text string, ok bool) {
	const gutter = "  "
	var widths []int
	for _, r := range rows {
		for i, cell := range r {
			if slices.ContainsFunc(cell, func(s Span) bool { return s.Link != "" || strings.Contains(s.Text, "\n") }) {
				return "", false
			}
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], columns(TextOf(cell)))
		}
	}
	total := len(gutter) * (len(widths) - 1)
	for _, w := range widths {
		total += w
	}
	if total > phoneColumns {
		return "", false
	}
	var out strings.Builder
	for n, r := range rows {
		var line []string
		for i, cell := range r {
			text := TextOf(cell)
			pad := strings.Repeat(" ", widths[i]-columns(text))
			if i < len(right) && right[i] {
				line = append(line, pad+text)
			} else {
				line = append(line, text+pad)
			}
		}
		out.WriteString(strings.TrimRight(strings.Join(line, gutter), " ") + "\n")
		if n == 0 {
			out.WriteString(strings.Repeat("-", total) + "\n")
		}
	}
	return out.String(), true
}

// columns is how wide s is in monospace.
func columns(s string) (n int) {
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

// records gives each cell a line, "Header: value", with a row's first line in bold.
func (l *layout) records(rows []row, quote *Block) {
	var labels row
	long := func(cell []Span) bool { return len(TextOf(cell)) > maxLabel }
	if len(rows) > 1 && !slices.ContainsFunc(rows[0], long) {
		labels, rows = rows[0], rows[1:]
	}
	for _, r := range rows {
		l.gap = 2
		for i, cell := range r {
			if i < len(labels) && len(labels[i]) > 0 {
				cell = slices.Concat(labels[i], []Span{{": ", Look{block: quote}}}, cell)
			}
			for _, s := range cell {
				s.Bold = s.Bold || i == 0
				l.write(s.Text, s.Look)
			}
			l.gap = max(l.gap, 1)
		}
	}
}
