package undo

import (
	"fmt"
	"strings"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
)

// These limits keep a message readable on a phone.
const (
	maxLines      = 15
	maxNamed      = 8
	maxNameLength = 100 // bytes
)

// A message is the lines of a text.
type message []string

func (m message) String() string { return strings.Join(m, "\n") }

func (m *message) add(when bool, line string) {
	if when {
		*m = append(*m, line)
	}
}

// names adds a line that lists some of the names, if there are any.
func (m *message) names(format string, names []string, most int) {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = short(name)
	}
	m.add(len(names) > 0, fmt.Sprintf(format, human.List(words, most)))
}

// short keeps the end of a long name, which says most.
func short(name string) string {
	if len(name) > maxNameLength {
		name = "…" + clip.Tail(name, maxNameLength)
	}
	return human.Name(name)
}
