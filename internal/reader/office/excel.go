package office

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/reader/numfmt"
)

// An xlsx holds what the sheets of an Excel workbook share.
type xlsx struct {
	*pack
	strings []string
	formats []numfmt.Format // one for each style
	// uncalculated says that the program which wrote the file left the formulas for Excel to work out.
	uncalculated bool
}

// excel reads a workbook. Sheets are streamed, so a large one costs only the rows that are shown.
func (p *pack) excel(main string) (string, error) {
	root, err := p.parse(main)
	if err != nil {
		return "", err
	}
	links := p.relations(main)
	book := xlsx{pack: p, uncalculated: root.find("calcPr").is("fullCalcOnLoad")}
	styles := p.optional(cmp.Or(links.first("styles"), "xl/styles.xml"))
	book.formats = cellFormats(styles, root.find("workbookPr").is("date1904"))
	if name := cmp.Or(links.first("sharedStrings"), "xl/sharedStrings.xml"); p.has(name) {
		_, err := p.stream(name, "si", func(n *node) bool {
			book.strings = append(book.strings, richText(n))
			return true
		})
		if err != nil {
			return "", err
		}
	}
	var sheets []sheet
	for n := range root.find("sheets").all("sheet") {
		// The entries of old macro modules have no part.
		if name := links.target(n.attr("r:id")); name != "" {
			hidden := cmp.Or(n.attr("state"), "visible") != "visible"
			sheets = append(sheets, sheet{n.attr("name"), hidden, func(t *table) error { return book.fill(t, name) }})
		}
	}
	if len(sheets) == 0 {
		return "", ErrDamaged
	}
	return workbook(sheets, p.limit)
}

func cellFormats(styles *node, from1904 bool) (formats []numfmt.Format) {
	codes := byID(styles.find("numFmts"), "numFmt", "numFmtId")
	for style := range styles.find("cellXfs").all("xf") {
		code := cmp.Or(codes[style.attr("numFmtId")].attr("formatCode"), numfmt.BuiltIn(style.number("numFmtId", 0)))
		formats = append(formats, numfmt.Parse(code, from1904))
	}
	return formats
}

// fill adds a sheet's rows to t, and then the comments on its cells.
func (b *xlsx) fill(t *table, name string) error {
	origins := formulaOrigins{}
	_, err := b.stream(name, "row", func(row *node) bool {
		var cells []string
		column := 0
		for c := range row.all("c") {
			column = cmp.Or(columnOf(c.attr("r")), column+1)
			// A styled but empty cell may stand far to the right of the rest.
			if text := b.cell(c, origins); text != "" && column <= maxColumns {
				cells = append(cells, make([]string, max(column-len(cells), 0))...)
				cells[column-1] = text
			}
		}
		return t.add(cells)
	})
	for comment := range b.optional(b.relations(name).first("comments")).all("comment") {
		if text := clip.OneLine(richText(comment.child("text"))); text != "" {
			t.note("Comment on " + clip.OneLine(comment.attr("ref")) + ": " + text)
		}
	}
	return err
}

// columnOf turns a reference such as AB12 into a column from 1, or gives 0.
func columnOf(reference string) (column int) {
	for _, letter := range strings.ToUpper(reference) {
		if letter < 'A' || letter > 'Z' || column > maxColumns {
			break
		}
		column = column*26 + int(letter-'A') + 1
	}
	return column
}

// cell is what a cell shows. Where its formula has no saved result, it is the formula.
func (b *xlsx) cell(c *node, origins formulaOrigins) string {
	var format numfmt.Format
	if style := c.number("s", 0); style < len(b.formats) {
		format = b.formats[style]
	}
	kind, value := c.attr("t"), c.child("v").plain()
	if formula := origins.formula(c); formula != "" {
		// An empty text is a result like any other. Some programs save a zero where they have none.
		if value == "" && (kind != "str" || c.child("v") == nil || b.uncalculated) || value == "0" && b.uncalculated {
			return formula
		}
	}
	switch kind {
	case "s":
		if i, err := strconv.Atoi(strings.TrimSpace(value)); err == nil && i >= 0 && i < len(b.strings) {
			return format.Text(b.strings[i])
		}
		return ""
	case "inlineStr", "str":
		return format.Text(cmp.Or(richText(c.child("is")), unescape(value)))
	case "b":
		return map[string]string{"0": "FALSE", "1": "TRUE", "false": "FALSE", "true": "TRUE"}[value]
	case "d": // The strict form of the format spells dates out.
		return strings.Replace(strings.TrimSuffix(value, "T00:00:00"), "T", " ", 1)
	}
	if number, err := strconv.ParseFloat(strings.TrimSpace(value), 64); err == nil {
		return format.Number(number)
	}
	return value // an error, such as #DIV/0!
}

// formulaOrigins remembers where each formula stands that was filled into further cells, which do not repeat it.
type formulaOrigins map[string]string

func (origins formulaOrigins) formula(c *node) string {
	f := c.child("f")
	switch text, id := f.plain(), f.attr("si"); {
	case text != "":
		if id != "" {
			origins[id] = c.attr("r")
		}
		return "=" + strings.TrimPrefix(text, "=")
	case origins[id] != "":
		return "=(filled from " + origins[id] + ")"
	}
	return ""
}

// richText joins the runs of a string, without the reading aids that Japanese Excel adds.
func richText(n *node) string {
	var text strings.Builder
	for _, c := range n.content() {
		switch c.name {
		case "t":
			text.WriteString(c.plain())
		case "r":
			text.WriteString(c.child("t").plain())
		}
	}
	return unescape(text.String())
}

var escape = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// unescape restores the characters that XML cannot hold, which Excel writes as _x000D_.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escape.ReplaceAllStringFunc(text, func(code string) string {
		r, _ := strconv.ParseUint(code[2:6], 16, 16)
		return string(rune(r))
	})
}
