package bridge

import (
	"slices"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/tools"
)

// asideLength is the bytes from which what a model says beside its calls is
// worth a message. Shorter remarks show only as progress.
const asideLength = 280

// A tx is a transaction under way: the chat as it will be, and all that is
// stored with it. Its slices are shared with the old state, so they are replaced, never changed.
type tx struct {
	Chat
	session *session
	change  Change
}

func (tx *tx) consume(arrivals ...Arrival) {
	for _, a := range arrivals {
		tx.change.Consumed = append(tx.change.Consumed, a.ID)
	}
}

// post puts one row in the outbox.
func (tx *tx) post(p Post) {
	hide := tx.session.cfg.Secrets.Hide
	p.To, p.Message.Nonce, p.Message.Text = tx.At, newID(), hide(p.Message.Text)
	if f := p.Message.File; f != nil {
		p.Message.File = &tools.File{Name: f.Name, Data: []byte(hide(string(f.Data)))}
	}
	tx.change.Posts = append(tx.change.Posts, p)
}

// say posts a message of any length. Its first part rings, and its last has the buttons.
func (tx *tx) say(m Message) {
	parts := tx.session.link.split(m.Text)
	for i, text := range parts {
		part := Message{Text: text, Ring: m.Ring && i == 0, Answers: m.Answers, Personal: m.Personal}
		if i == len(parts)-1 {
			part.Choices, part.Buttons = m.Choices, m.Buttons
		}
		tx.post(Post{Message: part})
	}
}

// record stores an agent's step along with what the chat sees of it.
func (tx *tx) record(step agent.Step) {
	tx.change.Steps = append(tx.change.Steps, step)
	tx.change.Consumed = append(tx.change.Consumed, step.Consumed...)
	for _, u := range step.Usage {
		tx.Run.Usage.Add(u)
		tx.session.cfg.Meter.ModelCalled(u)
	}
	for _, f := range step.Files {
		tx.post(Post{Message: Message{File: &f}})
	}
	for _, e := range step.Entries {
		tx.Run.Begun, tx.Run.Crashes = true, 0
		switch {
		case e.Kind == journal.Proposed:
			tx.offer(step.Conversation, e)
		case e.Kind == journal.Finished:
			tx.Run.Calls++
			if !slices.Contains(tx.Run.Tools, e.Result.Tool) && len(tx.Run.Tools) <= maxNamedTools {
				tx.Run.Tools = append(slices.Clip(tx.Run.Tools), e.Result.Tool)
			}
		case step.Child:
		case e.Kind == journal.Assistant && (len(e.Reply.Calls) == 0 || len(e.Text) >= asideLength):
			tx.say(Message{Text: e.Text, Ring: len(e.Reply.Calls) == 0})
		case e.Kind == journal.Ended:
			tx.endRun(e)
		}
	}
	for _, notice := range step.Notices {
		tx.say(Message{Text: markup.Escape(notice)})
	}
}

func (tx *tx) endRun(end journal.Entry) {
	ended := tx.Run
	tx.Run = run{}
	tx.session.cfg.Meter.RunEnded(string(end.Outcome))
	tx.session.cfg.Log.Debug("a run ended", "chat", tx.Key, "run", ended.ID, "outcome", end.Outcome)
	if end.Outcome == journal.Failed {
		tx.Failed = run{ID: ended.ID, By: ended.By, Compact: ended.Compact}
		tx.say(Message{Text: "⚠️ " + markup.Escape(end.Text), Ring: true,
			Buttons: [][]Button{{tx.button("Retry", "retry", ended.ID)}}})
	}
	tx.closeProgress(ended, receipt(ended, end.Outcome))
}

// closeProgress turns a run's progress message into text, or removes it if there is none.
func (tx *tx) closeProgress(r run, text string) {
	tx.session.lanes.wake(tx.At.Lane(), func(l *lane) { l.hide(r.ID) })
	switch {
	case r.ID == "" || time.Since(r.Started) < showAfter: // hidden before it could show
	case text == "":
		tx.post(Post{Op: opDelete, Tag: r.ID})
	default:
		tx.post(Post{Op: opEdit, Tag: r.ID, Message: Message{Text: text}})
	}
}

// renew starts a new conversation.
func (tx *tx) renew() {
	tx.Conversation, tx.Began, tx.Failed = newID(), time.Now(), run{}
	tx.Grants = slices.DeleteFunc(slices.Clone(tx.Grants), func(g approval.Grant) bool { return g.Scope == approval.FilesScope })
}
