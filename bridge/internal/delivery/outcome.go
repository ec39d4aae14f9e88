package delivery

import (
	"errors"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
)

const refusalNotice = "⚠️ A message of mine was refused here, perhaps by a filter. Ask me to put it differently."

// sent returns the change that records a post as sent.
func sent(p record.Post, id string) record.Change {
	c := record.Change{Sent: p.ID}
	if p.Op == record.Send {
		c.Values = []record.Value{{Scope: unreachableScope, Key: p.To.Lane()}}
	}
	if p.Tag == "" || p.Droppable || p.Message.File != nil {
		return c
	}
	c.Tags = map[string]string{p.Tag: id}
	if p.Asker != "" {
		c.Arrivals = []record.Arrival{report(p, false)}
	}
	return c
}

// refused returns the change that drops a post which the platform will never take, and tells whoever must know.
func refused(p record.Post, err error) record.Change {
	c, m := record.Change{Sent: p.ID}, p.Message
	tell := func(text string, personal bool) {
		notice := bridge.Message{Text: text, Ring: true, Nonce: record.NewID(), Answers: m.Answers, Personal: personal}
		c.Posts = []record.Post{{To: p.To, Message: notice}}
	}
	if m.File != nil && !p.Droppable {
		c.Withdrawn = p.Tag // nobody may approve a card without the details that are in its file
	}
	if p.Asker != "" {
		c.Arrivals = []record.Arrival{report(p, true)}
	}
	switch {
	case p.Otherwise != nil:
		c.Posts = []record.Post{*p.Otherwise}
	case errors.Is(err, bridge.ErrUnreachable) && m.File == nil:
		c.Values = []record.Value{{Scope: unreachableScope, Key: p.To.Lane(), Value: "yes"}}
	case p.Asker != "": // the chat explains it when it closes the card
	case m.File != nil:
		name := markup.Code(clip.Line(m.File.Name, 80))
		tell("⚠️ I could not send "+name+". It may be too big, or I may not send files here.", m.Personal)
	case m.Personal && !p.To.Private: // a restart ends Discord's way to hide a reply
		m.Answers = ""
		tell("I could not answer a command privately. Please send it again.", false)
	case (p.Op == record.Send || m.Answers != "") && m.Text != refusalNotice: // the answer to a tap is an edit
		tell(refusalNotice, false)
	}
	return c
}

// report tells a card's chat what became of the card.
func report(p record.Post, refused bool) record.Arrival {
	a := record.Internal(record.CardDelivered, p.Asker, p.To, p.Message.Nonce)
	a.Delivery = &record.Delivery{Card: p.Tag, Refused: refused}
	return a
}
