package hub

import (
	"context"
	"fmt"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/access"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/chat"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/internal/delivery"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools/mcp"
)

// An inbox is the bridge as one platform sees it.
type inbox struct {
	platform string
	store    storage
	people   *access.List
	talk     *intake.Talk
	commands *command.Set
	sender   *delivery.Sender
	servers  *mcp.Servers // nil without any
	secrets  secret.Set
}

func (in *inbox) Accept(events ...bridge.Event) error {
	var change record.Change
	var refused []bridge.Event
	for _, e := range events {
		arrival, admitted, err := in.admit(e)
		switch {
		case err != nil:
			return fmt.Errorf("storing what arrived: %w", err)
		case admitted:
			change.Arrivals = append(change.Arrivals, arrival)
		case !e.Overheard && !e.Edited && !e.Joined:
			refused = append(refused, e)
		}
	}
	if len(change.Arrivals) > 0 {
		if err := in.store.Commit(change); err != nil {
			return fmt.Errorf("storing what arrived: %w", err)
		}
	}
	for _, e := range refused {
		in.people.Refused(e)
		in.sender.Acknowledge(e, "Only an owner of this bot can use this button.")
	}
	return nil
}

// admit returns the arrival that an event makes, if it makes one.
func (in *inbox) admit(e bridge.Event) (a record.Arrival, admitted bool, err error) {
	e.Text = in.secrets.Hide(e.Text)
	if e.Quote != nil {
		quote := *e.Quote
		quote.Text = in.secrets.Hide(quote.Text)
		e.Quote = &quote
	}
	if in.servers != nil {
		e = withoutCallback(in.servers, e)
	}
	if e.Overheard {
		return a, false, in.talk.Hear(e)
	}
	if err := in.people.Redeem(e); err != nil {
		return a, false, err
	}
	// Telegram names no topic for a very old message, nor for one that has left a deleted topic.
	if e.Tap != nil && e.At.Topic == "" && command.Name(e) == "" {
		e.At.Topic, err = in.store.Tagged(chat.TopicTag + card.ReadTap(e.Tap.Data).Card)
	}
	in.people.NoteName(e.From)
	a = record.Arrival{Received: time.Now(), Event: e}
	a.Chat, admitted = chat.Route(in.people, e)
	return a, admitted, err
}

func (in *inbox) Admits(e bridge.Event) bool {
	_, admitted := chat.Route(in.people, e)
	return admitted || in.people.Opens(e)
}

func (in *inbox) Listens(at bridge.Address) bool { return in.talk.Listens(at) }

func (in *inbox) Commands() []bridge.Command { return in.commands.Menu() }

func (in *inbox) Suggest(ctx context.Context, e bridge.Event) []string {
	if in.people.Role(e) != record.Owner {
		return nil
	}
	return in.commands.Suggest(ctx, e)
}

func (in *inbox) PairingCode() string { return in.people.PairingCode() }

func (in *inbox) Remember(key, value string) error {
	return in.store.Commit(record.Change{Values: []record.Value{{Scope: in.platform, Key: key, Value: value}}})
}

func (in *inbox) Recall() (map[string]string, error) { return in.store.Values(in.platform) }
