package chat

import (
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
)

const maxRemembered = 20 // notes of one run that the chat is shown

// record stores a step of a run, along with what the chat sees of it.
func (tx *tx) record(id string, step agent.Step) {
	tx.change.Steps = append(tx.change.Steps, step)
	tx.change.Consumed = append(tx.change.Consumed, step.Consumed...)
	tally(tx, id, step)
	if step.Conversation == tx.chat.Conversation {
		noteEntries(tx, step.Entries)
	}
	run := *findRun(tx.chat, id)
	var answer string
	// A run that is being stopped may still finish a step. That is recorded, and not shown.
	if run.State != record.Ending {
		answer = tx.show(run, step)
		tx.await(run, step)
	}
	for _, e := range step.Entries {
		switch {
		case e.Kind != journal.Ended:
		case e.Outcome == journal.Answered:
			tx.finish(*findRun(tx.chat, id), e.Outcome, answer)
		default:
			tx.finish(*findRun(tx.chat, id), e.Outcome, e.Text)
		}
	}
	for _, notice := range step.Notices {
		tx.say(bridge.Message{Text: card.Prose(notice)})
	}
	tx.closeIdleProgress()
}

// tally adds a step to the totals of its run, or of the run that it works for.
func tally(tx *tx, id string, step agent.Step) {
	run, root := findRun(tx.chat, id), rootOf(tx.chat, id)
	for _, u := range step.Usage {
		root.Usage.Add(u)
		tx.after(func() { tx.cfg.Meter.ModelCalled(u) })
	}
	for _, e := range step.Entries {
		run.Begun, run.Crashes = true, 0
		if e.Kind != journal.Finished {
			continue
		}
		root.Calls++
		if !slices.Contains(root.Tools, e.Result.Tool) && len(root.Tools) <= maxNamedTools {
			root.Tools = append(slices.Clip(root.Tools), e.Result.Tool)
		}
	}
	remembered := slices.Concat(root.Remembered, step.Remembered)
	root.Remembered = remembered[:min(len(remembered), maxRemembered)]
}

// noteEntries keeps track of the chat's own conversation.
func noteEntries(tx *tx, entries []journal.Entry) {
	for _, e := range entries {
		if e.Seq == 1 && tx.chat.Written { // a store in memory has dropped the journal to make room
			tx.say(bridge.Message{Text: textForgotten})
		}
		tx.chat.Written = true
		if e.Kind == journal.Summary {
			tx.chat.Summarised = time.Now()
		}
	}
}

// show posts a step's files and what the model said beside its calls. It returns the model's answer, if there is one.
func (tx *tx) show(run record.Run, step agent.Step) (answer string) {
	for _, f := range step.Files {
		tx.postDroppable(bridge.Message{File: &f})
	}
	for _, e := range step.Entries {
		switch {
		case e.Kind != journal.Assistant || e.Text == "":
		case len(e.Reply.Calls) == 0:
			answer = e.Text
		case run.ID == tx.chat.Run.ID:
			tx.say(bridge.Message{Text: e.Text})
		}
	}
	return answer
}

// await makes a run wait for the card or the sub-agents that its step calls for.
func (tx *tx) await(run record.Run, step agent.Step) {
	proposed := slices.DeleteFunc(slices.Clone(step.Entries), func(e journal.Entry) bool {
		return e.Kind != journal.Proposed
	})
	if len(proposed)+len(step.Spawned) == 0 {
		return
	}
	findRun(tx.chat, run.ID).State = record.Waiting
	if len(proposed) > 0 {
		tx.offer(run.ID, proposed, true)
	}
	for _, sub := range step.Spawned {
		child := record.Run{ID: record.NewID(), State: record.Working, Conversation: sub.Conversation, Parent: run.ID,
			Title: clip.Line(sub.Brief, 120), By: run.By, Role: run.Role, Started: time.Now(), Begun: true}
		tx.chat.Others = append(tx.chat.Others, child)
		tx.chat.Waits = append(tx.chat.Waits, record.Wait{ID: record.NewID(), Run: run.ID, SubAgent: child.ID})
	}
}

// finish removes a run whose journal has ended, and tells the chat. Text is the answer, or else the reason.
func (tx *tx) finish(run record.Run, outcome journal.Outcome, text string) {
	tx.remove(run.ID)
	if run.Parent != "" {
		return
	}
	notePrivate(tx, run.By)
	tx.after(func() {
		tx.cfg.Meter.RunEnded(string(outcome))
		tx.cfg.Log.Debug("a run ended", "chat", tx.chat.Key, "run", run.ID, "outcome", outcome)
	})
	if len(run.Remembered) > 0 {
		tx.say(bridge.Message{Text: card.Prose(textRemembered + strings.Join(run.Remembered, " · "))})
	}
	switch {
	case run.Scheduled != nil:
		tx.tell(tx.cfg.Schedules.Finished(*run.Scheduled, outcome, text))
		return
	case outcome == journal.Answered && text != "":
		tx.chat.Unsure = false
		tx.say(bridge.Message{Text: text, Ring: true, ReplyTo: run.Message})
	case outcome == journal.Failed:
		tx.chat.Failed = record.Run{ID: run.ID, By: run.By, Role: run.Role, Compact: run.Compact}
		tx.say(bridge.Message{Text: "⚠️ " + card.Prose(text), Ring: true, ReplyTo: run.Message, Notify: run.By,
			Buttons: [][]bridge.Button{{card.CommandButton(tx.chat.Key, "Retry", command.Retry, run.ID)}}})
	}
	tx.closeProgress(run, receipt(run, outcome))
}
