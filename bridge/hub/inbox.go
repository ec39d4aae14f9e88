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
	"github.com/sayso/sayso/bridge/record"
)

// An inbox is the hub as one platform sees it.
type inbox struct {
	*Core
	platform string
	people   *access.List
	commands *command.Set
}

func (in *inbox) Accept(events ...bridge.Event) error {
	var change record.Writes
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
		if err := in.Store.Write(change); err != nil {
			return fmt.Errorf("storing what arrived: %w", err)
		}
	}
	for _, e := range refused {
		in.people.Refused(e)
		in.Sender.Acknowledge(e, "Only an owner of this bot can use this button.")
	}
	return nil
}

// admit returns the arrival that an event makes, if it makes one.
func (in *inbox) admit(e bridge.Event) (a record.Arrival, admitted bool, err error) {
	e.Text = in.Secrets.Hide(e.Text)
	if e.Quote != nil {
		quote := *e.Quote
		quote.Text = in.Secrets.Hide(quote.Text)
		e.Quote = &quote
	}
	for _, p := range in.parts {
		if p.Screen != nil {
			e = p.Screen(e)
		}
	}
	if e.Overheard {
		return a, false, in.Talk.Hear(e)
	}
	if err := in.people.Redeem(e); err != nil {
		return a, false, err
	}
	// Telegram names no topic for a very old message, nor for one that has left a deleted topic.
	if e.Tap != nil && e.At.Topic == "" && command.Name(e) == "" {
		e.At.Topic, err = in.Store.Value(record.TopicScope, card.ReadTap(e.Tap.Data).Card)
	}
	in.people.NoteName(e.From)
	a = record.Arrival{Kind: record.FromPerson, Received: time.Now(), Event: e}
	a.Chat, admitted = chat.Route(in.people, e)
	return a, admitted, err
}

func (in *inbox) Admits(e bridge.Event) bool {
	_, admitted := chat.Route(in.people, e)
	return admitted || in.people.Opens(e)
}

func (in *inbox) Listens(at bridge.Address) bool { return in.Talk.Listens(at) }

func (in *inbox) Commands() []bridge.Command { return in.commands.Menu() }

func (in *inbox) Suggest(ctx context.Context, e bridge.Event) []string {
	if in.people.Role(e) != record.Owner {
		return nil
	}
	return in.commands.Suggest(ctx, e)
}

func (in *inbox) PairingCode() string { return in.people.PairingCode() }

func (in *inbox) Remember(key, value string) error {
	return in.Store.Write(record.Set(record.Value{Scope: in.platform, Key: key, Value: value}))
}

func (in *inbox) Recall() (map[string]string, error) { return in.Store.Values(in.platform) }
