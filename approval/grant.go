package approval

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/sayso/sayso/internal/clip"
)

// A Scope is the kind of thing that a Grant names.
type Scope string

// The scopes of a grant.
const (
	ToolScope    Scope = "tool"
	FilesScope   Scope = "files" // one file tool, or all of them; lasts until the conversation ends
	HostScope    Scope = "host"
	CommandScope Scope = "command" // a program and its first subcommand
	exactScope   Scope = "exact"   // one command, to the letter
)

// The most characters of a grant that stand on a button, and in a list.
const (
	longestLabel   = 60
	longestPreview = 120
)

// A Grant is a remembered "Always".
type Grant struct {
	Scope Scope  `json:"scope"`
	Name  string `json:"name"`
}

// AllFiles returns the grant that covers every file tool.
func AllFiles() Grant { return Grant{FilesScope, "*"} }

// Exact returns the grant for one command under the same conditions, such as its folder and the
// names of its secrets. Its name is a digest, followed by the start of the command for people to read.
func Exact(command string, conditions ...string) Grant {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q", command, conditions))
	return Grant{exactScope, fmt.Sprintf("%x %s", digest, clip.Line(command, longestPreview))}
}

// Label words the grant for a button on the card that offers it, in at most 60 characters.
func (g Grant) Label() string {
	if g.Scope == exactScope {
		return "this exact command"
	}
	text := []rune(g.Describe())
	if len(text) <= longestLabel {
		return string(text)
	}
	// The end is kept, because that is the part of a host's name that says whose it is.
	return "…" + string(text[len(text)-longestLabel+1:])
}

// Describe words the grant for a list, where no card stands beside it. The result is plain text.
func (g Grant) Describe() string {
	if g.Scope == FilesScope {
		return g.subject() + " until /new"
	}
	return g.subject()
}

// subject is what the grant covers.
func (g Grant) subject() string {
	switch {
	case g == AllFiles():
		return "file changes"
	case g.Scope == exactScope:
		_, preview, _ := strings.Cut(g.Name, " ")
		return "exactly: " + preview
	}
	return g.Name
}
