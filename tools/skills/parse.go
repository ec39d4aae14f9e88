package skills

import (
	"errors"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/frontmatter"
)

const maxDescription = 1024 // characters

// A document is a SKILL.md. Other fields, which other agents define, are ignored.
type document struct {
	Name        string    `yaml:"name"`
	Description string    `yaml:"description"`
	Manual      string    `yaml:"disable-model-invocation"`
	Metadata    yaml.Node `yaml:"metadata"`
	body        string
}

// metadata is the part of a document's metadata that Sayso writes.
type metadata struct {
	SavedBy string `yaml:"saved-by"`
}

// parse reads a SKILL.md. The folder's name stands in for a name that is missing or unusable.
func parse(text, folder string) (doc document, err error) {
	if doc.body, err = frontmatter.Parse(text, &doc); err != nil {
		return doc, err
	}
	if !isName(doc.Name) {
		doc.Name = folder
	}
	doc.Description = clip.Line(doc.Description, maxDescription)
	switch {
	case !isName(doc.Name):
		return doc, errors.New("it needs a name: of up to 64 letters, digits and hyphens")
	case doc.Description == "":
		return doc, errors.New("it needs a description: that says what the skill does and when to use it")
	}
	return doc, nil
}

// manual reports whether only a person may start the skill. Any unclear value counts as true,
// since the author meant to hold something back.
func (d document) manual() bool {
	switch strings.ToLower(strings.TrimSpace(d.Manual)) {
	case "", "false", "no", "off", "0":
		return false
	}
	return true
}

func (d document) saved() bool {
	var m metadata
	return d.Metadata.Decode(&m) == nil && m.SavedBy == author
}

func isName(name string) bool {
	return name != "" && len([]rune(name)) <= 64 && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.N) && r != '-' && r != '_'
	})
}
