package chat

import (
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/tools"
)

const maxParts = 8 // messages of one answer; a longer one comes as a file

// post puts one row in the outbox.
func (tx *tx) post(p record.Post) {
	p.To = tx.chat.At
	p.Message.Nonce = record.NewID()
	p.Message.Text = tx.cfg.Sender.Hide(p.Message.Text)
	if tx.chat.At.Private {
		p.Message.ReplyTo, p.Message.Notify = "", bridge.User{}
	}
	tx.change.Posts = append(tx.change.Posts, p)
}

// postDroppable posts what /stop drops if it is still unsent.
func (tx *tx) postDroppable(m bridge.Message) {
	tx.post(record.Post{Tag: droppableTag(tx.chat.Key), Droppable: true, Message: m})
}

func droppableTag(chat string) string { return "droppable:" + chat }

// dropUnsent withdraws the chat's unsent files and the rest of its long answers.
// It reports whether one of those was being sent.
func (tx *tx) dropUnsent() bool {
	tag, at := droppableTag(tx.chat.Key), tx.chat.At
	tx.change.Withdrawn = tag
	tx.after(func() { tx.cfg.Sender.Withdrawn(at, tag) })
	next, _ := tx.cfg.Store.NextPost(at.Lane()) // this only decides how the reply is worded
	return next != nil && next.Tag == tag
}

func (tx *tx) fits(markdown string) bool { return len(tx.cfg.Sender.Split(tx.chat.At, markdown)) == 1 }

// say posts a message of any length. Its first part rings, and its last has the buttons.
func (tx *tx) say(m bridge.Message) {
	parts := tx.cfg.Sender.Split(tx.chat.At, m.Text)
	var whole *tools.File
	if len(parts) > maxParts {
		parts = []string{parts[0], textAnswerInFile}
		whole = &tools.File{Name: "answer.md", Data: []byte(tx.cfg.Sender.Hide(m.Text))}
	}
	for i, text := range parts {
		part := bridge.Message{Text: text, Answers: m.Answers, Personal: m.Personal}
		if i == len(parts)-1 {
			part.Choices, part.Buttons = m.Choices, m.Buttons
		}
		if i > 0 {
			tx.postDroppable(part)
			continue
		}
		part.Ring = m.Ring
		part.ReplyTo = m.ReplyTo
		part.Notify = m.Notify
		tx.post(record.Post{Message: part})
	}
	if whole != nil {
		tx.postDroppable(bridge.Message{File: whole, Answers: m.Answers, Personal: m.Personal})
	}
}
