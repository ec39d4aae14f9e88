package files

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

const (
	maxLooseLines = 200_000 // of a file in which an inexact passage is looked for
	maxNearLines  = 30      // of the nearest passage, in an error
	maxIndent     = 200     // characters of an indent that is worked out
)

// findReindented finds the one passage of text that differs from the passage from only in
// its indentation. It returns a replacement by the text to, indented in the file's way.
func findReindented(text, from, to string) (replacement, error) {
	if strings.Count(text, "\n") > maxLooseLines {
		return replacement{}, errNotFound
	}
	lines, wanted := splitIndents(text), splitIndents(from)
	// A passage that starts with indentation must match from the start of a line, so both get a line end in front.
	lead := ""
	if wanted[0].indent != "" {
		lead = "\n"
	}
	flat, needle := lead+joinBodies(lines), lead+joinBodies(wanted)
	at := strings.Index(flat, needle)
	switch {
	case at < 0 || strings.TrimSpace(needle) == "":
		return replacement{}, errNotFound
	case at != strings.LastIndex(flat, needle):
		return replacement{}, errors.New("old_string is not in it as written, " +
			"and with other indentation it occurs more than once; add the lines around it")
	}
	before := flat[len(lead) : len(lead)+at]
	first, column := strings.Count(before, "\n"), len(before)-strings.LastIndex(before, "\n")-1
	found := lines[first : first+len(wanted)]

	place := replacement{start: found[0].start}
	if lead == "" {
		place.start += len(found[0].indent) + column
	}
	last, lastWanted := found[len(found)-1], wanted[len(wanted)-1]
	place.end = last.start
	if lastWanted.body != "" {
		place.end += len(last.indent) + len(lastWanted.body)
	}
	if len(wanted) == 1 {
		place.end += column
	}
	known := map[string]string{} // the file's indent for each of the model's
	for i, line := range wanted {
		if line.isBlank() || i == 0 && lead == "" {
			continue
		}
		if indent, seen := known[line.indent]; seen && indent != found[i].indent {
			return replacement{}, errNotFound // the blocks differ, not just the way of indenting them
		}
		known[line.indent] = found[i].indent
	}
	place.text = reindent(to, known, lead == "")
	return place, nil
}

// An indentedLine is a line of a text, with its line end in the body.
type indentedLine struct {
	start        int
	indent, body string
}

func (l indentedLine) isBlank() bool { return strings.TrimSpace(l.body) == "" }

// splitIndents gives one line more than text has line ends.
func splitIndents(text string) (lines []indentedLine) {
	start := 0
	for line := range strings.SplitAfterSeq(text, "\n") {
		body := strings.TrimLeft(line, " \t")
		lines = append(lines, indentedLine{start, line[:len(line)-len(body)], body})
		start += len(line)
	}
	return lines
}

func joinBodies(lines []indentedLine) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(line.body)
	}
	return b.String()
}

// reindent rewrites the indentation of text, given what the model's indents are in the file.
func reindent(text string, known map[string]string, keepFirst bool) string {
	convert := newIndenter(known)
	var b strings.Builder
	for i, line := range splitIndents(text) {
		if i == 0 && keepFirst {
			b.WriteString(line.indent)
		} else if !line.isBlank() {
			b.WriteString(convert(line.indent))
		}
		b.WriteString(line.body)
	}
	return b.String()
}

// newIndenter returns a function that gives the file's indent for one of the
// model's. For one that is not known, it scales the distance from one that is.
func newIndenter(known map[string]string) func(indent string) string {
	if len(known) == 0 {
		return func(indent string) string { return indent }
	}
	sorted := slices.SortedFunc(maps.Keys(known), func(a, b string) int {
		return cmp.Or(len(a)-len(b), strings.Compare(a, b))
	})
	low, high := sorted[0], sorted[len(sorted)-1]
	// Theirs is the character with which the model indents, and ours is the file's.
	theirs, ours := cmp.Or(high, " ")[:1], cmp.Or(known[high], high, " ")[:1]
	// For each theirStep characters of indent in the model's text, the file has ourStep.
	theirStep, ourStep := len(high)-len(low), len(known[high])-len(known[low])
	if theirStep == 0 && theirs != ours {
		theirStep, ourStep = len(high), len(known[high])
	}
	if theirStep <= 0 || ourStep <= 0 {
		theirStep, ourStep = 1, 1
	}
	return func(indent string) string {
		if found, ok := known[indent]; ok {
			return found
		}
		if theirs != ours && strings.HasPrefix(indent, ours) {
			return indent // it is written in the file's way already
		}
		width := max(len(known[low])*theirStep+(len(indent)-len(low))*ourStep, 0)
		return strings.Repeat(ours, min(width/theirStep, maxIndent)) + strings.Repeat(" ", width%theirStep/ourStep)
	}
}

// nearest quotes the lines of text that share most with passage, as the end of an error.
func nearest(text, passage string) string {
	if strings.Count(text, "\n") > maxLooseLines {
		return ""
	}
	wanted := map[string]bool{}
	for line := range strings.Lines(passage) {
		wanted[strings.TrimSpace(line)] = true
		for word := range strings.FieldsFuncSeq(line, isNotWord) {
			wanted[word] = true
		}
	}
	lines := slices.Collect(strings.Lines(text))
	height := min(strings.Count(strings.TrimSuffix(passage, "\n"), "\n")+1, len(lines))
	scores := make([]int, len(lines))
	var window, best, first int
	for i, line := range lines {
		scores[i] = likeness(line, wanted)
		if window += scores[i]; i >= height {
			window -= scores[i-height]
		}
		if window > best && i >= height-1 {
			best, first = window, i+1-height
		}
	}
	if best == 0 {
		return ""
	}
	height = min(height, maxNearLines)
	var b strings.Builder
	fmt.Fprintf(&b, ". The nearest passage starts at line %d:", first+1)
	for _, line := range lines[first : first+height] {
		b.WriteString("\n" + around(strings.TrimRight(line, "\r\n"), 0))
	}
	return b.String()
}

// likeness grows with the words that line shares, shrinks with its other words,
// and is highest if the whole line is wanted.
func likeness(line string, wanted map[string]bool) int {
	var shared, other int
	for word := range strings.FieldsFuncSeq(line, isNotWord) {
		if wanted[word] {
			shared += len(word)
		} else {
			other += len(word)
		}
	}
	score := 100 * shared * shared / max(shared+other, 1)
	if line = strings.TrimSpace(line); wanted[line] {
		score += 100 * len(line)
	}
	return score
}

func isNotWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
