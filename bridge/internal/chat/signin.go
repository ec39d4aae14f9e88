package chat

import (
	"context"
	"slices"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/tools"
)

const (
	// SignInScope holds the chats that wait for a sign-in to the server whose name follows it.
	SignInScope = "sign-in:"
	// privateTag, followed by a person's key, holds the id of their private chat with the bot.
	privateTag = "private:"
)

// notePrivate remembers, once, whose private chat this is.
func (tx *tx) notePrivate(person bridge.User) {
	if tx.chat.At.Private && tx.chat.Person == "" {
		tx.chat.Person = person.ID
		tx.setTag(privateTag+record.UserKey(tx.chat.At, person), tx.chat.At.Chat)
	}
}

// awaitSignIn has the chat told when a sign-in is done. A card in a group cannot
// show the link, so that goes to the asker's private chat, if they have one.
func (tx *tx) awaitSignIn(asker bridge.User, s *tools.SignInError) {
	at := tx.chat.At
	tx.change.Values = append(tx.change.Values, record.JSONValue(SignInScope+s.Server, tx.chat.Key, at))
	if at.Private {
		return
	}
	private, _ := tx.cfg.Store.Tagged(privateTag + record.UserKey(at, asker)) // The card also says how to ask for the link.
	if text := card.SignInLink(s); private != "" && tx.fits(text) {
		tx.change.Posts = append(tx.change.Posts, record.Post{To: bridge.Address{Platform: at.Platform, Chat: private, Private: true},
			Message: bridge.Message{Text: tx.cfg.Sender.Hide(text), Ring: true, Nonce: record.NewID()}})
	}
}

// signedIn lets the runs go on that waited for a server.
func (l *loop) signedIn(ctx context.Context, a record.Arrival) {
	_ = l.update(ctx, func(tx *tx) {
		tx.consume(a)
		for _, w := range slices.Clone(tx.chat.Waits) {
			if findWait(tx.chat, w.ID).Card != nil && w.Card.Server == a.SignedIn {
				tx.decide(w, rootOf(tx.chat, w.Run).By, journal.Decision{Approved: true}, "", card.SignedIn())
			}
		}
	})
}
