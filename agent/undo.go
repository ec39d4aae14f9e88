package agent

import (
	"context"
	"strings"

	"github.com/sayso/sayso/internal/undo"
)

// undoTask is the run as /undo knows it. Where nobody can tap, nobody can send /undo either.
func (t *task) undoTask() undo.Task {
	job := t.run.job
	if job.Unattended {
		return undo.Task{}
	}
	return undo.Task{ID: job.Run, Chat: job.Chat, Asked: !job.Quiet || t.call.Approved != "" || t.inTask}
}

// beginRecording records what the call may change, if it runs with the right to change anything.
func (t *task) beginRecording(ctx context.Context) undo.Recording {
	if !t.mayWrite {
		return undo.Recording{}
	}
	return t.run.cfg.Undo.Begin(ctx, t.run.job.Workspace, t.undoTask(), t.proposal.Changes)
}

// needsWarning reports whether a call must have a card of its own first. People allow a task
// trusting that they can undo it. A grant trusts more, but not with the only copy of their own files.
func (t *task) needsWarning(r undo.Recording) bool {
	told := t.call.Approved != "" && t.call.Proposal.Uncovered != ""
	switch {
	case r.Failure != nil:
		return !t.approved
	case r.Warning.Text == "" || told || t.byPolicy:
		return false
	}
	return !t.approved || r.Warning.Grave
}

// undoNotices tells the chat what a card would have said, if the call had none.
func (t *task) undoNotices(r undo.Recording) []string {
	switch {
	case t.call.Approved != "" || t.run.job.Unattended:
	case r.Warning.Grave:
		return []string{"⚠️ " + r.Warning.Text}
	case r.Failure != nil && !t.run.warnedOfUndo:
		t.run.warnedOfUndo = true
		return []string{"⚠️ /undo cannot take back what this task does: " + r.Failure.Error() + "."}
	}
	return nil
}

// endRecording gives the call's changes to its task, and tells the chat if that failed for good.
func (t *task) endRecording(ctx context.Context, r undo.Recording) {
	if err := r.End(ctx); err != nil && ctx.Err() == nil && !t.run.job.Unattended {
		t.result.Notice = strings.TrimSpace(t.result.Notice + "\n⚠️ /undo cannot take back all of this: " + err.Error() + ".")
	}
}

// warnOfUndo puts on a card what /undo would not take back: of each call, and of the whole task if the card can allow that.
func (r *run) warnOfUndo(ctx context.Context, tasks []*task) {
	var whole *undo.Outlook
	for _, t := range tasks {
		if t.proposal.Changes.IsZero() {
			continue
		}
		outlook, err := undo.Outlook{}, t.unrecordable
		if err == nil {
			outlook, err = r.cfg.Undo.Foresee(ctx, r.job.Workspace, t.proposal.Changes)
		}
		if t.card.Uncovered = outlook.Call.Text; outlook.Call.Grave {
			t.card.Request.Needs = nil // No grant would spare this card.
		}
		if err != nil {
			t.card.Uncovered, t.card.Request.Contained = "/undo cannot take this back: "+err.Error()+".", false
		} else if t.proposal.Changes.Anything {
			whole = &outlook
		}
	}
	first := tasks[0]
	if !first.card.Request.Contained || first.inTask {
		return
	}
	if whole == nil {
		outlook, err := r.cfg.Undo.Foresee(ctx, r.job.Workspace, undo.Scope{Anything: true})
		for _, t := range tasks {
			t.card.Request.Contained = t.card.Request.Contained && err == nil
		}
		whole = &outlook
	}
	first.card.Uncovered = strings.TrimSpace(first.card.Uncovered + " " + whole.Task)
}

// spare keeps a file that a call saved for the user from counting as the doing of some command that ran meanwhile.
func (r *run) spare(ctx context.Context, name string) {
	if err := r.cfg.Undo.Spare(ctx, r.job.Workspace, name); err != nil {
		r.cfg.Log.Warn("a saved file could not be set apart for /undo", "error", err)
	}
}
