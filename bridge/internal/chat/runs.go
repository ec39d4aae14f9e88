package chat

import (
	"cmp"
	"slices"
	"time"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
)

// newRun returns a run for the chat's conversation. A later /cd or /agent does not move it.
func newRun(cfg *Config, c *record.Chat, by bridge.User, role record.Role) record.Run {
	run := record.Run{ID: record.NewID(), State: record.Working, Conversation: c.Conversation,
		By: by, Role: role, Started: time.Now()}
	run.Wary = c.Unsure
	if role == record.Owner {
		run.Folder, run.Profile = c.Folder, cmp.Or(c.Profile, cfg.Defaults.Profile)
	}
	return run
}

// Begin starts a run that needs no message.
func (tx *tx) Begin(by bridge.User, role record.Role, compact bool) {
	run := newRun(tx.cfg, tx.chat, by, role)
	run.Begun, run.Compact = true, compact
	tx.chat.Run, tx.chat.Failed = run, record.Run{}
}

// Stop ends one run with its sub-agents, or all runs if id is "".
func (tx *tx) Stop(id string, by bridge.User) (stopped bool) {
	end := record.End{Outcome: journal.Stopped, Why: "Stopped by " + by.ID + "."}
	if id == "" || id == tx.chat.Run.ID {
		stopped = stopForeground(tx, end, by)
	}
	for _, run := range slices.Clone(tx.chat.Others) {
		if run.Parent == "" && (id == "" || id == run.ID) {
			stopped = tx.end(run.ID, end) || stopped
		}
	}
	return stopped
}

// Renew stops the run in the foreground, and begins a new conversation.
func (tx *tx) Renew(by bridge.User) (stopped bool) {
	stopped = stopForeground(tx, record.End{Outcome: journal.Stopped, Why: "A new conversation began."}, by)
	tx.newConversation()
	return stopped
}

func (tx *tx) newConversation() {
	c := tx.chat
	c.Conversation = record.NewID()
	c.Began = time.Now()
	c.Written = false
	c.Failed = record.Run{}
	c.Unsure = false
	c.News = nil
	c.TalkRead = time.Time{}
	c.Grants = slices.DeleteFunc(slices.Clone(c.Grants), lastsOneConversation)
}

func stopForeground(tx *tx, end record.End, by bridge.User) bool {
	dropped := tx.dropUnsent()
	if tx.chat.Run.ID == "" && slices.ContainsFunc(tx.loop.queue.messages, sentBy(by)) {
		tx.chat.Run = newRun(tx.cfg, tx.chat, by, record.Guest) // this run exists only to put those messages on record
	}
	return tx.end(tx.chat.Run.ID, end, by) || dropped
}

// end moves a run and its sub-agents to the state Ending, and closes their
// cards. Each then gets a worker that records the end in its journal.
// Stoppers are the people who asked for that. It reports whether there was a run to end.
func (tx *tx) end(id string, end record.End, stoppers ...bridge.User) bool {
	root := findRun(tx.chat, id)
	if root == nil || root.State == record.Ending {
		return false
	}
	for _, run := range family(tx.chat, id) {
		run.State = record.Ending
		run.End = &record.End{Outcome: end.Outcome, Why: end.Why}
		run.Crashes = 0
		tx.dropWaitsOf(run.ID, end.Outcome)
		name := run.ID
		tx.after(func() { tx.loop.routines.stop(name) })
	}
	if id == tx.chat.Run.ID {
		tx.after(func() {
			tx.loop.routines.stop(replyRoutine)
			tx.loop.display.hide()
		})
		if end.Outcome != journal.Expired {
			dropQueued(tx, root.End, append(stoppers, root.By))
		}
	}
	return true
}

// dropQueued takes these people's waiting messages out of the queue, for the journal to keep unanswered.
func dropQueued(tx *tx, end *record.End, from []bridge.User) {
	for _, a := range tx.loop.queue.messages {
		switch {
		case a.Kind == record.JobEnded && end.Outcome == journal.Failed:
			// The job's report may be the cause, and would then start one failing run after another.
			tx.consume(a)
			tx.addNews(jobNews(a))
		case slices.ContainsFunc(from, func(u bridge.User) bool { return sentBy(u)(a) }):
			tx.consume(a)
			if a.Event.Text != "" {
				end.Unread = append(end.Unread, a.Event.Text)
			}
		}
	}
}

// dropWaitsOf removes all that a run waits for.
func (tx *tx) dropWaitsOf(run string, outcome journal.Outcome) {
	for _, w := range slices.Clone(tx.chat.Waits) {
		if w.Run == run && w.Card != nil {
			how := card.Voided(outcome)
			tx.audit(w.Card, how.Outcome)
			tx.closeCard(w, how)
		}
	}
	tx.chat.Waits = slices.DeleteFunc(tx.chat.Waits, func(w record.Wait) bool { return w.Run == run })
}

// endWait removes a wait. If its run has no other, the run goes on.
func (tx *tx) endWait(ended record.Wait) {
	tx.chat.Waits = slices.DeleteFunc(tx.chat.Waits, func(w record.Wait) bool { return w.ID == ended.ID })
	run := findRun(tx.chat, ended.Run)
	stillWaits := func(w record.Wait) bool { return w.Run == run.ID }
	if run != nil && run.State == record.Waiting && !slices.ContainsFunc(tx.chat.Waits, stillWaits) {
		run.State = record.Working
	}
}

// remove takes a run that has ended out of the chat.
func (tx *tx) remove(id string) {
	tx.dropWaitsOf(id, journal.Stopped)
	if tx.chat.Run.ID == id {
		tx.chat.Run = record.Run{}
	}
	tx.chat.Others = slices.DeleteFunc(tx.chat.Others, func(r record.Run) bool { return r.ID == id })
	if i := slices.IndexFunc(tx.chat.Waits, func(w record.Wait) bool { return w.SubAgent == id }); i >= 0 {
		tx.endWait(tx.chat.Waits[i])
	}
}
