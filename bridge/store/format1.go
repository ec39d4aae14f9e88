package store

import (
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/record"
)

// A singleCard is a card as format 1 stored it, when a chat could hold only one.
type singleCard struct {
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

// upgradeChat gives a chat of format 1 its runs and waits, and leaves any other as it is.
func upgradeChat(c *record.Chat, old singleCard) {
	if c.Run.ID == "" || c.Run.State != "" {
		return
	}
	// A run that was inside a sub-agent announces it again when it goes on.
	c.Run.State = record.Working
	c.Run.Conversation = c.Conversation
	c.Run.Role = record.Owner
	if record.ForGuests(c.Key) {
		c.Run.Role = record.Guest
	}
	if old.ID == "" {
		return
	}
	c.Run.State, c.Run.Told = record.Waiting, old.Told
	asker := c.Run.ID
	if old.Conversation != c.Conversation {
		// The ids must be the same at each reading, until the chat is stored again.
		child := record.Run{ID: old.Conversation, State: record.Waiting,
			Conversation: old.Conversation, Parent: c.Run.ID,
			By: c.Run.By, Role: c.Run.Role, Started: old.Asked, Begun: true}
		c.Others, asker = []record.Run{child}, child.ID
		c.Waits = []record.Wait{{ID: old.Conversation, Run: c.Run.ID, SubAgent: child.ID}}
	}
	card := &record.Card{Kind: record.Approval, Text: old.Text,
		Calls:  []record.Call{{ID: old.Call, Seq: old.Seq, Headline: old.Headline}},
		Always: old.Always, Options: old.Options, Asked: old.Asked, Expires: old.Expires, Delivered: old.Asked}
	if old.Question {
		card.Kind = record.Question
	}
	c.Waits = append(c.Waits, record.Wait{ID: old.ID, Run: asker, Card: card})
}
