package chat

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/internal/platform"
	"github.com/sayso/sayso/internal/record"
)

const (
	maxGrants = 100 // of one chat; the oldest give way
	// confirmLag allows for a platform showing a message a moment before it confirms that.
	confirmLag = 500 * time.Millisecond
)

// TopicTag goes before an open card's id, to name the topic that the card belongs to.
const TopicTag = "topic:"

func lastsOneConversation(g approval.Grant) bool { return g.Scope == approval.FilesScope }

// offer puts proposals before the chat as one card, and returns its id.
// Only a wide card may have the buttons "Always" and "Allow for this task".
func (tx *tx) offer(run string, proposed []journal.Entry, wide bool) string {
	w := record.Wait{ID: record.NewID(), Run: run}
	layout := tx.layOut(w, proposed, wide)
	w.Card = &layout.Card
	w.Card.Asked, w.Card.Expires = time.Now(), time.Now().Add(tx.cfg.ApprovalTimeout)
	for _, e := range proposed {
		if e.Call != "" {
			w.Card.Calls = append(w.Card.Calls, record.Call{ID: e.Call, Seq: e.Seq, Headline: tx.cfg.Secrets.Hide(e.Proposal.Request.Headline())})
		}
	}
	tx.chat.Waits = append(tx.chat.Waits, w)
	tx.change.Alarms = append(tx.change.Alarms, record.Alarm{ID: w.ID, Chat: tx.chat.Key, At: tx.chat.At, Due: w.Card.Expires, Expiry: true})
	if tx.chat.At.Topic != "" {
		tx.setTag(TopicTag+w.ID, tx.chat.At.Topic)
	}
	if w.Card.Kind == record.SignIn {
		tx.awaitSignIn(rootOf(&tx.chat, run).By, proposed[0].Proposal.SignIn)
	}
	tx.closeIdleProgress()
	tx.postCard(w, layout)
	return w.ID
}

func (tx *tx) layOut(w record.Wait, proposed []journal.Entry, wide bool) card.Layout {
	run, root := findRun(&tx.chat, w.Run), rootOf(&tx.chat, w.Run)
	r := card.Request{ID: w.ID, Chat: tx.chat.Key, Private: tx.chat.At.Private, Fits: tx.fits, ByReply: root.Task != nil,
		OfferTask: wide && !root.Allowed && !isTriggered(*root), OfferAlways: wide && usesGrants(&tx.chat, *root)}
	switch {
	case run.Parent != "":
		r.Asker = "a sub-agent: " + cmp.Or(run.Title, "its task is not on record")
	case run.Task != nil:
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

func (tx *tx) postCard(w record.Wait, layout card.Layout) {
	if layout.File != nil {
		tx.post(record.Post{Tag: w.ID, Asker: tx.chat.Key, Message: platform.Message{File: layout.File}})
	}
	root, m := rootOf(&tx.chat, w.Run), layout.Message
	m.Ring, m.ReplyTo, m.Notify = true, root.Message, root.By
	tx.post(record.Post{Tag: w.ID, Asker: tx.chat.Key, Message: m})
}

// proposals reads a card's calls from its run's journal.
func (tx *tx) proposals(w record.Wait) (proposed []journal.Entry, err error) {
	calls := w.Card.Calls
	err = tx.cfg.Store.Entries(findRun(&tx.chat, w.Run).Conversation, calls[0].Seq, func(e journal.Entry) bool {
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
		layout, shown := tx.layOut(w, proposed, w.Card.Task || len(w.Card.Always) > 0), *w.Card
		shown.Text = layout.Card.Text
		shown.Task = layout.Card.Task
		shown.Always = layout.Card.Always
		tx.chat.Waits[i].Card = &shown
		tx.post(record.Post{Op: record.Delete, Tag: w.ID})
		tx.postCard(w, layout)
	}
	return nil
}

// cardDelivered notes that people can see a card, or ends its run if they never will.
func (l *loop) cardDelivered(ctx context.Context, a record.Arrival) {
	_ = l.update(ctx, func(tx *tx) {
		tx.consume(a)
		i := slices.IndexFunc(tx.chat.Waits, func(w record.Wait) bool { return w.ID == a.Delivery.Card })
		if i < 0 {
			return
		}
		if w := tx.chat.Waits[i]; a.Delivery.Refused {
			tx.audit(w.Card, "not shown, as the platform refused the card")
			tx.forgetCard(w, "cancelled")
			tx.end(rootOf(&tx.chat, w.Run).ID, record.End{Outcome: journal.Stopped, Why: "The chat refused to show the card."})
			tx.say(platform.Message{Text: textCardRefused, Ring: true})
		} else if delivered := *w.Card; delivered.Delivered.IsZero() {
			delivered.Delivered = a.Received.Add(-confirmLag)
			if delivered.Delivered.Before(delivered.Asked) {
				delivered.Delivered = delivered.Asked
			}
			tx.chat.Waits[i].Card = &delivered
		}
	})
}

// cardTapped settles a card. Only the first tap finds it open.
func (l *loop) cardTapped(ctx context.Context, a record.Arrival) {
	tap, by, note := card.ReadTap(a.Event.Tap.Data), a.Event.From, ""
	_ = l.update(ctx, func(tx *tx) {
		tx.consume(a)
		switch w := findWait(&tx.chat, tap.Card); {
		case w.Card == nil:
			note = noteSettled
		case a.Received.After(w.Card.Expires):
			tx.expire(w.ID)
			note = noteSettled
		case l.people.Role(a.Event) != record.Owner && by.ID != rootOf(&tx.chat, w.Run).By.ID:
			note = noteNotYours
		default:
			tx.choose(w, by, tap.Choice)
		}
	})
	l.cfg.Sender.Acknowledge(a.Event, note)
}

// choose acts on one of a card's buttons. A choice that the card did not offer does nothing.
func (tx *tx) choose(w record.Wait, by platform.User, choice string) {
	c, name := w.Card, intake.Name(by)
	option, notOption := strconv.Atoi(choice)
	switch {
	case c.Kind == record.Question:
		if notOption == nil && option >= 0 && option < len(c.Options) {
			tx.decide(w, by, journal.Decision{}, c.Options[option], card.Answered(name, c.Options[option]))
		}
	case choice == card.Deny:
		tx.decide(w, by, journal.Decision{}, "", card.Denied(name))
	case c.Kind == record.SignIn:
	case choice == card.OneByOne && len(c.Calls) > 1:
		tx.split(w)
	case choice == card.Approve, choice == card.Always && len(c.Always) > 0, choice == card.Task && c.Task:
		if choice == card.Always {
			kept := slices.DeleteFunc(slices.Clone(tx.chat.Grants), func(g approval.Grant) bool { return slices.Contains(c.Always, g) })
			kept = append(kept, c.Always...)
			tx.chat.Grants = kept[max(len(kept)-maxGrants, 0):]
		}
		if choice == card.Task {
			tx.allowTask(w, by)
		}
		tx.decide(w, by, journal.Decision{Approved: true}, "", card.Approved(c, name, choice))
	}
}

// allowTask gives the allowance to a card's run. The other cards on which its sub-agents offer that are no longer needed.
func (tx *tx) allowTask(tapped record.Wait, by platform.User) {
	root := rootOf(&tx.chat, tapped.Run)
	root.Allowed = true
	covered := slices.DeleteFunc(slices.Clone(tx.chat.Waits), func(w record.Wait) bool {
		return w.Card == nil || !w.Card.Task || w.ID == tapped.ID || rootOf(&tx.chat, w.Run).ID != root.ID
	})
	for _, w := range covered {
		tx.decide(w, by, journal.Decision{Approved: true, Covered: true}, "", card.Closing{Outcome: "approved", Footer: textCovered})
	}
}

// split gives each of a card's calls a card of its own.
func (tx *tx) split(w record.Wait) {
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

// decide puts a person's word on record, and closes the card. Text is their reason or their answer, for the model.
func (tx *tx) decide(w record.Wait, by platform.User, d journal.Decision, text string, how card.Closing) {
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
	step, err := tx.cfg.Agent.Decide(findRun(&tx.chat, w.Run).Conversation, calls, d, text)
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

func (tx *tx) breakDown(run string, err error) {
	tx.cfg.Log.Error("a run broke down", "chat", tx.chat.Key, "error", err)
	tx.giveUp(run, reasonBroken)
}

// audit records the verdict on calls that will not run. The agent records it for those that do.
func (tx *tx) audit(c *record.Card, verdict string) {
	for _, call := range c.Calls {
		if c.Kind == record.Approval {
			tx.change.Steps = append(tx.change.Steps, agent.Step{Audit: &agent.Action{What: call.Headline, Verdict: verdict}})
		}
	}
}

// expire ends the run of a card that nobody answered, without a model call.
func (tx *tx) expire(id string) {
	if w := findWait(&tx.chat, id); w.Card != nil {
		tx.end(rootOf(&tx.chat, w.Run).ID, record.End{Outcome: journal.Expired, Why: reasonExpired})
	}
}

// closeCard takes a card's buttons away, and says on it how it ended.
func (tx *tx) closeCard(w record.Wait, how card.Closing) {
	op := record.Edit
	if w.Card.Kind == record.Question && len(w.Card.Options) == 0 {
		op = record.Amend // some platforms cannot edit such a message, and the typed answer stands below it anyway
	}
	tx.post(record.Post{Op: op, Tag: w.ID, Message: platform.Message{Text: card.Closed(w.Card, how)}})
	tx.forgetCard(w, how.Outcome)
}

func (tx *tx) forgetCard(w record.Wait, outcome string) {
	tx.endWait(w)
	tx.change.Disarmed = append(tx.change.Disarmed, w.ID)
	if tx.chat.At.Topic != "" {
		tx.setTag(TopicTag+w.ID, "")
	}
	if outcome != "" {
		tx.after(func() { tx.cfg.Meter.CardSettled(outcome) })
	}
}
