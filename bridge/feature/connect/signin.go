package connect

import (
	"context"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
)

// signInCommand takes a message with the address that a sign-in ended on.
const signInCommand = "signin"

// signedIn tells the chats that wait for a sign-in to a server that it has happened.
func (f *feature) signedIn(server string) error {
	waiting, err := record.JSONValues[bridge.Address](f.Store, record.SignInScope+server)
	if len(waiting) == 0 {
		return err
	}
	var w record.Writes
	for key, at := range waiting {
		a := record.Internal(record.SignedIn, key, at, record.NewID())
		a.Server = server
		w.Arrivals = append(w.Arrivals, a)
		w.Values = append(w.Values, record.Value{Scope: record.SignInScope + server, Key: key})
	}
	return f.Store.Write(w)
}

// withoutCallback keeps the address that a sign-in ended on from the model, as it holds a code.
// A message with one becomes the command that finishes the sign-in.
func (f *feature) withoutCallback(e bridge.Event) bridge.Event {
	const removed = "[the address of a sign-in]"
	if e.Quote != nil && f.servers.IsCallback(e.Quote.Text) {
		e.Quote.Text = removed
	}
	switch {
	case !f.servers.IsCallback(e.Text):
	case e.Overheard:
		e.Text = removed
	default:
		e.Command = signInCommand
	}
	return e
}

func (f *feature) beginSignIn(ctx context.Context, c command.Call, name string) (command.Reply, error) {
	if !c.Chat.At.Private {
		return command.Reply{Note: "Anyone here could use the link. Send me /mcp in a private chat."}, nil
	}
	link, err := f.servers.SignIn(ctx, name)
	return command.Say("🔑 **Sign in to %s**\n\n%s", card.Prose(name), card.SignInSteps(link)), err
}

// finishSignIn takes the address that a browser ended on.
func (f *feature) finishSignIn(ctx context.Context, c command.Call) (command.Reply, error) {
	name, err := f.servers.FinishSignIn(ctx, c.Arg)
	if err != nil {
		return command.Say("⚠️ I could not use that address, and did not show it to the model: %s.",
			card.Prose(err.Error())), nil
	}
	status, err := f.servers.Check(ctx, name)
	r := f.showServer(c, status)
	r.Text = "Signed in to " + r.Text
	return r, err
}
