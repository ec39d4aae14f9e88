package skills

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/sayso/sayso/internal/clip"
)

// A document is a SKILL.md. Fields that other agents define are ignored.
type document struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	body        string
}

// parse reads a SKILL.md. The folder's name stands in for a name that is missing or unusable.
func parse(text, folder string) (document, error) {
	var doc document
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	isRule := func(line string) bool { return strings.TrimRightFunc(line, unicode.IsSpace) == "---" }
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if start < 0 || !isRule(strings.TrimSpace(lines[start])) {
		return doc, errors.New("it must start with a line ---, then name: and description:, then another ---")
	}
	lines[start] = "" // not cut, so that YAML counts lines as the file does
	end := slices.IndexFunc(lines, isRule)
	if end < 0 {
		return doc, errors.New("a line --- must follow the name and the description")
	}
	if err := yaml.Unmarshal([]byte(strings.Join(lines[:end], "\n")), &doc); err != nil {
		if yaml.Unmarshal([]byte(quoteDescription(lines[:end])), &doc) != nil {
			return doc, fmt.Errorf("%s; write each field as key: value, and indent with spaces", clip.Line(err.Error(), 200))
		}
	}
	if !isName(doc.Name) {
		doc.Name = folder
	}
	doc.Description = clip.Line(doc.Description, 1024)
	doc.body = strings.TrimSpace(strings.Join(lines[end+1:], "\n"))
	switch {
	case !isName(doc.Name):
		return doc, errors.New("it needs a name: of up to 64 letters, digits and hyphens")
	case doc.Description == "":
		return doc, errors.New("it needs a description: that says what the skill does and when to use it")
	}
	return doc, nil
}

// quoteDescription mends the commonest slip, a colon in an unquoted description.
func quoteDescription(lines []string) string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		if value, ok := strings.CutPrefix(line, "description:"); ok {
			lines[i] = "description: " + strconv.Quote(value)
		}
	}
	return strings.Join(lines, "\n")
}

func isName(name string) bool {
	return name != "" && len([]rune(name)) <= 64 && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.N) && r != '-' && r != '_'
	})
}
