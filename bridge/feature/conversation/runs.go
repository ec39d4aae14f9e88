package conversation

import (
	"cmp"
	"slices"

	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
)

func newConversation(runs command.Runs, c command.Call) (command.Reply, error) {
	if runs.Renew(c.Event.From) {
		return command.Say("Stopped. New conversation."), nil
	}
	return command.Say("New conversation."), nil
}

func stopRun(runs command.Runs, c command.Call) (command.Reply, error) {
	var id string
	if c.Tapped {
		id = cmp.Or(c.Arg, "none") // a button stops only its own run, and "" would stop them all
	}
	r := command.Say("Stopped.")
	switch stopped := runs.Stop(id, c.Event.From); {
	case !stopped && c.Tapped:
		return command.Reply{Note: "That run has ended."}, nil
	case !stopped:
		r = command.Reply{Note: "Nothing is running."}
	}
	if c.Jobs > 0 {
		r = command.Say("%s Background jobs go on; /jobs stops them.", cmp.Or(r.Text, "No request is under way."))
	}
	r.Apart = true
	return r, nil
}

func retry(runs command.Runs, c command.Call) (command.Reply, error) {
	failed := c.Chat.Failed
	if failed.ID == "" || failed.ID != c.Arg || c.Chat.Run.ID != "" {
		return command.Reply{Note: "The conversation has moved on since then."}, nil
	}
	if record.ForGuests(c.Chat.Key) && (c.Event.From.ID != failed.By.ID || failed.Role == record.Guest) {
		c.Role = record.Guest // a guest's request must not gain a member's tools by being tried again
	}
	runs.Begin(c.Event.From, c.Role, failed.Compact)
	return command.Say("↻ Trying again."), nil
}

func compact(runs command.Runs, c command.Call) (command.Reply, error) {
	if c.Chat.Run.ID != "" {
		return command.Reply{Note: command.StillBusy}, nil
	}
	runs.Begin(c.Event.From, c.Role, true)
	return command.Say("Summarising…"), nil
}

func showCards(runs command.Runs, c command.Call) (command.Reply, error) {
	if firstCard(c.Chat) == nil {
		return command.Reply{Note: "No card is waiting any more."}, nil
	}
	return command.Reply{}, runs.ShowCards()
}

func firstCard(chat record.Chat) *record.Card {
	if i := slices.IndexFunc(chat.Waits, func(w record.Wait) bool { return w.Card != nil }); i >= 0 {
		return chat.Waits[i].Card
	}
	return nil
}
