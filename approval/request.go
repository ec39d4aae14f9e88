package approval

import (
	"cmp"
	"strings"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
)

// A Request is one call as a person would be asked about it.
type Request struct {
	Tool string `json:"tool"`
	Tier Tier   `json:"tier"`
	// Action and Target make the card's first line, such as "Edit" and "notes.txt".
	Action string `json:"action"`
	Target string `json:"target,omitempty"`
	// Detail is all that will happen, as plain text. Syntax names its
	// language for highlighting: "diff", "sh", "json" or none.
	Detail string `json:"detail,omitempty"`
	Syntax string `json:"syntax,omitempty"`
	Reach  Reach  `json:"reach,omitzero"`
	// Command is set if the call runs one.
	Command *Command `json:"-"`
	// Why is the model's own line on what the call is for. Nothing checks that it is true.
	Why string `json:"why,omitempty"`
	// Note is Sayso's own remark for the card, such as when a schedule will next
	// run. It may go out of date, so it is no part of the fingerprint.
	Note string `json:"note,omitempty"`
}

// Headline names the call on one line: its action,
// its target or else its detail, and whom a server is to reach.
func (r Request) Headline() string {
	const most = 120 // characters
	line := r.Action + " " + cmp.Or(r.Target, r.Detail)
	var to []string
	for _, p := range r.Reach.Places {
		if r.Reach.Server != "" && !p.Mentioned {
			to = append(to, cmp.Or(p.Host(), p.Name))
		}
	}
	if len(to) > 0 {
		line += " to " + human.List(to, 2)
	}
	return clip.Line(strings.ToValidUTF8(line, "\uFFFD"), most)
}
