package office

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sayso/sayso/internal/clip"
)

// maxColumns is as wide as Excel's sheets get.
const maxColumns = 16384

// paragraph ends a line of text after its mark, and drops an empty one.
func paragraph(mark, text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return mark + strings.Trim(text, " \n") + "\n"
}

func heading(level int, text string) string {
	return paragraph("\n"+strings.Repeat("#", min(max(level, 1), 6))+" ", clip.OneLine(text))
}

func indent(depth int) string { return strings.Repeat("  ", min(depth, 8)) }

func link(text, target string) string {
	if !strings.Contains(target, ":") || strings.TrimSpace(text) == "" || text == target {
		return text
	}
	return "[" + text + "](" + target + ")"
}

// A table collects rows as Markdown, up to limit bytes. It leaves out empty
// rows, and empty cells at the end of a row.
type table struct {
	limit int
	text  strings.Builder
	notes strings.Builder
	rows  int
	cut   bool
}

// add reports whether the row had room.
func (t *table) add(cells []string) bool {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) == 0 {
		return true
	}
	if t.cut = t.text.Len() >= t.limit; t.cut {
		return false
	}
	for _, cell := range cells {
		cell = strings.ReplaceAll(strings.TrimSpace(cell), "\n", "<br>")
		t.text.WriteString("| " + strings.ReplaceAll(clip.OneLine(cell), "|", `\|`) + " ")
	}
	t.text.WriteString("|\n")
	if t.rows++; t.rows == 1 {
		t.text.WriteString(strings.Repeat("|---", len(cells)) + "|\n")
	}
	return true
}

// note adds a line below the table, if there is room.
func (t *table) note(line string) {
	if t.text.Len()+t.notes.Len() < t.limit {
		t.notes.WriteString(line + "\n")
	}
}

func (t *table) String() string {
	if t.cut {
		return fmt.Sprintf("%s[Only the first %d rows are here; a script can read them all.]\n", &t.text, t.rows)
	}
	return t.text.String() + t.notes.String()
}

// A sheet is a named table of a workbook.
type sheet struct {
	name   string
	hidden bool
	fill   func(*table) error
}

// workbook lays out the sheets. It starts with the line at which each begins,
// so that a long first sheet does not hide the others.
func workbook(sheets []sheet, limit int) (string, error) {
	var index, parts []string
	reserve, line := limit/(4*max(len(sheets), 1)), 3
	for i, s := range sheets {
		t := table{limit: limit - reserve*(len(sheets)-1-i)}
		if err := s.fill(&t); err != nil {
			return "", err
		}
		name := clip.OneLine(s.name)
		if s.hidden {
			name += " (hidden)"
		}
		part := "## " + name + "\n" + t.String()
		rows := strconv.Itoa(t.rows)
		if t.cut {
			rows = "over " + rows
		}
		index, parts = append(index, fmt.Sprintf("%s (rows: %s, at line %d)", name, rows, line)), append(parts, part)
		line, limit = line+strings.Count(part, "\n")+1, limit-len(part)
	}
	return strings.Join(slices.Insert(parts, 0, "Sheets: "+strings.Join(index, ", ")+"\n"), "\n"), nil
}
