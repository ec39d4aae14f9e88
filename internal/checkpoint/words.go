package checkpoint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/clip"
)

// These limits keep a message readable on a phone.
const (
	maxLines      = 15
	maxNamed      = 8
	maxNameLength = 100 // bytes
)

const expired = "What commands changed is no longer on record, as checkpoints are kept for 7 days at most."

// Empty reports whether there is nothing to tell.
func (s Summary) Empty() bool {
	return len(s.Files) == 0 && len(s.Uncovered) == 0 && !s.HistoryMoved && !s.Expired
}

// String is the summary as a few lines of plain text.
func (s Summary) String() string {
	var m message
	for _, f := range s.Files[:min(len(s.Files), maxLines)] {
		m.add(true, f.String())
	}
	m.add(len(s.Files) > maxLines, fmt.Sprintf("…and %d more.", len(s.Files)-maxLines))
	m.names("⚠️ Git hooks or configuration changed, which can run programs later: %s.", s.Git)
	m.add(s.HistoryMoved, "Git's history changed. /undo leaves commits and branches as they are.")
	m.names("/undo does not cover %s.", s.Uncovered)
	m.add(s.Expired, expired)
	return strings.Join(m, "\n")
}

// String is one line of plain text, such as "Changed main.go (+3 −1)".
func (f File) String() string {
	if f.how == moved {
		return fmt.Sprintf("Moved %s to %s", short(f.From), short(f.Path))
	}
	line := [...]string{modified: "Changed ", added: "Added ", deleted: "Deleted "}[f.how] + short(f.Path)
	switch {
	case f.Plus > 0 && f.Minus > 0:
		return fmt.Sprintf("%s (+%d −%d)", line, f.Plus, f.Minus)
	case f.Plus > 0:
		return fmt.Sprintf("%s (+%d)", line, f.Plus)
	case f.Minus > 0:
		return fmt.Sprintf("%s (−%d)", line, f.Minus)
	}
	return line
}

// Changed reports whether the undo changed anything.
func (u Undone) Changed() bool {
	return len(u.Restored)+len(u.Removed)+len(u.MovedBack)+len(u.Others) > 0
}

// String is the report as a few lines of plain text, for people and for the model.
func (u Undone) String() string {
	m := message(slices.Clone(u.Others))
	m.names("Restored %s.", u.Restored)
	m.names("Removed what was new: %s.", u.Removed)
	for _, move := range u.MovedBack[:min(len(u.MovedBack), maxNamed)] {
		m.add(true, fmt.Sprintf("Moved %s back to %s.", short(move.To), short(move.From)))
	}
	m.add(len(u.MovedBack) > maxNamed, fmt.Sprintf("Moved %d more back.", len(u.MovedBack)-maxNamed))
	m.names("Changed since by someone else, so those changes stay: %s.", u.Left)
	m.names("No copy was kept, so %s cannot be restored.", u.Lost)
	m.names("Not covered, so left in place: %s.", u.Kept)
	m.add(u.Expired, expired)
	m.add(len(m) == 0, "The files are already as they were.")
	m.add(u.HistoryMoved, "Git's history was not touched: a commit stays, and so does a change of branch.")
	return strings.Join(m, "\n")
}

// A message is the lines of a text.
type message []string

func (m *message) add(when bool, line string) {
	if when {
		*m = append(*m, line)
	}
}

func (m *message) names(format string, names []string) {
	m.add(len(names) > 0, fmt.Sprintf(format, list(names, maxNamed)))
}

// list is clip.List for the names of files.
func list(names []string, most int) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = short(name)
	}
	return clip.List(words, most)
}

// short keeps the end of a long name, which says most.
func short(name string) string {
	if len(name) > maxNameLength {
		name = "…" + clip.Tail(name, maxNameLength)
	}
	return clip.Name(name)
}
