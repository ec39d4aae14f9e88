package chat

import (
	"slices"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/tools"
)

// privateScope holds the id of each person's private chat with the bot, by record.UserKey.
const privateScope = "private-chat"

// notePrivate remembers, once, whose private chat this is.
func notePrivate(tx *tx, person bridge.User) {
	if tx.chat.At.Private && tx.chat.Person == "" {
		tx.chat.Person = person.ID
		tx.setValue(privateScope, record.UserKey(tx.chat.At, person), tx.chat.At.Chat)
	}
}

// awaitSignIn has the chat told when a sign-in is done. A card in a group cannot
// show the link, so that goes to the asker's private chat, if they have one.
func awaitSignIn(tx *tx, asker bridge.User, s *tools.SignInError) {
	at := tx.chat.At
	tx.change.Values = append(tx.change.Values, record.JSONValue(record.SignInScope+s.Server, tx.chat.Key, at))
	if at.Private {
		return
	}
	// If this fails, the card still says how to ask for the link.
	private, _ := tx.cfg.Store.Value(privateScope, record.UserKey(at, asker))
	if text := card.SignInLink(s); private != "" && tx.fits(text) {
		to := bridge.Address{Platform: at.Platform, Chat: private, Private: true}
		tx.change.Posts = append(tx.change.Posts, record.Post{To: to,
			Message: bridge.Message{Text: tx.cfg.Sender.Hide(text), Ring: true, Nonce: record.NewID()}})
	}
}

// signedIn lets the runs go on that waited for a server.
func signedIn(tx *tx, a record.Arrival) {
	tx.consume(a)
	for _, w := range slices.Clone(tx.chat.Waits) {
		if findWait(tx.chat, w.ID).Card != nil && w.Card.Server == a.Server {
			tx.decide(w, rootOf(tx.chat, w.Run).By, journal.Decision{Approved: true}, "", card.SignedIn())
		}
	}
}
