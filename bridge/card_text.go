package bridge

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const (
	footerRoom   = 400 // characters kept free on a card, for who decided what
	maxTarget    = 120 // characters on its first line
	excerptLines = 15
	excerptBytes = 600
)

// layOut words a card. What does not fit comes back as a file that holds it all.
func layOut(p *journal.Proposal, child bool, fits func(string) bool) (text string, file *tools.File) {
	if q := p.Question; q != nil {
		if text = "❓ " + q.Text; fits(text) {
			return text, nil
		}
		return "❓ " + markup.Escape(clip.Line(q.Text, excerptBytes/2)) + "\n\nThe whole question is in the file above.",
			&tools.File{Name: "question.txt", Data: []byte(q.Text)}
	}
	r := p.Request
	target, detail := markup.Visible(r.Target), strings.TrimRight(markup.Visible(r.Detail), "\n")
	oneLine := func(s string) bool { return utf8.RuneCountInString(s) <= maxTarget && !strings.ContainsAny(s, "\n\t") }
	switch {
	case target == "" && oneLine(detail):
		target, detail = detail, ""
	case !oneLine(target):
		target, detail = clip.Line(target, maxTarget), strings.TrimSpace(target+"\n\n"+detail)
	}
	head := "**" + markup.Escape(clip.Line(markup.Visible(r.Action), maxTarget)) + "**"
	if target != "" {
		head += " " + markup.Code(target)
	}
	if child {
		head += "\nAsked by a sub-agent."
	}
	if p.Renewed {
		head += "\n⚠️ This changed after it was shown, so I am asking again."
	}
	if detail == "" {
		return head, nil
	}
	if text = head + "\n\n" + markup.Fence(r.Syntax, detail); fits(text) {
		return text, nil
	}
	lines := strings.SplitN(clip.Head(detail, excerptBytes), "\n", excerptLines+1)
	excerpt := strings.Join(lines[:min(len(lines), excerptLines)], "\n") + "\n…"
	return head + "\n\n" + markup.Fence(r.Syntax, excerpt) + "\n\n⚠️ This is only the start. **Read the file above** for all " + clip.Size(int64(len(detail))) + ".",
		&tools.File{Name: cmp.Or(r.Tool, "request") + ".txt", Data: []byte(detail + "\n")} // phones open .txt
}
