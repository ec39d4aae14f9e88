package office

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/clip"
)

// openDocument reads an .odt, .ods or .odp file.
func (p *pack) openDocument() (string, error) {
	if p.optional("META-INF/manifest.xml").find("encryption-data") != nil {
		return "", ErrPassword
	}
	root, err := p.parse("content.xml")
	if err != nil {
		return "", err
	}
	d := &odf{pack: p, listStyles: byID(root, "list-style", "name")}
	body := root.find("body")
	if book := body.child("spreadsheet"); book != nil {
		var sheets []sheet
		styles := byID(root.find("automatic-styles"), "style", "name")
		for n := range book.all("table") {
			hidden := styles[n.attr("style-name")].child("table-properties").attr("display") == "false"
			sheets = append(sheets, sheet{n.attr("name"), hidden, func(t *table) error { d.rows(n, t); return nil }})
		}
		return workbook(sheets, p.limit)
	}
	styles := p.optional("styles.xml")
	for style := range styles.all("list-style") {
		d.listStyles[style.attr("name")] = cmp.Or(d.listStyles[style.attr("name")], style)
	}
	text := d.blocks(body) + "\n"
	if body.child("text") != nil {
		pages := styles.find("master-styles")
		text += paragraph("Page header: ", d.blocks(pages.find("header")))
		text += paragraph("Page footer: ", d.blocks(pages.find("footer")))
	}
	return text, nil
}

// An odf renders the content of an OpenDocument file.
type odf struct {
	*pack
	listStyles map[string]*node
	list       *node // the style of the list that is open
	depth      int   // of lists
	slides     int
}

// blocks renders what is in n, where text outside paragraphs is only layout.
func (d *odf) blocks(n *node) string {
	var text strings.Builder
	for _, c := range n.content() {
		text.WriteString(d.element(c))
	}
	return text.String()
}

// inline renders what is in a paragraph.
func (d *odf) inline(n *node) string {
	var text strings.Builder
	for _, c := range n.content() {
		switch c.name {
		case "":
			text.WriteString(strings.ReplaceAll(c.text, "\n", " "))
		case "s":
			text.WriteString(strings.Repeat(" ", min(c.number("c", 1), 80)))
		case "tab":
			text.WriteString("\t")
		case "line-break":
			text.WriteString("\n")
		case "a":
			text.WriteString(link(d.inline(c), c.attr("href")))
		case "note":
			text.WriteString(" [Note: " + clip.OneLine(d.blocks(c.child("note-body"))) + "]")
		case "annotation", "frame", "custom-shape", "g":
			text.WriteString(d.element(c))
		default:
			text.WriteString(d.inline(c))
		}
	}
	return text.String()
}

func (d *odf) element(n *node) string {
	switch n.name {
	case "h":
		return heading(n.number("outline-level", 1), d.inline(n))
	case "p":
		return paragraph("", d.inline(n))
	case "list":
		return d.items(n)
	case "table":
		t := table{limit: d.limit}
		d.rows(n, &t)
		return "\n" + t.String() + "\n"
	case "frame":
		caption := cmp.Or(n.child("desc"), n.child("title")).plain()
		return d.picture(caption, n.child("image").attr("href")) + "\n" + d.blocks(n)
	case "page":
		d.slides++
		return heading(2, fmt.Sprintf("Slide %d", d.slides)) + d.blocks(n)
	case "notes":
		return paragraph("Notes: ", d.blocks(n))
	case "annotation":
		return " [Comment: " + byline(n.child("creator").plain()) + clip.OneLine(d.blocks(n)) + "] "
	case "tracked-changes":
		return ""
	}
	return d.blocks(n)
}

func (d *odf) items(n *node) string {
	outer := d.list
	d.list, d.depth = cmp.Or(d.listStyles[n.attr("style-name")], outer), d.depth+1
	defer func() { d.list, d.depth = outer, d.depth-1 }()
	var numbered *node
	for level := range d.list.all("list-level-style-number") {
		if level.number("level", 0) == d.depth && level.attr("num-format") != "" {
			numbered = level
		}
	}
	formats := map[string]string{"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
	format := formats[numbered.attr("num-format")]
	var text strings.Builder
	number := numbered.number("start-value", 1)
	for _, item := range n.content() {
		content := d.blocks(item)
		if item.name != "list-item" || item.child("p") == nil {
			text.WriteString(content)
			continue
		}
		mark := "-"
		if number = item.number("start-value", number); numbered != nil {
			mark = numbered.attr("num-prefix") + numeral(number, format) + numbered.attr("num-suffix")
		}
		text.WriteString(paragraph(indent(d.depth-1)+mark+" ", content))
		number++
	}
	return text.String()
}

// rows spells out repeated rows and cells. The text of a cell is its value as shown.
func (d *odf) rows(n *node, t *table) {
	for row := range n.all("table-row") {
		var cells []string
		empty := 0 // cells that count only if a full one follows; a sheet ends in thousands
		for _, cell := range row.content() {
			if !strings.HasSuffix(cell.name, "table-cell") {
				continue
			}
			repeat := min(cell.number("number-columns-repeated", 1), maxColumns)
			text := cmp.Or(d.blocks(cell), cell.attr("value"), cell.attr("date-value"))
			if text == "" {
				empty += repeat
			} else if len(cells)+empty < maxColumns {
				cells = append(cells, make([]string, empty)...)
				cells, empty = append(cells, slices.Repeat([]string{text}, repeat)...), 0
			}
		}
		for i := 0; len(cells) > 0 && i < row.number("number-rows-repeated", 1); i++ {
			if !t.add(cells) {
				return
			}
		}
	}
}
