package intake

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
)

const maxFiles = 10 // in one message

// triggerPath matches the secret part of a trigger's address, which a quoted message may hold.
var triggerPath = regexp.MustCompile(`/hooks/[A-Z2-7]{26}`)

func hideTriggers(text string) string { return triggerPath.ReplaceAllString(text, "/hooks/[secret]") }

// A Downloader is the platform that a message came from.
type Downloader interface {
	Traits() bridge.Traits
	Download(ctx context.Context, ref string) (io.ReadCloser, error)
}

// A Reader turns messages into input for the model.
type Reader struct {
	// Transcribe turns speech into text. The size is 0 if it is not known.
	Transcribe func(ctx context.Context, name string, audio io.Reader, size int64) (string, error)
	Log        *slog.Logger
}

// A Place is where a message is read.
type Place struct {
	Platform Downloader
	// Workspace keeps what is sent, unless it is "". NoWorkspace then says why not.
	Workspace, Folder string
	NoWorkspace       error
	// Member says that the sender is one, so the workspace has a limit.
	Member bool
	// Saved is told the path of each file that has been kept.
	Saved func(ctx context.Context, path string)
	// Blind returns the name of the chat's model if that cannot see pictures.
	Blind func(context.Context) string
}

// A Reading is a message as the model gets it.
type Reading struct {
	agent.Input
	// Usable is false if nothing of the message can be passed on.
	Usable bool
	// Problems tells the sender, in plain text, what could not be passed on.
	Problems string
	// Spoken is what the sender said in a voice note.
	Spoken string
}

// A draft is a Reading while its pieces are being read.
type draft struct {
	reader   *Reader
	place    Place
	input    agent.Input
	lines    []string
	problems []string
	spoken   string
	// said is the sender's own words, and passedOn is what others wrote and the model cannot have.
	said, passedOn []string
	files          int
	forwarded      bool // the piece that is being read is a forward
}

// Read fetches and converts all that a message holds.
func (r *Reader) Read(ctx context.Context, at Place, m Message) Reading {
	first := m[0]
	d := draft{reader: r, place: at, input: agent.Input{Refs: m.IDs(), Time: first.Received}}
	for _, a := range m.Current() {
		d.add(ctx, a)
	}
	reading := Reading{Input: d.input, Spoken: d.spoken, Problems: strings.Join(slices.Compact(d.problems), "\n")}
	reading.Text = hideTriggers(strings.Join(d.lines, "\n"))
	reading.Authors.Said = hideTriggers(strings.Join(d.said, "\n"))
	reading.Authors.Links = hideTriggers(place.Links(strings.Join(d.passedOn, "\n")))
	reading.Usable = strings.TrimSpace(reading.Text) != ""
	switch {
	case reading.Problems != "":
		reading.Text += "\n[Not all of this message could be passed on. The user was told: " + reading.Problems + "]"
	case !reading.Usable:
		reading.Problems = "I am here. What would you like?"
	}
	if e := first.Event; !e.At.Private && first.JobEnd == nil {
		reading.Text = Name(e.From) + ": " + reading.Text
	}
	return reading
}

// Name is what a person is called in a prompt or on a card.
func Name(u bridge.User) string { return clip.Line(cmp.Or(u.Name, u.ID), 40) }

// Correction tells the model of an edit to a message that it has already read.
func Correction(e bridge.Event) string {
	return "[Edited an earlier message. Do nothing again just because of that. It now reads:]\n" + hideTriggers(e.Text)
}

func (d *draft) add(ctx context.Context, a record.Arrival) {
	e := a.Event
	switch {
	case a.JobEnd != nil:
		const ended = "[Background job %s ended: %s. Tell the user how it went. Its command and last output:]"
		d.lines = append(d.lines, fmt.Sprintf(ended, a.JobEnd.Job, a.JobEnd.Status),
			window.Outside("$ "+e.Text+"\n"+a.JobEnd.Output))
		d.input.Outside = true
		return
	case e.Edited:
		d.lines, d.said = append(d.lines, Correction(e)), append(d.said, e.Text)
		return
	case e.Quote != nil:
		d.addQuote(e)
	}
	if e.Text != "" {
		d.lines, d.said = append(d.lines, e.Text), append(d.said, e.Text)
	}
	if e.Unsupported != "" {
		d.problems = append(d.problems, "I cannot read "+e.Unsupported+". Text, photos, voice notes and files work.")
	}
	d.forwarded = e.Quote != nil && e.Quote.Forwarded
	for _, file := range e.Files {
		file.Quoted = file.Quoted || d.forwarded
		d.files++
		if d.files > maxFiles {
			d.problems = append(d.problems, fmt.Sprintf("I take %d files at a time. Send the rest again.", maxFiles))
		} else if err := d.addFile(ctx, file); err != nil {
			d.problems = append(d.problems, fmt.Sprintf("I could not use %s: %v", clip.Line(file.Name, 80), err))
		}
	}
}

func (d *draft) addQuote(e bridge.Event) {
	q, how := e.Quote, "Replying to "
	if q.Forwarded {
		how = "Forwarded from "
	}
	if q.Text != "" || len(e.Files) > 0 { // a forward may be a picture alone
		d.lines = append(d.lines, "["+how+clip.Line(cmp.Or(q.Author, "someone"), 64)+"]")
	}
	if q.Text != "" {
		d.lines = append(d.lines, window.Outside(q.Text))
	}
	d.input.Outside = true
	if q.Forwarded || !e.At.Private { // In a private chat, a reply is mostly to what the model wrote.
		d.passedOn = append(d.passedOn, q.Text)
	}
}
