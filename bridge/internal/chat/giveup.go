package chat

import (
	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
)

const maxCrashes = 3 // on one step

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
	assignment := agent.Assignment{Conversation: run.Conversation, Run: root.ID}
	if run.Parent != "" {
		assignment.Parent = root.Conversation
	}
	how := agent.Abandonment{Ending: agent.Ending{Outcome: run.End.Outcome, Why: run.End.Why},
		Unread: run.End.Unread, Restored: restored}
	var step agent.Step
	err := catchPanic(func() (err error) {
		step, err = tx.cfg.Agent.Abandon(assignment, how)
		return err
	})
	switch {
	case err != nil:
		tx.cfg.Log.Error("a run's record could not be read", "chat", tx.chat.Key, "error", err)
		leaveUnread(tx, run)
	case len(step.Entries) == 0:
		tx.finish(run, how.Outcome, how.Why)
	default:
		tx.record(id, step)
	}
}

// leaveUnread removes a run whose journal cannot be read. That may still have open
// calls, which no other run must take up, so the chat begins a new conversation.
func leaveUnread(tx *tx, run record.Run) {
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
func giveUpCrashers(tx *tx) {
	for _, run := range append([]record.Run{tx.chat.Run}, tx.chat.Others...) {
		if now := findRun(tx.chat, run.ID); now != nil && now.Crashes >= maxCrashes {
			tx.giveUp(run.ID, reasonCrashes)
		}
	}
}
