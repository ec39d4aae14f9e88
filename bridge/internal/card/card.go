package card

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const fewOptions = 4 // show as buttons on every platform

// A Request is what one card is to ask.
type Request struct {
	ID, Chat string
	// Proposals are several only if they are all file changes.
	Proposals []*journal.Proposal
	// Asker says whose card it is, as in "a sub-agent: fix the tests", unless it is the chat's own run's.
	Asker string
	// OfferAlways and OfferTask allow those buttons, where the proposals suit them.
	OfferAlways, OfferTask bool
	// ByReply says that only a reply to the card counts as a typed answer.
	ByReply bool
	Private bool
	// Fits reports whether Markdown fits one message.
	Fits func(markdown string) bool
}

// A Layout is a card as it is stored and as it is sent.
type Layout struct {
	Card    record.Card
	Message bridge.Message
	// File, if not nil, goes first. It holds all of what the message has no room for.
	File *tools.File
}

// LayOut words a card.
func LayOut(r Request) Layout {
	switch first := r.Proposals[0]; {
	case first.SignIn != nil:
		return r.signIn(first.SignIn)
	case first.Question != nil:
		return r.question(first.Question)
	}
	return r.approval()
}

func (r Request) approval() Layout {
	text, file := r.approvalText()
	l := Layout{Card: record.Card{Kind: record.Approval, Text: text, Task: r.OfferTask},
		Message: bridge.Message{Text: text}, File: file}
	row := []bridge.Button{r.button("Approve", Approve, bridge.Positive), r.button("Deny", Deny, bridge.Negative)}
	if len(r.Proposals) > 1 {
		row = append(row, r.button("One by one", OneByOne, ""))
	}
	l.Message.Buttons = [][]bridge.Button{row}
	for _, p := range r.Proposals {
		l.Card.Task = l.Card.Task && p.Task
	}
	if l.Card.Task {
		l.Message.Buttons = append(l.Message.Buttons, []bridge.Button{r.button("Allow for this task", Task, "")})
	}
	l.Card.Always = r.grants()
	if len(l.Card.Always) > 0 {
		l.Message.Buttons = append(l.Message.Buttons, []bridge.Button{r.button(AlwaysLabel(l.Card.Always), Always, "")})
	}
	return l
}

// grants returns what Always would grant. It returns nothing if the button's
// label could not name it all, or would hold the word "approve" and so pass for that button.
func (r Request) grants() (grants []approval.Grant) {
	for _, p := range r.Proposals {
		if !r.OfferAlways || len(p.Always) == 0 {
			return nil
		}
		for _, need := range p.Always {
			if !slices.Contains(grants, need) {
				grants = append(grants, need)
			}
		}
	}
	label := AlwaysLabel(grants)
	if utf8.RuneCountInString(label) > MaxLabel || strings.Contains(strings.ToLower(label), "approve") {
		return nil
	}
	return grants
}

// AlwaysLabel is the label of the button that gives these grants.
func AlwaysLabel(grants []approval.Grant) string {
	var names []string
	for _, g := range approval.Keys(grants) {
		names = append(names, markup.Printable(g.Label()))
	}
	label := "Always: " + strings.Join(names, ", ")
	var places []string
	for _, g := range grants {
		if g.At != "" && !g.Mention && !slices.Contains(places, g.At) {
			places = append(places, g.At)
		}
	}
	if len(places) == 0 {
		return label
	}
	const shortEnough = 56 // characters, past which a phone cuts off the end of a button
	if whole := label + " at " + markup.Printable(strings.Join(places, ", ")); len(whole) <= shortEnough {
		return whole
	}
	return label + ", as addressed here"
}

func (r Request) question(q *tools.Question) Layout {
	var l Layout
	text := "❓ " + q.Text + r.askedBy("\n\n")
	if !r.fits(text) {
		text = "❓ " + brief(q.Text, excerptBytes/2) + "\n\nThe whole question is in the file above." + r.askedBy("\n")
		l.File = &tools.File{Name: "question.txt", Data: []byte(q.Text)}
	}
	l.Card = record.Card{Kind: record.Question, Text: text, Options: q.Options}
	l.Message = bridge.Message{Text: text, Question: true}
	switch {
	case !r.Private: // the platform says how to answer there
	case r.ByReply:
		l.Message.Text += "\n\n_To type your answer, reply to this message._"
	default:
		l.Message.Text += "\n\n_You can type your answer._"
	}
	for i, option := range q.Options {
		label := clip.Line(printable(option), MaxLabel)
		l.Message.Choices = append(l.Message.Choices, r.button(label, strconv.Itoa(i), ""))
	}
	if len(q.Options) <= fewOptions {
		l.Message.Buttons, l.Message.Choices = slices.Collect(slices.Chunk(l.Message.Choices, 1)), nil
	}
	return l
}

// signIn shows the link only in a private chat, since whoever opens it connects their own account.
func (r Request) signIn(s *tools.SignInError) Layout {
	text := "🔑 **Sign in to " + Prose(s.Server) + "** so that I can go on." + r.askedBy("\n")
	l := Layout{Card: record.Card{Kind: record.SignIn, Text: text, Server: s.Server}}
	l.Message.Buttons = [][]bridge.Button{{r.button("Not now", Deny, bridge.Negative)}}
	l.Message.Text = text + "\n\n" + SignInSteps(s.URL)
	if !r.Private || !r.fits(l.Message.Text) {
		l.Message.Text = text + "\n\nThe link is for our private chat. If it is not there, send me /mcp in it."
	}
	return l
}

// SignInLink is the message for a private chat that goes with a group's sign-in card.
func SignInLink(s *tools.SignInError) string {
	return "🔑 **Sign in to " + Prose(s.Server) + "**, for your request in a group.\n\n" + SignInSteps(s.URL)
}

// SignInSteps says how to sign in at a link.
func SignInSteps(link string) string {
	link = strings.NewReplacer("<", "%3C", ">", "%3E", "\\", "%5C", "&", "&amp;").Replace(link)
	return "[Open the sign-in page](<" + link + ">)\n\n" +
		"If your browser then ends on a page that does not load, paste that page's address here."
}

func (r Request) askedBy(separator string) string {
	if r.Asker == "" {
		return ""
	}
	return separator + "Asked by " + brief(r.Asker, maxTarget)
}
