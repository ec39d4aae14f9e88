package chat

import (
	"context"
	"reflect"
	"slices"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/platform"
	"github.com/sayso/sayso/internal/record"
	"github.com/sayso/sayso/tools"
)

const (
	maxParts = 8 // messages of one answer; a longer one comes as a file
	maxNews  = 10
	maxItem  = 1500 // bytes of one piece of news
)

// A tx is a transaction under way: the chat as it will be, and all that is stored with it.
type tx struct {
	loop    *loop
	cfg     *Config
	chat    record.Chat
	change  record.Change
	effects []func()
}

// update runs one transaction on the chat. While the store fails it holds on, so it fails only once ctx has ended.
func (l *loop) update(ctx context.Context, edit func(*tx)) error {
	tx := &tx{loop: l, cfg: l.cfg, chat: l.chat}
	// These slices are changed in place. All others are replaced.
	tx.chat.Others = slices.Clone(l.chat.Others)
	tx.chat.Waits = slices.Clone(l.chat.Waits)
	tx.chat.News = slices.Clone(l.chat.News)
	edit(tx)
	tx.chat.Card, tx.change.Key = record.Outline(&tx.chat), l.key
	if !reflect.DeepEqual(tx.chat, l.stored) {
		tx.change.Chat = &tx.chat
	}
	if err := l.cfg.Store.Retry(ctx, func() error { return l.cfg.Store.Commit(tx.change) }); err != nil {
		return err
	}
	l.chat, l.stored = tx.chat, tx.chat
	consumed := func(a record.Arrival) bool { return slices.Contains(tx.change.Consumed, a.ID) }
	l.queue, l.payloads = slices.DeleteFunc(l.queue, consumed), slices.DeleteFunc(l.payloads, consumed)
	for _, id := range tx.change.Consumed {
		delete(l.readings, id)
	}
	for _, effect := range tx.effects {
		effect()
	}
	return nil
}

// after puts off an effect until the transaction is committed.
func (tx *tx) after(effect func()) { tx.effects = append(tx.effects, effect) }

func (tx *tx) consume(arrivals ...record.Arrival) {
	for _, a := range arrivals {
		tx.change.Consumed = append(tx.change.Consumed, a.ID)
	}
}

func (tx *tx) setTag(tag, value string) {
	if tx.change.Tags == nil {
		tx.change.Tags = map[string]string{}
	}
	tx.change.Tags[tag] = value
}

// addNews keeps something for the model to read with the next request.
func (tx *tx) addNews(text string, outside bool) {
	tx.chat.News = append(tx.chat.News[max(len(tx.chat.News)-maxNews+1, 0):], record.News{Text: clip.Head(text, maxItem), Outside: outside})
}

// post puts one row in the outbox.
func (tx *tx) post(p record.Post) {
	p.To = tx.chat.At
	p.Message.Nonce = record.NewID()
	p.Message.Text = tx.cfg.Sender.Hide(p.Message.Text)
	if tx.chat.At.Private {
		p.Message.ReplyTo, p.Message.Notify = "", platform.User{}
	}
	tx.change.Posts = append(tx.change.Posts, p)
}

// postDroppable posts what /stop drops if it is still unsent.
func (tx *tx) postDroppable(m platform.Message) {
	tx.post(record.Post{Tag: droppableTag(tx.chat.Key), Droppable: true, Message: m})
}

func droppableTag(chat string) string { return "droppable:" + chat }

// dropUnsent withdraws the chat's unsent files and the rest of its long answers. It reports whether one was holding the chat up.
func (tx *tx) dropUnsent() bool {
	tag, at := droppableTag(tx.chat.Key), tx.chat.At
	tx.change.Withdrawn = tag
	tx.after(func() { tx.cfg.Sender.Withdrawn(at, tag) })
	next, _ := tx.cfg.Store.NextPost(at.Lane()) // this only decides how the reply is worded
	return next != nil && next.Tag == tag
}

func (tx *tx) fits(markdown string) bool { return len(tx.cfg.Sender.Split(tx.chat.At, markdown)) == 1 }

// say posts a message of any length. Its first part rings, and its last has the buttons.
func (tx *tx) say(m platform.Message) {
	parts := tx.cfg.Sender.Split(tx.chat.At, m.Text)
	var whole *tools.File
	if len(parts) > maxParts {
		parts = []string{parts[0], textAnswerInFile}
		whole = &tools.File{Name: "answer.md", Data: []byte(tx.cfg.Sender.Hide(m.Text))}
	}
	for i, text := range parts {
		part := platform.Message{Text: text, Answers: m.Answers, Personal: m.Personal}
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
		tx.postDroppable(platform.Message{File: whole, Answers: m.Answers, Personal: m.Personal})
	}
}
