package record

import (
	"time"

	"github.com/sayso/sayso/approval"
)

// A SingleCard is a card as format 1 stored it, when a chat could hold only one.
type SingleCard struct {
	ID string `json:"id"`
	// Conversation, Seq and Call locate the proposal, which may be a sub-agent's.
	Conversation string `json:"conversation"`
	Seq          int    `json:"seq"`
	Call         string `json:"call"`

	Asked    time.Time        `json:"asked"`
	Expires  time.Time        `json:"expires"`
	Text     string           `json:"text,omitempty"`
	Headline string           `json:"headline"`
	Always   []approval.Grant `json:"always,omitempty"`
	Question bool             `json:"question,omitempty"`
	Options  []string         `json:"options,omitempty"`
	Told     int64            `json:"told,omitempty"`
}

// Upgrade gives a chat of format 1 its runs and waits, and leaves any other as
// it is. It is applied when a chat is read, so that it also serves a store
// that another program implements.
func Upgrade(c *Chat) {
	if c.Run.ID == "" || c.Run.State != "" {
		return
	}
	// A run that was inside a sub-agent announces it again when it goes on.
	c.Run.State = Working
	c.Run.Conversation = c.Conversation
	c.Run.Role = Owner
	if ForGuests(c.Key) {
		c.Run.Role = Guest
	}
	old := c.Card
	if old.ID == "" {
		return
	}
	c.Run.State, c.Run.Told = Waiting, old.Told
	asker := c.Run.ID
	if old.Conversation != c.Conversation {
		child := Run{ID: NewID(), State: Waiting, Conversation: old.Conversation, Parent: c.Run.ID,
			By: c.Run.By, Role: c.Run.Role, Started: old.Asked, Begun: true}
		c.Others, asker = []Run{child}, child.ID
		c.Waits = []Wait{{ID: NewID(), Run: c.Run.ID, SubAgent: child.ID}}
	}
	card := &Card{Kind: Approval, Calls: []Call{{ID: old.Call, Seq: old.Seq, Headline: old.Headline}}, Text: old.Text,
		Always: old.Always, Options: old.Options, Asked: old.Asked, Expires: old.Expires, Delivered: old.Asked}
	if old.Question {
		card.Kind = Question
	}
	c.Waits = append(c.Waits, Wait{ID: old.ID, Run: asker, Card: card})
}

// Outline returns the value of Chat.Card that goes with the chat's waits.
func Outline(c *Chat) SingleCard {
	for _, w := range c.Waits {
		for _, run := range Runs(c) {
			if card := w.Card; card != nil && len(card.Calls) > 0 && run.ID == w.Run {
				return SingleCard{ID: w.ID, Conversation: run.Conversation, Seq: card.Calls[0].Seq, Call: card.Calls[0].ID,
					Asked: card.Asked, Expires: card.Expires, Text: card.Text, Headline: card.Calls[0].Headline,
					Always: card.Always, Question: card.Kind == Question, Options: card.Options}
			}
		}
	}
	return SingleCard{}
}
