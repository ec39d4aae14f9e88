package office

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// word reads a Word document: its body, then page headers and footers, notes and comments.
func (p *pack) word(main string) (string, error) {
	root, err := p.parse(main)
	if err != nil {
		return "", err
	}
	links := p.relations(main)
	layout := wordLayout{
		styles: byID(p.optional(links.first("styles")), "style", "styleId"),
		lists:  newLists(p.optional(links.first("numbering"))),
	}
	body := part{pack: p, links: links, format: layout.format}.render(root)
	var extras []string
	for _, r := range links {
		switch r.kind {
		case "header", "footer":
			text := part{pack: p, links: p.relations(r.target)}.plainPart(p.optional(r.target))
			if text = paragraph("Page "+r.kind+": ", text); !slices.Contains(extras, text) {
				extras = append(extras, text)
			}
		case "footnotes", "endnotes", "comments":
			kind, notes := strings.TrimSuffix(r.kind, "s"), part{pack: p, links: p.relations(r.target)}
			for note := range p.optional(r.target).all(kind) {
				label := noteMark(kind, note) + ": " + byline(note.attr("author"))
				extras = append(extras, paragraph(label, notes.plainPart(note)))
			}
		}
	}
	return body + "\n" + strings.Join(extras, ""), nil
}

func noteMark(kind string, n *node) string { return "[^" + kind + n.attr("id") + "]" }

func byline(author string) string {
	if author == "" {
		return ""
	}
	return "(" + author + ") "
}

func byID(root *node, name, id string) map[string]*node {
	found := map[string]*node{}
	for n := range root.all(name) {
		found[n.attr(id)] = n
	}
	return found
}

// A wordLayout finds which paragraphs are headings, and which are items of a list.
type wordLayout struct {
	styles map[string]*node
	lists  *lists
}

// property is a paragraph's own setting, or else that of the nearest style that has it.
func (l wordLayout) property(p *node, path ...string) *node {
	id := p.child("pPr", "pStyle").attr("val")
	for range 10 { // styles can be based on each other in a circle
		if found := p.child(path...); found != nil {
			return found
		}
		p = l.styles[id]
		id = p.child("basedOn").attr("val")
	}
	return nil
}

func (l wordLayout) format(p *node, text string) string {
	depth := min(l.property(p, "pPr", "numPr", "ilvl").number("val", 0), listLevels-1)
	mark := l.lists.next(l.property(p, "pPr", "numPr", "numId").attr("val"), depth)
	// A built-in style keeps its English name in every language, though not its id.
	name := strings.ToLower(cmp.Or(l.property(p, "name"), p.child("pPr", "pStyle")).attr("val"))
	level := l.property(p, "pPr", "outlineLvl").number("val", 9) + 1
	if digit, ok := strings.CutPrefix(name, "heading"); ok {
		level, _ = strconv.Atoi(strings.TrimSpace(digit))
	} else if name == "title" {
		level = 1
	}
	if level >= 1 && level <= 9 && strings.TrimSpace(text) != "" {
		return heading(level, mark+text)
	}
	return paragraph(indent(depth)+mark, text)
}

const listLevels = 9

// lists works out the numbers of list items, which Word does not store, and by which clauses are cited.
type lists struct {
	uses, definitions map[string]*node
	counts            map[*node]*[listLevels]int // the items so far, by definition
	started           map[*node]bool
}

func newLists(root *node) *lists {
	return &lists{byID(root, "num", "numId"), byID(root, "abstractNum", "abstractNumId"),
		map[*node]*[listLevels]int{}, map[*node]bool{}}
}

// next counts an item and gives its mark, such as "2.1 ". It gives "" outside a list.
func (l *lists) next(id string, depth int) string {
	use := l.uses[id]
	definition := l.definitions[use.child("abstractNumId").attr("val")]
	if definition == nil {
		return ""
	}
	var levels [listLevels]*node
	for _, source := range []*node{definition, use} {
		for level := range source.all("lvl") {
			levels[level.number("ilvl", 0)%listLevels] = level
		}
	}
	first := func(i int) int { return levels[i].child("start").number("val", 1) }
	counts := cmp.Or(l.counts[definition], new([listLevels]int))
	for override := range use.all("lvlOverride") {
		start, i := override.child("startOverride"), override.number("ilvl", 0)%listLevels
		if start != nil && !l.started[use] {
			counts[i] = start.number("val", 1) - first(i)
		}
	}
	l.counts[definition], l.started[use] = counts, true
	counts[depth]++
	clear(counts[depth+1:])
	if levels[depth].child("numFmt").attr("val") == "bullet" {
		return "- "
	}
	mark := levels[depth].child("lvlText").attr("val")
	for i := range depth + 1 {
		number := numeral(first(i)+max(counts[i]-1, 0), levels[i].child("numFmt").attr("val"))
		mark = strings.ReplaceAll(mark, fmt.Sprint("%", i+1), number)
	}
	return strings.TrimLeft(mark+" ", " ")
}

// numeral writes n in one of Word's number formats.
func numeral(n int, format string) string {
	text := strconv.Itoa(n)
	switch {
	case n < 1 || n > 399:
	case strings.HasSuffix(format, "Letter"):
		text = strings.Repeat(string(rune('a'+(n-1)%26)), (n+25)/26)
	case strings.HasSuffix(format, "Roman"):
		tens := strings.Split(",x,xx,xxx,xl,l,lx,lxx,lxxx,xc", ",")
		ones := strings.Split(",i,ii,iii,iv,v,vi,vii,viii,ix", ",")
		text = strings.Repeat("c", n/100) + tens[n/10%10] + ones[n%10]
	}
	if strings.HasPrefix(format, "upper") {
		return strings.ToUpper(text)
	}
	return text
}
