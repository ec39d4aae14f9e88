package chat

import (
	"slices"
	"strconv"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/record"
)

const maxGrants = 500 // of one chat, counting each place of a grant as one

func lastsOneConversation(g approval.Grant) bool { return g.Scope == approval.FilesScope }

// cardTapped settles a card. Only the first tap finds it open.
func cardTapped(tx *tx, a record.Arrival) {
	tap, by, note := card.ReadTap(a.Event.Tap.Data), a.Event.From, ""
	tx.consume(a)
	switch w := findWait(tx.chat, tap.Card); {
	case w.Card == nil:
		note = noteSettled
	case a.Received.After(w.Card.Expires):
		tx.expire(w.ID)
		note = noteSettled
	case tx.loop.people.Role(a.Event) != record.Owner && by.ID != rootOf(tx.chat, w.Run).By.ID:
		note = noteNotYours
	default:
		choose(tx, w, by, tap.Choice)
	}
	tx.after(func() { tx.cfg.Sender.Acknowledge(a.Event, note) })
}

// choose acts on one of a card's buttons. A choice that the card did not offer does nothing.
func choose(tx *tx, w record.Wait, by bridge.User, choice string) {
	c, name := w.Card, intake.Name(by)
	switch {
	case c.Kind == record.Question:
		if option, err := strconv.Atoi(choice); err == nil && option >= 0 && option < len(c.Options) {
			tx.decide(w, by, journal.Decision{}, c.Options[option], card.Answered(name, c.Options[option]))
		}
	case choice == card.Deny:
		tx.decide(w, by, journal.Decision{}, "", card.Denied(name))
	case c.Kind == record.SignIn:
	case choice == card.OneByOne && len(c.Calls) > 1:
		split(tx, w)
	case choice == card.Approve, choice == card.Always && len(c.Always) > 0, choice == card.Task && c.Task:
		if choice == card.Always {
			grant(tx, c.Always)
		}
		if choice == card.Task {
			allowTask(tx, w, by)
		}
		tx.decide(w, by, journal.Decision{Approved: true}, "", card.Approved(c, name, choice))
	}
}

// grant makes these the chat's newest grants. Past maxGrants, the oldest are dropped.
func grant(tx *tx, grants []approval.Grant) {
	renewed := func(g approval.Grant) bool { return slices.Contains(grants, g) }
	kept := slices.DeleteFunc(slices.Clone(tx.chat.Grants), renewed)
	kept = append(kept, grants...)
	tx.chat.Grants = kept[max(len(kept)-maxGrants, 0):]
}

// allowTask gives the allowance to a card's run, and closes the cards of its other sub-agents that this covers.
func allowTask(tx *tx, tapped record.Wait, by bridge.User) {
	root := rootOf(tx.chat, tapped.Run)
	root.Allowed = true
	covered := slices.DeleteFunc(slices.Clone(tx.chat.Waits), func(w record.Wait) bool {
		return w.Card == nil || !w.Card.Task || w.ID == tapped.ID || rootOf(tx.chat, w.Run).ID != root.ID
	})
	for _, w := range covered {
		tx.decide(w, by, journal.Decision{Approved: true, Covered: true}, "",
			card.Closing{Outcome: "approved", Footer: textCovered})
	}
}

// split gives each of a card's calls a card of its own.
func split(tx *tx, w record.Wait) {
	proposed, err := tx.proposals(w)
	if err != nil {
		tx.breakDown(w.Run, err)
		return
	}
	for _, e := range proposed {
		tx.offer(w.Run, []journal.Entry{e}, false)
	}
	tx.closeCard(w, card.Split())
}

// decide records a person's decision, and closes the card. Text is their reason or their answer, for the model.
func (tx *tx) decide(w record.Wait, by bridge.User, d journal.Decision, text string, how card.Closing) {
	if len(w.Card.Calls) == 0 {
		tx.after(func() { tx.loop.answers[w.ID] <- text })
		tx.closeCard(w, how)
		return
	}
	var calls []string
	for _, c := range w.Card.Calls {
		calls = append(calls, c.ID)
	}
	d.By = intake.Name(by) + " (" + by.ID + ")"
	step, err := tx.cfg.Agent.Decide(findRun(tx.chat, w.Run).Conversation, calls, d, text)
	if err != nil {
		tx.breakDown(w.Run, err)
		return
	}
	tx.change.Steps = append(tx.change.Steps, step)
	if !d.Approved {
		tx.audit(w.Card, "denied by "+d.By)
	}
	tx.closeCard(w, how)
}

// grantsRevoked drops grants for something that is gone, and takes them off the open cards.
func grantsRevoked(tx *tx, a record.Arrival) {
	tx.consume(a)
	gone := func(g approval.Grant) bool { return g.Concerns(a.Server) }
	tx.chat.Grants = slices.DeleteFunc(slices.Clone(tx.chat.Grants), gone)
	for i, w := range tx.chat.Waits {
		if w.Card != nil && slices.ContainsFunc(w.Card.Always, gone) {
			tx.chat.Waits[i].Card = new(*w.Card)
			tx.chat.Waits[i].Card.Always = nil
		}
	}
}
