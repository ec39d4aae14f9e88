package hub

import (
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/chat"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/tools/mcp"
)

// signedIn tells the chats that wait for a sign-in to a server that it has happened.
func (h *Hub) signedIn(server string) error {
	waiting, err := record.JSONValues[bridge.Address](h.store, chat.SignInScope+server)
	if len(waiting) == 0 {
		return err
	}
	var change record.Change
	for key, at := range waiting {
		a := record.Internal(key, at, "signed-in:"+record.NewID())
		a.SignedIn = server
		change.Arrivals = append(change.Arrivals, a)
		change.Values = append(change.Values, record.Value{Scope: chat.SignInScope + server, Key: key})
	}
	return h.store.Commit(change)
}

// withoutCallback keeps the address that a sign-in ended on from the model, as it holds a code.
// A message with one becomes the command that finishes the sign-in.
func withoutCallback(servers *mcp.Servers, e bridge.Event) bridge.Event {
	const removed = "[the address of a sign-in]"
	if e.Quote != nil && servers.IsCallback(e.Quote.Text) {
		e.Quote.Text = removed
	}
	switch {
	case !servers.IsCallback(e.Text):
	case e.Overheard:
		e.Text = removed
	default:
		e.Command = command.SignIn
	}
	return e
}
