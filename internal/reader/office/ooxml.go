package office

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/clip"
)

// A part is one XML file of a Word document or a slide show. The two formats
// name their paragraphs, runs and tables alike.
type part struct {
	*pack
	links relations
	// format lays out a paragraph's text, as a heading or an item for instance.
	format func(p *node, text string) string
}

// render gives the text of all that is in n.
func (p part) render(n *node) string {
	var text strings.Builder
	for _, c := range n.content() {
		text.WriteString(p.element(c))
	}
	return text.String()
}

func (p part) element(n *node) string {
	switch n.name {
	case "t":
		return n.plain()
	case "tab", "ptab":
		return "\t"
	case "br", "cr":
		return "\n"
	case "noBreakHyphen":
		return "-"
	case "p":
		return p.format(n, p.render(n))
	case "tbl":
		return p.table(n)
	case "txbxContent":
		return "\n" + p.render(n)
	case "hyperlink":
		return link(p.render(n), p.links.target(n.attr("r:id")))
	case "r":
		return link(p.render(n), p.links.target(n.child("rPr", "hlinkClick").attr("r:id")))
	case "footnoteReference", "endnoteReference", "commentReference":
		return noteMark(strings.TrimSuffix(n.name, "Reference"), n)
	case "pic":
		return p.picture(n.find("cNvPr").attr("descr"), p.links.target(n.find("blip").attr("r:embed"))) + "\n"
	case "imagedata":
		return p.picture(n.attr("title"), p.links.target(n.attr("r:id")))
	case "chart":
		return p.chart(p.optional(p.links.target(n.attr("r:id"))))
	case "relIds": // a diagram, whose words are in a part of their own
		return "\n" + p.plainPart(p.optional(p.links.target(n.attr("r:dm"))))
	case "AlternateContent": // the same thing, for newer and for older programs
		return cmp.Or(p.render(n.child("Choice")), p.render(n.child("Fallback")))
	case "pPr", "rPr", "lstStyle", "del", "moveFrom": // formatting, and tracked deletions
		return ""
	}
	return p.render(n)
}

// plainPart renders n with no headings or lists.
func (p part) plainPart(n *node) string {
	p.format = func(_ *node, text string) string { return paragraph("", text) }
	return p.render(n)
}

func (p part) table(n *node) string {
	t := table{limit: p.limit}
	for row := range n.all("tr") {
		// Empty cells stand in for merged ones, so that the columns stay in line.
		cells := make([]string, min(row.child("trPr", "gridBefore").number("val", 0), maxColumns))
		for cell := range row.all("tc") {
			span := min(cell.child("tcPr", "gridSpan").number("val", 1), maxColumns)
			cells = append(append(cells, p.plainPart(cell)), make([]string, max(span-1, 0))...)
		}
		t.add(cells)
	}
	return "\n" + t.String() + "\n"
}

// chart gives a chart's title and the figures that were saved with it.
func (p part) chart(root *node) string {
	points := func(n *node) (values []string) {
		for point := range cmp.Or(n.find("lvl"), n).all("pt") {
			if i := point.number("idx", len(values)); i >= len(values) && i < maxColumns {
				values = append(append(values, make([]string, i-len(values))...), point.plain())
			}
		}
		return values
	}
	t := table{limit: p.limit}
	for series := range root.all("ser") {
		if t.rows == 0 {
			t.add(slices.Insert(points(cmp.Or(series.child("cat"), series.child("xVal"))), 0, ""))
		}
		values := points(cmp.Or(series.child("val"), series.child("yVal")))
		t.add(slices.Insert(values, 0, series.child("tx").find("v").plain()))
	}
	return "\nChart: " + clip.OneLine(p.plainPart(root.find("chart").child("title"))) + "\n" + t.String() + "\n"
}
