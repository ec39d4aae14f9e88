package chat

import (
	"context"
	"reflect"
	"slices"

	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
)

const (
	maxNews = 10
	maxItem = 1500 // bytes of one piece of news
)

// A tx is a transaction under way: the chat as it will be, and all that is stored with it.
type tx struct {
	loop    *loop
	cfg     *Config
	chat    *record.Chat
	change  record.Change
	effects []func()
}

// update runs one transaction on the chat. It keeps trying while the store fails, so it fails only once ctx has ended.
func (l *loop) update(ctx context.Context, edit func(*tx)) error {
	tx := &tx{loop: l, cfg: l.cfg, chat: new(*l.chat)}
	// A transaction may change these slices in place. It must replace any other.
	tx.chat.Others = slices.Clone(l.chat.Others)
	tx.chat.Waits = slices.Clone(l.chat.Waits)
	tx.chat.News = slices.Clone(l.chat.News)
	tx.chat.Chains = slices.Clone(l.chat.Chains)
	edit(tx)
	tx.tidyChains()
	tx.chat.Card, tx.change.Key = record.Outline(tx.chat), l.key
	if !reflect.DeepEqual(tx.chat, l.stored) {
		tx.change.Chat = tx.chat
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

// changeUnstored changes the chat in memory only. The next transaction stores the change.
// It is for what a restart would work out again, and edit must replace any slice that it changes.
func (l *loop) changeUnstored(edit func(*record.Chat)) {
	l.chat = new(*l.chat)
	edit(l.chat)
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
