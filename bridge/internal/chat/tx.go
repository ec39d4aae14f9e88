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
	tx := l.begin()
	edit(tx)
	return l.commit(ctx, tx)
}

// tend is update for a chore that mostly finds nothing to do, and then costs no write.
func (l *loop) tend(ctx context.Context, chore func(*tx)) {
	tx := l.begin()
	if chore(tx); !reflect.ValueOf(tx.change).IsZero() || !reflect.DeepEqual(tx.chat, l.chat) {
		_ = l.commit(ctx, tx)
	}
}

func (l *loop) begin() *tx {
	tx := &tx{loop: l, cfg: l.cfg, chat: new(*l.chat)}
	// A transaction may change these slices in place. It must replace any other.
	tx.chat.Others = slices.Clone(l.chat.Others)
	tx.chat.Waits = slices.Clone(l.chat.Waits)
	tx.chat.News = slices.Clone(l.chat.News)
	tx.chat.Chains = slices.Clone(l.chat.Chains)
	return tx
}

func (l *loop) commit(ctx context.Context, tx *tx) error {
	tidyChains(tx)
	if tx.change.Key = l.key; !reflect.DeepEqual(tx.chat, l.stored) {
		tx.change.Chat = tx.chat
	}
	if err := l.cfg.Store.Retry(ctx, func() error { return l.cfg.Store.Commit(tx.change) }); err != nil {
		return err
	}
	l.chat, l.stored = tx.chat, tx.chat
	l.queue.drop(tx.change.Consumed)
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

func (tx *tx) setValue(scope, key, value string) {
	tx.change.Values = append(tx.change.Values, record.Value{Scope: scope, Key: key, Value: value})
}

// addNews keeps something for the model to read with the next request.
func (tx *tx) addNews(n record.News) {
	if n.Text = clip.Head(n.Text, maxItem); n.Text != "" {
		tx.chat.News = append(tx.chat.News[max(len(tx.chat.News)-maxNews+1, 0):], n)
	}
}
