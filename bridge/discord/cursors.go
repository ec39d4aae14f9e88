package discord

import (
	"log/slog"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge"
)

const (
	maxCursors = 1000
	// saveEvery spares the disk a write for each message that is not for the bot.
	saveEvery = time.Minute
)

// A cursor says up to which message a chat has been read.
type cursor struct {
	at, saved snowflake // every message up to at is dealt with
	// fetched is the last message that a backfill dealt with; the gateway may still bring it.
	fetched snowflake
	// behind says that messages after at may have been missed, so only a backfill may advance it.
	behind bool
	// failures counts backfills that failed in a row; the next is not due before retry.
	failures int
	retry    time.Time
}

// cursors follows the maxCursors admitted chats that were active last.
type cursors struct {
	in     bridge.Inbox
	log    *slog.Logger
	byChat map[string]*cursor
	due    <-chan time.Time // fires when a chat may need a backfill
}

func (cs *cursors) load() error {
	stored, err := cs.in.Recall()
	for key, value := range stored {
		if chat, ok := strings.CutPrefix(key, bridge.CursorPrefix); ok {
			at := parseSnowflake(value)
			cs.byChat[chat] = &cursor{at: at, saved: at}
		}
	}
	return err
}

func (cs *cursors) has(chat string) bool { return cs.byChat[chat] != nil }

func (cs *cursors) fetched(chat string, id snowflake) bool {
	c := cs.byChat[chat]
	return c != nil && id <= c.fetched
}

// follow notes that the inbox has stored event id of an admitted chat.
func (cs *cursors) follow(chat string, id snowflake) {
	if !cs.has(chat) {
		if len(cs.byChat) >= maxCursors {
			cs.forget(cs.quietest())
		}
		cs.byChat[chat] = &cursor{}
	}
	if c := cs.byChat[chat]; !c.behind {
		c.at = max(c.at, id)
		cs.save(chat)
	}
}

// passed notes a message that needs nothing more.
func (cs *cursors) passed(chat string, id snowflake) {
	if c := cs.byChat[chat]; c != nil && !c.behind {
		c.at = max(c.at, id)
		if c.at.time().Sub(c.saved.time()) >= saveEvery {
			cs.save(chat)
		}
	}
}

// missed leaves a message to the backfill.
func (cs *cursors) missed(chat string, id snowflake) {
	if c := cs.byChat[chat]; c != nil {
		c.at, c.behind = min(c.at, id-1), true
		cs.due = time.After(backfillPace)
	}
}

// fallBehind leaves all chats to the backfill.
func (cs *cursors) fallBehind() {
	for _, c := range cs.byChat {
		c.behind = true
	}
	cs.due = time.After(0)
}

// next returns the chat to backfill now, the one active last. If there is
// none, it returns "" and sets due for when there may be.
func (cs *cursors) next() (chat string) {
	var soonest time.Time
	now := time.Now()
	for id, c := range cs.byChat {
		switch {
		case !c.behind:
		case c.retry.After(now):
			if soonest.IsZero() || c.retry.Before(soonest) {
				soonest = c.retry
			}
		case chat == "" || c.at > cs.byChat[chat].at:
			chat = id
		}
	}
	cs.due = nil
	if chat == "" && !soonest.IsZero() {
		cs.due = time.After(soonest.Sub(now))
	}
	return chat
}

func (cs *cursors) quietest() (chat string) {
	for id, c := range cs.byChat {
		if chat == "" || c.at < cs.byChat[chat].at {
			chat = id
		}
	}
	return chat
}

func (cs *cursors) save(chat string) {
	if c := cs.byChat[chat]; c != nil && c.at != c.saved && cs.remember(chat, c.at.String()) {
		c.saved = c.at
	}
}

func (cs *cursors) forget(chat string) {
	delete(cs.byChat, chat)
	cs.remember(chat, "")
}

func (cs *cursors) remember(chat, value string) bool {
	err := cs.in.Remember(bridge.CursorPrefix+chat, value)
	if err != nil {
		cs.log.Warn("cannot store where a Discord chat left off", "chat", chat, "error", err)
	}
	return err == nil
}
