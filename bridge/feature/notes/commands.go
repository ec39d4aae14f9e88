package notes

import (
	"context"
	"slices"
	"strconv"

	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
)

func (f feature) showMemory(_ context.Context, c command.Call) (command.Reply, error) {
	if !c.Chat.At.Private {
		return command.Reply{Note: "Your notes are private. Send me /memory in a private chat."}, nil
	}
	notes, err := f.Store.Notes(c.User())
	if len(notes) == 0 {
		return command.Say("I have no notes about you. Ask me to remember something."), err
	}
	var items []command.Item
	for _, n := range slices.Backward(notes) {
		items = append(items, command.Item{Text: card.Prose(n.Text),
			Button: c.Button(n.Text, "forget", strconv.FormatInt(n.ID, 10))})
	}
	return c.Listing("**What I remember about you**, newest first", "Delete", items, "memory"), nil
}

func (f feature) forgetNote(ctx context.Context, c command.Call) (command.Reply, error) {
	id, _ := strconv.ParseInt(c.Arg, 10, 64)
	if err := f.Store.DeleteNote(c.User(), id); err != nil {
		return command.Reply{}, err
	}
	c.Arg = ""
	return f.showMemory(ctx, c)
}
