package chat

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
)

const maxCrashes = 3 // on one step

// newRun returns a run for the chat's conversation. A later /cd or /agent does not move it.
func newRun(cfg *Config, c *record.Chat, by bridge.User, role record.Role) record.Run {
	run := record.Run{ID: record.NewID(), State: record.Working, Conversation: c.Conversation, By: by, Role: role, Started: time.Now()}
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
		stopped = tx.stopForeground(end, by)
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
	stopped = tx.stopForeground(record.End{Outcome: journal.Stopped, Why: "A new conversation began."}, by)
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

func (tx *tx) stopForeground(end record.End, by bridge.User) bool {
	dropped := tx.dropUnsent()
	if tx.chat.Run.ID == "" && slices.ContainsFunc(tx.loop.queue, sentBy(by)) {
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
		tx.after(func() { tx.loop.stopRoutine(name) })
	}
	if id == tx.chat.Run.ID {
		tx.after(func() {
			tx.loop.stopRoutine(replyRoutine)
			tx.loop.hideProgress()
		})
		if end.Outcome != journal.Expired {
			tx.dropQueued(root.End, append(stoppers, root.By))
		}
	}
	return true
}

// dropQueued takes these people's waiting messages out of the queue, for the journal to keep unanswered.
func (tx *tx) dropQueued(end *record.End, from []bridge.User) {
	for _, a := range tx.loop.queue {
		switch {
		case a.JobEnd != nil && end.Outcome == journal.Failed:
			// The job's report may be the cause, and would then start one failing run after another.
			tx.consume(a)
			tx.addNews("Background job "+a.JobEnd.Job+" ended: "+a.JobEnd.Status, false)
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
	if run != nil && run.State == record.Waiting && !slices.ContainsFunc(tx.chat.Waits, func(w record.Wait) bool { return w.Run == run.ID }) {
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

// breakDown ends a run that has met a fault in Sayso itself.
func (tx *tx) breakDown(run string, err error) {
	tx.cfg.Log.Error("a run broke down", "chat", tx.chat.Key, "error", err)
	tx.giveUp(run, reasonBroken)
}

// giveUp ends a run that cannot go on. If even ending it has failed, it is abandoned.
func (tx *tx) giveUp(id, why string) {
	if !tx.end(id, record.End{Outcome: journal.Failed, Why: why}) {
		tx.abandon(id, false)
	}
}

// abandon closes the journals of an ending run and its sub-agents in this transaction, with
// no worker. Nothing slow comes before the commit, so no series of crashes can keep it from happening.
func (tx *tx) abandon(id string, restored bool) {
	for len(children(tx.chat, id)) > 0 {
		tx.abandon(children(tx.chat, id)[0].ID, restored)
	}
	run, root := *findRun(tx.chat, id), rootOf(tx.chat, id)
	job := agent.Assignment{Conversation: run.Conversation, Run: root.ID}
	if run.Parent != "" {
		job.Parent = root.Conversation
	}
	how := agent.Abandonment{Ending: agent.Ending{Outcome: run.End.Outcome, Why: run.End.Why},
		Unread: run.End.Unread, Restored: restored}
	var step agent.Step
	err := catchPanic(func() (err error) {
		step, err = tx.cfg.Agent.Abandon(job, how)
		return err
	})
	switch {
	case err != nil:
		tx.cfg.Log.Error("a run's record could not be read", "chat", tx.chat.Key, "error", err)
		tx.leaveUnread(run)
	case len(step.Entries) == 0:
		tx.finish(run, how.Outcome, how.Why)
	default:
		tx.record(id, step)
	}
}

// leaveUnread removes a run whose journal cannot be read. That may still have open
// calls, which no other run must take up, so the chat begins a new conversation.
func (tx *tx) leaveUnread(run record.Run) {
	tx.finish(run, journal.Stopped, "")
	if run.Conversation == tx.chat.Conversation {
		tx.newConversation()
		tx.say(bridge.Message{Text: textUnreadable})
	}
	if run.Parent != "" {
		tx.end(run.Parent, record.End{Outcome: journal.Failed, Why: reasonBroken})
	}
}

// giveUpCrashers ends the runs that may be what keeps bringing the process down.
func (l *loop) giveUpCrashers(ctx context.Context) {
	for _, run := range append([]record.Run{l.chat.Run}, l.chat.Others...) {
		if now := findRun(l.chat, run.ID); now != nil && now.Crashes >= maxCrashes {
			_ = l.update(ctx, func(tx *tx) { tx.giveUp(run.ID, reasonCrashes) })
		}
	}
}
