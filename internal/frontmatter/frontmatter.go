// Package frontmatter reads Markdown that starts with fields between two lines of ---.
package frontmatter

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/textfile"
)

// Parse fills fields, a pointer that yaml can decode into, and returns the text that follows them.
func Parse(text string, fields any) (body string, err error) {
	lines := strings.Split(textfile.UnixLineEnds(text), "\n")
	isRule := func(line string) bool { return strings.TrimRightFunc(line, unicode.IsSpace) == "---" }
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if start < 0 || !isRule(strings.TrimSpace(lines[start])) {
		return "", errors.New("it must start with a line ---, then fields such as description:, then another ---")
	}
	lines[start] = "" // It stays as an empty line, so that YAML counts lines as the file does.
	end := slices.IndexFunc(lines, isRule)
	if end < 0 {
		return "", errors.New("a line --- must follow the fields")
	}
	if err := yaml.Unmarshal([]byte(strings.Join(lines[:end], "\n")), fields); err != nil {
		if yaml.Unmarshal([]byte(addQuotes(lines[:end])), fields) != nil {
			return "", fmt.Errorf("%s; write each field as key: value, and indent with spaces",
				clip.Line(err.Error(), 200))
		}
	}
	return strings.TrimSpace(strings.Join(lines[end+1:], "\n")), nil
}

// addQuotes mends the commonest slips: a colon or brackets in an unquoted field that
// holds prose, and a glob whose first star YAML would take for a reference.
func addQuotes(lines []string) string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		if indent, item, ok := strings.Cut(line, "- *"); ok && strings.TrimSpace(indent) == "" {
			lines[i] = indent + "- " + strconv.Quote("*"+strings.TrimSpace(item))
			continue
		}
		key, value, _ := strings.Cut(line, ":")
		value = strings.TrimSpace(value)
		plain := value != "" && !strings.ContainsAny(value[:1], `"'|>`)
		prose := slices.Contains([]string{"description", "argument-hint", "when_to_use", "compatibility"}, key)
		if plain && (prose || value[0] == '*') {
			lines[i] = key + ": " + strconv.Quote(value)
		}
	}
	return strings.Join(lines, "\n")
}
