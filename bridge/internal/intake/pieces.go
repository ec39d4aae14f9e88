// Package intake turns what people send into what the model reads: it joins
// the pieces of one message, fetches attachments, and keeps a group's recent talk.
package intake

import (
	"slices"
	"time"

	"github.com/sayso/sayso/bridge/record"
)

// pieceGap is how long the next piece of a partial message is waited for.
const pieceGap = 1500 * time.Millisecond

// A Message is the arrivals that make one message: its pieces, then any edits of them.
type Message []record.Arrival

// Gather returns the whole messages among arrivals from one person. If the
// last may still grow, it is left out, and hold says for how long.
func Gather(arrivals []record.Arrival) (messages []Message, hold time.Duration) {
	var last record.Arrival // the newest piece
	open := -1              // the index of its message
	for _, a := range arrivals {
		edited := slices.IndexFunc(messages, func(m Message) bool { return slices.ContainsFunc(m, EditedBy(a)) })
		switch {
		case edited >= 0:
			messages[edited] = append(messages[edited], a)
		case a.Event.Edited || a.JobEnd != nil:
			messages = append(messages, Message{a})
		case last.Event.Partial && a.Received.Sub(last.Received) <= pieceGap:
			messages[open], last = append(messages[open], a), a
		default:
			open, last = len(messages), a
			messages = append(messages, Message{a})
		}
	}
	hold = min(pieceGap-time.Since(last.Received), pieceGap)
	if last.Event.Partial && hold > 0 {
		return messages[:open], hold
	}
	return messages, 0
}

// EditedBy returns a test that matches the message which edit changes. If edit is not an edit, it matches nothing.
func EditedBy(edit record.Arrival) func(record.Arrival) bool {
	return func(a record.Arrival) bool {
		return edit.Event.Edited && !a.Event.Edited && a.Event.Message == edit.Event.Message
	}
}

// IDs lists the arrivals that are consumed with the message.
func (m Message) IDs() (ids []int64) {
	for _, a := range m {
		ids = append(ids, a.ID)
	}
	return ids
}

// Current returns the pieces as they read after their edits.
func (m Message) Current() (pieces []record.Arrival) {
	for _, a := range m {
		if i := slices.IndexFunc(pieces, EditedBy(a)); i >= 0 {
			pieces[i].Event.Text, pieces[i].Event.Files = a.Event.Text, a.Event.Files
		} else {
			pieces = append(pieces, a)
		}
	}
	return pieces
}
