package command

import (
	"cmp"
	"slices"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
)

const stillBusy = "I am still on the last request. Let it finish, or /stop it first."

func newConversation(runs Runs, c call) (Reply, error) {
	if runs.Renew(c.Event.From) {
		return say("Stopped. New conversation."), nil
	}
	return say("New conversation."), nil
}

func stopRun(runs Runs, c call) (Reply, error) {
	var id string
	if c.tapped {
		id = cmp.Or(c.arg, "none") // a button stops only its own run, and "" would stop them all
	}
	r := say("Stopped.")
	switch stopped := runs.Stop(id, c.Event.From); {
	case !stopped && c.tapped:
		return Reply{Note: "That run has ended."}, nil
	case !stopped:
		r = Reply{Note: "Nothing is running."}
	}
	if len(c.cfg.Jobs.List(c.Chat.Key)) > 0 {
		r = say("%s Background jobs go on; /jobs stops them.", cmp.Or(r.Text, "No request is under way."))
	}
	r.Apart = true
	return r, nil
}

func retry(runs Runs, c call) (Reply, error) {
	failed := c.Chat.Failed
	if failed.ID == "" || failed.ID != c.arg || c.Chat.Run.ID != "" {
		return Reply{Note: "The conversation has moved on since then."}, nil
	}
	if record.ForGuests(c.Chat.Key) && (c.Event.From.ID != failed.By.ID || failed.Role == record.Guest) {
		c.Role = record.Guest // a guest's request must not gain a member's tools by being tried again
	}
	runs.Begin(c.Event.From, c.Role, failed.Compact)
	return say("↻ Trying again."), nil
}

func compact(runs Runs, c call) (Reply, error) {
	if c.Chat.Run.ID != "" {
		return Reply{Note: stillBusy}, nil
	}
	runs.Begin(c.Event.From, c.Role, true)
	return say("Summarising…"), nil
}

func showCards(runs Runs, c call) (Reply, error) {
	if firstCard(c.Chat) == nil {
		return Reply{Note: "No card is waiting any more."}, nil
	}
	return Reply{}, runs.ShowCards()
}

func firstCard(chat record.Chat) *record.Card {
	if i := slices.IndexFunc(chat.Waits, func(w record.Wait) bool { return w.Card != nil }); i >= 0 {
		return chat.Waits[i].Card
	}
	return nil
}

// ShowCardButton is the button that moves a chat's open cards to its end.
func ShowCardButton(chat string) bridge.Button {
	return card.CommandButton(chat, "Show the card", "card", "")
}
