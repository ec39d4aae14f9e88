package agent

import (
	"cmp"
	"context"
	"time"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/tools"
)

// An inbox is the part of a Host that messages come from.
type inbox interface {
	Receive(ctx context.Context) []Input
	Settings(ctx context.Context) (Settings, error)
}

// An intake brings messages into a conversation.
type intake struct {
	conv *conversation
	host inbox
	// brief is the only message that a sub-agent gets.
	brief string
}

// mail is messages that are not on record yet, with the time zone in which to date them.
type mail struct {
	inputs []Input
	zone   string
}

// record commits the messages that have arrived.
func (in intake) record(ctx context.Context) error {
	arrived := in.receive(ctx)
	if len(arrived.inputs) == 0 || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var step Step
	arrived.addTo(&step, in.conv)
	return in.conv.commit(ctx, step)
}

func (in intake) receive(ctx context.Context) (m mail) {
	switch {
	case !in.conv.child:
		m.inputs = in.host.Receive(ctx)
	case in.conv.log.Last == 0:
		m.inputs = []Input{{Text: in.brief}}
	}
	if len(m.inputs) > 0 {
		s, _ := in.host.Settings(ctx) // Messages are recorded in any case. The next step meets the error again.
		m.zone = s.Zone
	}
	return m
}

// addTo gives a step an entry for each message, and saves their pictures.
func (m mail) addTo(step *Step, conv *conversation) {
	for _, in := range m.inputs {
		e := journal.Entry{Seq: conv.log.Last + 1 + len(step.Entries), Kind: journal.User, Text: in.Text,
			Outside: in.Outside, Sent: localTime(cmp.Or(in.Time, time.Now()), m.zone)}
		if a := in.Authors; in.Outside || a.Said != in.Text || a.Sender != "" || len(a.Files) > 0 {
			e.Authors = &a
		}
		if !conv.attach(&e, in.Images) {
			step.Notices = append(step.Notices, "A picture could not be saved. Please send it again.")
		}
		step.Entries, step.Consumed = append(step.Entries, e), append(step.Consumed, in.Refs...)
	}
}

func localTime(t time.Time, zone string) string {
	t = t.In(tools.Location(zone))
	return t.Format("Monday 2006-01-02 15:04 ") + cmp.Or(zone, t.Format("MST"))
}
