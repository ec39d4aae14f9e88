package agent

import (
	"slices"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

// Text leaves the agent for a model (hideRequest) or for the host (hideStep
// and conversation.observe). Whatever is cut before that is hidden before the cut, since
// part of a secret would not be recognised. A call's arguments are stored and
// executed as the model wrote them, so that hiding changes nobody's data.

func hideRequest(s secret.Set, req providers.Request) providers.Request {
	req.System, req.Messages, req.Tools = s.Hide(req.System), slices.Clone(req.Messages), slices.Clone(req.Tools)
	for i := range req.Messages {
		m := &req.Messages[i]
		m.Text, m.Calls = s.Hide(m.Text), slices.Clone(m.Calls)
		for j := range m.Calls {
			hideEach(s, &m.Calls[j].Arguments)
		}
	}
	for i := range req.Tools {
		t := &req.Tools[i]
		t.Description = s.Hide(t.Description)
		// A schema without a secret is not copied for each request.
		if hidden := s.Hide(string(t.Schema)); hidden != string(t.Schema) {
			t.Schema = []byte(hidden)
		}
	}
	return req
}

func hideStep(s secret.Set, step *Step) {
	for i := range step.Entries {
		e := &step.Entries[i]
		e.Text = s.Hide(e.Text)
		if a := e.Authors; a != nil {
			hideEach(s, &a.Said, &a.Links)
		}
		if d := e.Decision; d != nil {
			hideEach(s, &d.Said)
		}
		if r := e.Result; r != nil {
			r.Followed = hideAll(s, r.Followed)
		}
		if p := e.Proposal; p != nil {
			p.Request, p.Question = hideCard(s, p.Request), hideQuestion(s, p.Question)
			p.Uncovered = s.Hide(p.Uncovered)
		}
	}
	for i := range step.Spawned {
		hideEach(s, &step.Spawned[i].Brief)
	}
	step.Notices, step.Remembered = hideAll(s, step.Notices), hideAll(s, step.Remembered)
}

func hideCard(s secret.Set, r approval.Request) approval.Request {
	hideEach(s, &r.Action, &r.Target, &r.Detail, &r.Why)
	r.Command, r.Reach.Places = nil, slices.Clone(r.Reach.Places)
	for i := range r.Reach.Places {
		hideEach(s, &r.Reach.Places[i].Name)
	}
	return r
}

func hideQuestion(s secret.Set, q *tools.Question) *tools.Question {
	if q == nil {
		return nil
	}
	return &tools.Question{Text: s.Hide(q.Text), Options: hideAll(s, q.Options)}
}

func hideAll(s secret.Set, texts []string) (hidden []string) {
	for _, text := range texts {
		hidden = append(hidden, s.Hide(text))
	}
	return hidden
}

func hideEach(s secret.Set, texts ...*string) {
	for _, text := range texts {
		*text = s.Hide(*text)
	}
}

// A relay passes a streamed reply on to the host, and holds back what may be the start of a secret.
type relay struct {
	conv           *conversation
	text, thinking *secret.Writer
}

func newRelay(conv *conversation) *relay {
	return &relay{conv, conv.secrets.Writer(chunks{conv, TextChunk}), conv.secrets.Writer(chunks{conv, ThinkingChunk})}
}

func (l *relay) pass(e providers.Event) {
	switch e.Kind {
	case providers.TextChunk:
		_, _ = l.text.Write([]byte(e.Text))
	case providers.TextDiscard:
		*l = *newRelay(l.conv)
		l.conv.observe(Event{Type: TextDiscard})
	case providers.ThinkingStart:
		l.conv.observe(Event{Type: ThinkingStart})
	case providers.ThinkingChunk:
		_, _ = l.thinking.Write([]byte(e.Text))
	case providers.ThinkingComplete:
		_ = l.thinking.Flush()
		l.conv.observe(Event{Type: ThinkingComplete, Text: e.Text})
	}
}

// chunks makes an event of each write. It never fails.
type chunks struct {
	conv *conversation
	as   EventType
}

func (c chunks) Write(p []byte) (int, error) {
	c.conv.observe(Event{Type: c.as, Text: string(p)})
	return len(p), nil
}
