package discord

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	backfillPace = 100 * time.Millisecond // between chats
	pageSize     = 100
	// maxPages are read at a time; then events that are waiting get their turn.
	maxPages = 10
	// backfillReach stays within the week for which the hub knows a repeat.
	backfillReach = 6 * 24 * time.Hour
)

// backfill catches up with one chat that is behind.
func (l *listener) backfill(ctx context.Context) {
	if chat := l.cursors.next(); chat != "" {
		l.catchUp(ctx, chat, math.MaxUint64)
		l.cursors.due = time.After(backfillPace)
	}
}

// catchUp delivers what a chat that is behind got before the live event with
// id until, so that order is kept. If it fails, the chat stays behind.
func (l *listener) catchUp(ctx context.Context, chat string, until snowflake) {
	c := l.cursors.byChat[chat]
	if c == nil || !c.behind || c.retry.After(time.Now()) {
		return
	}
	var err error
	for page := 0; page < maxPages && c.behind && err == nil; page++ {
		err = l.readPage(ctx, chat, c, until)
	}
	l.cursors.save(chat)
	switch {
	case err == nil:
		c.failures = 0
	case permanent(err):
		l.log.Info("no longer following a Discord chat whose history is out of reach", "chat", chat, "error", err)
		l.cursors.forget(chat)
	case ctx.Err() == nil:
		l.log.Warn("cannot fetch missed Discord messages; will try again", "chat", chat, "error", err)
		c.failures++
		c.retry = time.Now().Add(pause(err, c.failures))
	}
}

// readPage delivers the oldest messages after the cursor.
func (l *listener) readPage(ctx context.Context, chat string, c *cursor, until snowflake) error {
	after := max(c.at, snowflakeAt(time.Now().Add(-backfillReach)))
	var page []message
	limited, cancel := context.WithTimeout(ctx, promptTimeout)
	defer cancel()
	path := fmt.Sprintf("/channels/%s/messages?after=%s&limit=%d", chat, after, pageSize)
	if err := l.api.get(limited, path, &page); err != nil {
		return err
	}
	slices.SortFunc(page, func(a, b message) int { return cmp.Compare(parseSnowflake(a.ID), parseSnowflake(b.ID)) })
	for _, m := range page {
		id := parseSnowflake(m.ID)
		if id >= until {
			c.behind = false // the gateway brings the rest
			return nil
		}
		if m.byPerson() {
			place, err := l.places.channel(ctx, chat)
			if err != nil {
				return err
			}
			if err := l.deliver(ctx, place, m); err != nil {
				return err
			}
		}
		c.at, c.fetched = id, id
	}
	c.behind = len(page) >= pageSize
	return nil
}
