package approval

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
)

// A Scope is the kind of thing that a Grant names.
type Scope string

// The scopes of a grant.
const (
	ToolScope    Scope = "tool"
	FilesScope   Scope = "files"   // one file tool, or all of them; lasts until the conversation ends
	ReadingScope Scope = "reading" // those tools of a server that it says only read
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
	// At is one place from the grant's card. Without it, the grant holds at the places that the user names.
	At string `json:"at,omitempty"`
	// Mention says that the card only had the place in its content. That allows naming it again, and not going there.
	Mention bool `json:"mention,omitempty"`
	// Unaddressed says that the card changed something outside and named no
	// place. The grant then holds only while a conversation is not exposed.
	Unaddressed bool `json:"unaddressed,omitempty"`
}

// Key is the grant without its reach: the tool, the host or the command that it is for.
func (g Grant) Key() Grant { return Grant{Scope: g.Scope, Name: g.Name} }

// at extends a key to a place. A command is granted the whole host.
func (g Grant) at(p place.Place) Grant {
	if g.At, g.Mention = p.Key(), p.Mentioned; g.Scope == CommandScope && p.Host() != "" {
		g.At = p.Host()
	}
	return g
}

// OnlyReads reports whether the grant can change nothing.
func (g Grant) OnlyReads() bool { return g.Scope == HostScope || g.Scope == ReadingScope }

// Concerns reports whether the grant is for tools of the MCP server with this id.
func (g Grant) Concerns(server string) bool {
	return g.Scope == ReadingScope && g.Name == server ||
		g.Scope == ToolScope && strings.HasPrefix(g.Name, "mcp_"+server+"_")
}

// Keys returns the key of each grant, once.
func Keys(grants []Grant) (keys []Grant) {
	for _, g := range grants {
		if !slices.Contains(keys, g.Key()) {
			keys = append(keys, g.Key())
		}
	}
	return keys
}

// AllFiles returns the grant that covers every file tool.
func AllFiles() Grant { return Grant{Scope: FilesScope, Name: "*"} }

// Exact returns the grant for one command under the same conditions, such as its folder and the
// names of its secrets. Its name is a digest, followed by the start of the command for people to read.
func Exact(command string, conditions ...string) Grant {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q", command, conditions))
	return Grant{Scope: exactScope, Name: fmt.Sprintf("%x %s", digest, clip.Line(command, longestPreview))}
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

// Explain says in a plain sentence what some grants allow of one key.
func Explain(key Grant, grants []Grant) string {
	var places []string
	addressed := false
	for _, g := range grants {
		if g.Key() == key {
			addressed = addressed || !g.Unaddressed
			if g.At != "" && !g.Mention {
				places = append(places, clip.Line(g.At, longestLabel))
			}
		}
	}
	where := "at addresses that you name"
	if len(places) > 0 {
		where = "at " + human.List(places, 3) + ", and " + where
	}
	switch {
	case key.Scope == HostScope:
		return "Read any page at " + key.Name + "."
	case key.Scope == FilesScope && key != AllFiles():
		return "Change files with " + key.Name + ", until /new."
	case key.Scope == FilesScope:
		return "Change files in the workspace, until /new."
	case key.Scope == exactScope:
		return "Run " + key.subject()
	case key.Scope == CommandScope:
		return "Run " + key.Name + " where it names no host, or " + where + "."
	case key.Scope == ReadingScope:
		return "Use the " + key.subject() + " where they name no address, or " + where + "."
	case !addressed:
		return "Call " + key.Name + ", until a conversation has read what others wrote."
	}
	return "Call " + key.Name + " " + where + "."
}

// subject is what the grant covers.
func (g Grant) subject() string {
	switch {
	case g == AllFiles():
		return "file changes"
	case g.Scope == ReadingScope:
		return "read-only tools of " + g.Name
	case g.Scope == exactScope:
		_, preview, _ := strings.Cut(g.Name, " ")
		return "exactly: " + preview
	}
	return g.Name
}
