package card

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/lookalike"
	"github.com/sayso/sayso/tools"
)

const (
	footerRoom    = 400 // characters kept free on a card, for a mention and for who decided what
	maxFooterLine = 160
	maxRemark     = 300
	maxTarget     = 120 // characters on a card's first line
	maxWhy        = 160
	excerptLines  = 15
	excerptBytes  = 600
	maxListed     = 8 // calls that are named when their details are in a file
)

func (r Request) fits(text string) bool {
	return r.Fits(text + "\n\n" + strings.Repeat("x", footerRoom))
}

// A shown call is a request with every character made visible.
type shown struct {
	head           string // Markdown
	detail, syntax string
}

func show(r approval.Request) shown {
	target, detail := r.Target, r.Detail
	switch r.Syntax {
	case "sh":
	case "diff": // a line of one space is an unchanged empty line, and needs no sign
		lines := strings.Split(detail, "\n")
		for i, line := range lines {
			if line == " " {
				lines[i] = ""
			}
		}
		detail = strings.TrimRight(strings.Join(lines, "\n"), "\n")
	default:
		detail = strings.TrimSuffix(detail, "\n") // it only ends the last line
	}
	target, detail = markup.Visible(target), markup.Visible(detail)
	oneLine := func(s string) bool { return utf8.RuneCountInString(s) <= maxTarget && !strings.ContainsAny(s, "\n\t") }
	switch {
	case target == "" && oneLine(detail):
		target, detail = detail, ""
	case !oneLine(target):
		target, detail = clip.Line(target, maxTarget), strings.TrimSuffix(target+"\n\n"+detail, "\n\n")
	}
	if action := markup.Printable(r.Action); !oneLine(action) { // it may name secrets, which must all be seen
		detail = action + "\n\n" + cmp.Or(detail, target)
	}
	head := "**" + brief(r.Action, maxTarget) + "**"
	if target != "" {
		head += " " + markup.Code(target)
	}
	return shown{head, detail, r.Syntax}
}

// approvalText words the calls. What does not fit comes back as a file that holds it all.
func (r Request) approvalText() (string, *tools.File) {
	first := r.Proposals[0]
	var lead string
	if why := brief(first.Request.Why, maxWhy); why != "" {
		lead = "The agent says: “" + why + "”\n\n"
	}
	calls := make([]shown, len(r.Proposals))
	for i, p := range r.Proposals {
		calls[i] = show(p.Request)
	}
	if len(calls) > 1 {
		lead += fmt.Sprintf("**%d changes**%s\n\n", len(calls), r.origin())
	} else {
		calls[0].head += r.origin()
	}
	var parts []string
	for _, c := range calls {
		parts = append(parts, c.head)
		if c.detail != "" {
			parts = append(parts, markup.Fence(c.syntax, c.detail))
		}
	}
	below := remarks(r.Proposals)
	if text := lead + strings.Join(parts, "\n\n") + below; r.fits(text) {
		return text, nil
	}
	whole := inFull(calls)
	end := "\n\n⚠️ This is only the start. **Read the file above** for all " +
		human.Size(int64(len(whole))) + "." + below
	room := excerptBytes
	for room > 0 && !r.fits(lead+excerpt(calls, room)+end) {
		room /= 2
	}
	name := cmp.Or(first.Request.Tool, "request") + ".txt" // Phones can open that kind.
	return lead + excerpt(calls, room) + end, &tools.File{Name: name, Data: []byte(whole)}
}

// excerpt returns Markdown with about the first room bytes of what the calls do.
func excerpt(calls []shown, room int) string {
	if c := calls[0]; len(calls) == 1 {
		lines := strings.SplitN(clip.Head(c.detail, room), "\n", excerptLines+1)
		return c.head + "\n\n" + markup.Fence(c.syntax, strings.Join(lines[:min(len(lines), excerptLines)], "\n")+"\n…")
	}
	var heads strings.Builder
	for _, c := range calls[:min(len(calls), maxListed)] {
		if heads.Len() <= room {
			heads.WriteString(c.head + "\n")
		}
	}
	return strings.TrimSuffix(heads.String(), "\n")
}

// inFull returns plain text with all that the calls do.
func inFull(calls []shown) string {
	if len(calls) == 1 && calls[0].detail != "" {
		return calls[0].detail + "\n"
	}
	var all strings.Builder
	for _, c := range calls {
		fmt.Fprintf(&all, "%s\n%s\n\n", markup.Plain(c.head), c.detail)
	}
	return all.String()
}

// origin says who asks, and whether they have asked before.
func (r Request) origin() string {
	text := r.askedBy("\n")
	if slices.ContainsFunc(r.Proposals, func(p *journal.Proposal) bool { return p.Renewed }) {
		text += "\n⚠️ This changed after it was shown, so I am asking again."
	}
	return text
}

// remarks is what Sayso itself adds below the calls.
func remarks(proposals []*journal.Proposal) (text string) {
	var note, reason, uncovered string
	var texts []string
	for _, p := range proposals {
		note, uncovered = cmp.Or(note, p.Request.Note), cmp.Or(uncovered, p.Uncovered)
		reason = cmp.Or(reason, p.Reason)
		texts = append(texts, p.Request.Action, p.Request.Target, p.Request.Detail)
	}
	for _, paragraph := range []string{destinations(proposals[0]), Prose(note), Prose(reason)} {
		if paragraph != "" {
			text += "\n\n" + paragraph
		}
	}
	for _, warning := range []string{lookalike.Warning(texts...), uncovered} {
		if warning != "" {
			text += "\n\n⚠️ " + brief(warning, maxRemark)
		}
	}
	return text
}
