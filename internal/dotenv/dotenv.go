// Package dotenv reads and edits text made of NAME=value lines.
//
// The grammar is Sayso's own, since the usual libraries take the $ and \ out of
// passwords and paths, stop at the first fault, and quote secrets in their errors.
package dotenv

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/textfile"
)

// Parse calls set for each assignment, in order, and lookup for each ${NAME} in a value.
// It returns an error for each line that is wrong. None quotes a value.
func Parse(text string, lookup func(name string) string, set func(name, value string)) (faults []error) {
	for _, st := range statements(splitLines(text)) {
		if value, err := st.value(lookup); err != nil {
			faults = append(faults, fmt.Errorf("line %d: %w", st.first+1, err))
		} else {
			set(st.name, value)
		}
	}
	return faults
}

// Set returns text with these values, and keeps all else in it.
func Set(text string, values map[string]string) string {
	lines := splitLines(text)
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	missing := maps.Clone(values)
	for _, st := range slices.Backward(statements(lines)) {
		if value, ok := values[st.name]; ok {
			line := assignment(st.name, value)
			if strings.HasPrefix(lines[st.first], "export ") {
				line = "export " + line
			}
			lines = slices.Replace(lines, st.first, st.last+1, line)
			delete(missing, st.name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		lines = append(lines, assignment(name, values[name]))
	}
	end := "\n"
	if strings.Contains(text, "\r\n") {
		end = "\r\n"
	}
	return strings.Join(lines, end) + end
}

func assignment(name, value string) string {
	plain := !strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' })
	switch {
	case plain && !strings.ContainsAny(value, "\"#$'\\`&;|<>()"):
		return name + "=" + value
	case !strings.ContainsAny(value, "'\r\n"):
		return name + "='" + value + "'"
	}
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "\n", `\n`, "\r", `\r`)
	return name + `="` + escaper.Replace(value) + `"`
}

func splitLines(text string) []string {
	return strings.Split(textfile.UnixLineEnds(text), "\n")
}

// A statement is one NAME=value.
type statement struct {
	first, last int // its lines, from 0
	name        string
	raw         string // the value with its quotes, without a comment
	err         error
}

func statements(lines []string) (all []statement) {
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(strings.Trim(lines[i], "\uFEFF\u200B\x1a"))
		if line == "" || line[0] == '#' {
			continue
		}
		st := statement{first: i, last: i}
		left, right, found := strings.Cut(line, "=")
		names := strings.Fields(left)
		if len(names) == 2 && (names[0] == "export" || strings.EqualFold(names[0], "set")) {
			names = names[1:]
		}
		if !found || len(names) != 1 || !IsName(names[0]) {
			st.err = errors.New("write NAME=value, or start the line with # to make it a comment")
		} else {
			st.name = names[0]
			st.cutValue(right, lines[i+1:])
		}
		all, i = append(all, st), st.last
	}
	return all
}

// IsName reports whether s can be the name of a variable.
func IsName(s string) bool {
	return s != "" && strings.Trim(strings.ToUpper(s), "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.") == ""
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// cutValue finds where the value ends; in quotes it may run on into the following lines.
func (st *statement) cutValue(text string, following []string) {
	value := strings.TrimSpace(text)
	if strings.IndexAny(value, "“”„‘’") == 0 {
		st.err = fmt.Errorf(`%s has curly quotes; use straight ones (") or none`, st.name)
		return
	}
	if value == "" || !isQuote(value[0]) {
		text, _, _ = strings.Cut(text, " #")
		text, _, _ = strings.Cut(text, "\t#")
		st.raw = strings.TrimSpace(text)
		return
	}
	value = strings.Join(append([]string{value}, following[:min(len(following), 200)]...), "\n")
	for i, escapes := 1, hasEscapes(value); i < len(value); i++ {
		if value[i] == '\\' && escapes {
			i++
		} else if value[i] == value[0] {
			after, _, _ := strings.Cut(value[i+1:], "\n")
			if after = strings.TrimSpace(after); after != "" && after[0] != '#' {
				break
			}
			st.raw = value[:i+1]
			st.last += strings.Count(st.raw, "\n")
			return
		}
	}
	st.err = fmt.Errorf("%s has a quote that does not close at the end of its value; "+
		"put one pair around the whole value", st.name)
}

// hasEscapes is true in double quotes, except for a path such as "C:\new".
func hasEscapes(raw string) bool {
	windowsPath := len(raw) > 4 && raw[2:4] == `:\` && raw[4] != '\\'
	return strings.HasPrefix(raw, `"`) && !windowsPath
}

// value unquotes the statement. Only ${NAME} is expanded, outside single quotes.
func (st statement) value(lookup func(string) string) (string, error) {
	if st.err != nil {
		return "", st.err
	}
	text := st.raw
	if text != "" && isQuote(text[0]) {
		text = text[1 : len(text)-1]
	}
	if strings.HasPrefix(st.raw, "'") {
		return strings.TrimSpace(text), nil
	}
	parts := splitAtReferences(text, hasEscapes(st.raw))
	for i := 1; i < len(parts); i++ {
		inner, rest, closed := strings.Cut(parts[i], "}")
		name, fallback, hasFallback := strings.Cut(inner, ":-")
		if !closed || lookup(name) == "" && !hasFallback {
			return "", fmt.Errorf("%s uses a ${…} that is not set; "+
				"set it above, or put the value in single quotes to take it as written", st.name)
		}
		parts[i] = cmp.Or(lookup(name), fallback) + rest
	}
	return strings.TrimSpace(strings.Join(parts, "")), nil
}

// splitAtReferences cuts text at each ${ that is not escaped, and resolves the escapes in the pieces.
func splitAtReferences(text string, escapes bool) (parts []string) {
	const written, meant = `\"$nr`, "\\\"$\n\r"
	var part []byte
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case strings.HasPrefix(rest, "${"):
			parts, part = append(parts, string(part)), nil
			i++
		case escapes && len(rest) > 1 && rest[0] == '\\' && strings.IndexByte(written, rest[1]) >= 0:
			part = append(part, meant[strings.IndexByte(written, rest[1])])
			i++
		default:
			part = append(part, rest[0])
		}
	}
	return append(parts, string(part))
}
