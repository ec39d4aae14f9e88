package chat

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
)

// confirmLag allows for a platform showing a message a moment before it confirms that.
const confirmLag = 500 * time.Millisecond

// offer puts proposals before the chat as one card, and returns its id.
// Unless mayGrant is set, the card has neither "Always" nor "Allow for this task".
func (tx *tx) offer(run string, proposed []journal.Entry, mayGrant bool) string {
	w := record.Wait{ID: record.NewID(), Run: run}
	layout := layOut(tx, w, proposed, mayGrant)
	w.Card = &layout.Card
	w.Card.Asked, w.Card.Expires = time.Now(), time.Now().Add(tx.cfg.ApprovalTimeout)
	for _, e := range proposed {
		if e.Call != "" {
			headline := tx.cfg.Secrets.Hide(e.Proposal.Request.Headline())
			w.Card.Calls = append(w.Card.Calls, record.Call{ID: e.Call, Seq: e.Seq, Headline: headline})
		}
	}
	tx.chat.Waits = append(tx.chat.Waits, w)
	tx.change.Alarms = append(tx.change.Alarms, record.Alarm{ID: w.ID, Chat: tx.chat.Key, At: tx.chat.At, Expiry: true,
		Due: w.Card.Expires, Armed: w.Card.Asked})
	if tx.chat.At.Topic != "" {
		tx.setValue(record.TopicScope, w.ID, tx.chat.At.Topic)
	}
	if w.Card.Kind == record.SignIn {
		awaitSignIn(tx, rootOf(tx.chat, run).By, proposed[0].Proposal.SignIn)
	}
	tx.closeIdleProgress()
	postCard(tx, w, layout)
	return w.ID
}

func layOut(tx *tx, w record.Wait, proposed []journal.Entry, mayGrant bool) card.Layout {
	run, root := findRun(tx.chat, w.Run), rootOf(tx.chat, w.Run)
	r := card.Request{ID: w.ID, Chat: tx.chat.Key, Private: tx.chat.At.Private, Fits: tx.fits,
		ByReply:   root.Scheduled != nil,
		OfferTask: mayGrant && !root.Allowed && !asksAlways(*root), OfferAlways: mayGrant && usesGrants(tx.chat, *root)}
	switch {
	case run.Parent != "":
		r.Asker = "a sub-agent: " + cmp.Or(run.Title, "its task is not on record")
	case run.Scheduled != nil:
		r.Asker = run.Title
	}
	for _, e := range proposed {
		r.Proposals = append(r.Proposals, e.Proposal)
	}
	layout := card.LayOut(r)
	layout.Card.Text = tx.cfg.Sender.Hide(layout.Card.Text)
	if f := layout.File; f != nil {
		f.Data = []byte(tx.cfg.Secrets.Hide(string(f.Data)))
	}
	return layout
}

func postCard(tx *tx, w record.Wait, layout card.Layout) {
	if layout.File != nil {
		tx.post(record.Post{Tag: w.ID, Asker: tx.chat.Key, Message: bridge.Message{File: layout.File}})
	}
	root, m := rootOf(tx.chat, w.Run), layout.Message
	m.Ring, m.ReplyTo, m.Notify = true, root.Message, root.By
	tx.post(record.Post{Tag: w.ID, Asker: tx.chat.Key, Message: m})
}

// proposals reads a card's calls from its run's journal.
func (tx *tx) proposals(w record.Wait) (proposed []journal.Entry, err error) {
	calls := w.Card.Calls
	err = tx.cfg.Store.Entries(findRun(tx.chat, w.Run).Conversation, calls[0].Seq, func(e journal.Entry) bool {
		if slices.ContainsFunc(calls, func(c record.Call) bool { return c.Seq == e.Seq }) {
			proposed = append(proposed, e)
		}
		return len(proposed) < len(calls)
	})
	if len(proposed) < len(calls) {
		return nil, cmp.Or(err, errors.New("its record is gone"))
	}
	return proposed, nil
}

// ShowCards moves the open cards to the end of the chat.
func (tx *tx) ShowCards() error {
	for i, w := range tx.chat.Waits {
		if w.Card == nil || len(w.Card.Calls) == 0 {
			continue
		}
		proposed, err := tx.proposals(w)
		if err != nil {
			return err
		}
		layout := layOut(tx, w, proposed, w.Card.Task || len(w.Card.Always) > 0)
		shown := *w.Card
		shown.Text = layout.Card.Text
		shown.Task = layout.Card.Task
		shown.Always = layout.Card.Always
		tx.chat.Waits[i].Card = &shown
		tx.post(record.Post{Op: record.Delete, Tag: w.ID})
		postCard(tx, w, layout)
	}
	return nil
}

// cardDelivered notes that people can see a card, or ends its run if they never will.
func cardDelivered(tx *tx, a record.Arrival) {
	tx.consume(a)
	i := slices.IndexFunc(tx.chat.Waits, func(w record.Wait) bool { return w.ID == a.Delivery.Card })
	if i < 0 {
		return
	}
	switch w := tx.chat.Waits[i]; {
	case a.Delivery.Refused:
		tx.audit(w.Card, "not shown, as the platform refused the card")
		tx.forgetCard(w, "cancelled")
		tx.end(rootOf(tx.chat, w.Run).ID, record.End{Outcome: journal.Stopped, Why: reasonCardRefused})
		tx.say(bridge.Message{Text: textCardRefused, Ring: true})
	case w.Card.Delivered.IsZero():
		delivered := *w.Card
		delivered.Delivered = latest(a.Received.Add(-confirmLag), delivered.Asked)
		tx.chat.Waits[i].Card = &delivered
	}
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// audit records the verdict on calls that will not run. The agent records it for those that do.
func (tx *tx) audit(c *record.Card, verdict string) {
	for _, call := range c.Calls {
		if c.Kind == record.Approval {
			tx.change.Steps = append(tx.change.Steps,
				agent.Step{Audit: []agent.Action{{What: call.Headline, Verdict: verdict}}})
		}
	}
}

// expire ends the run of a card that nobody answered, without a model call.
func (tx *tx) expire(id string) {
	if w := findWait(tx.chat, id); w.Card != nil {
		tx.end(rootOf(tx.chat, w.Run).ID, record.End{Outcome: journal.Expired, Why: reasonExpired})
	}
}

// closeCard takes a card's buttons away, and says on it how it ended.
func (tx *tx) closeCard(w record.Wait, how card.Closing) {
	op := record.Edit
	if w.Card.Kind == record.Question && len(w.Card.Options) == 0 {
		op = record.Amend // some platforms cannot edit such a message, and the typed answer stands below it anyway
	}
	tx.post(record.Post{Op: op, Tag: w.ID, Message: bridge.Message{Text: card.Closed(w.Card, how)}})
	tx.forgetCard(w, how.Outcome)
}

func (tx *tx) forgetCard(w record.Wait, outcome string) {
	tx.endWait(w)
	tx.change.Disarmed = append(tx.change.Disarmed, w.ID)
	if tx.chat.At.Topic != "" {
		tx.setValue(record.TopicScope, w.ID, "")
	}
	if outcome != "" {
		tx.after(func() { tx.cfg.Meter.CardSettled(outcome) })
	}
}
