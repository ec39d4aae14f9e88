package agent

import (
	"context"
	"log/slog"
	"strings"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/undo"
)

// An undoer records for /undo what a run's calls change, and warns of what it could not take back.
type undoer struct {
	store      *undo.Store
	assignment Assignment
	logger     *slog.Logger

	// warned says that the chat has been told that nothing can be recorded, which it need hear only once.
	warned bool
}

// begin records what the call may change, if it runs with the right to change anything.
func (u *undoer) begin(ctx context.Context, c *toolCall) undo.Recording {
	if !c.mayWrite() {
		return undo.Recording{}
	}
	var task undo.Task
	if a := &u.assignment; !a.Unattended { // Where nobody can tap, nobody can send /undo either.
		task = undo.Task{ID: a.Run, Chat: a.Chat, Asked: !a.Quiet || c.Approved != "" || c.rules.Task}
	}
	return u.store.Begin(ctx, u.assignment.Workspace, task, c.proposal.Changes)
}

// needsWarning reports whether a call must have a card of its own first. People allow a task
// trusting that they can undo it. A grant trusts more, but not with the only copy of their own files.
func needsWarning(c *toolCall, r undo.Recording) bool {
	told := c.Approved != "" && c.Proposal.Uncovered != ""
	switch {
	case r.Failure != nil:
		return !c.ruling.Trusted
	case r.Warning.Text == "" || told || c.ruling.Rule == approval.ByPolicy:
		return false
	}
	return !c.ruling.Trusted || r.Warning.Grave
}

// warnInChat gives the notices that say what a card would have said, if the call had none.
func (u *undoer) warnInChat(c *toolCall, r undo.Recording) []string {
	switch {
	case c.Approved != "" || u.assignment.Unattended:
	case r.Warning.Grave:
		return []string{"⚠️ " + r.Warning.Text}
	case r.Failure != nil && !u.warned:
		u.warned = true
		return []string{"⚠️ /undo cannot take back what this task does: " + r.Failure.Error() + "."}
	}
	return nil
}

// end gives the call's changes to its task, and tells the chat if that failed for good.
func (u *undoer) end(ctx context.Context, c *toolCall, r undo.Recording) {
	if err := r.End(ctx); err != nil && ctx.Err() == nil && !u.assignment.Unattended {
		warning := "⚠️ /undo cannot take back all of this: " + err.Error() + "."
		c.result.Notice = strings.TrimSpace(c.result.Notice + "\n" + warning)
	}
}

// warnOnCard puts on a card what /undo would not take back:
// of each call, and of the whole task if the card can allow that.
func (u *undoer) warnOnCard(ctx context.Context, calls []*toolCall) {
	var whole *undo.Outlook
	for _, c := range calls {
		if c.proposal.Changes.IsZero() {
			continue
		}
		outlook, err := undo.Outlook{}, c.unrecordable
		if err == nil {
			outlook, err = u.store.Foresee(ctx, u.assignment.Workspace, c.proposal.Changes)
		}
		if c.card.Uncovered = outlook.Call.Text; outlook.Call.Grave {
			c.card.Always = nil // No grant would spare this card.
		}
		if err != nil {
			c.card.Uncovered, c.card.Task = "/undo cannot take this back: "+err.Error()+".", false
		} else if c.proposal.Changes.Anything {
			whole = &outlook
		}
	}
	first := calls[0]
	if !first.card.Task || first.rules.Task {
		return
	}
	if whole == nil {
		outlook, err := u.store.Foresee(ctx, u.assignment.Workspace, undo.Scope{Anything: true})
		for _, c := range calls {
			c.card.Task = c.card.Task && err == nil
		}
		whole = &outlook
	}
	first.card.Uncovered = strings.TrimSpace(first.card.Uncovered + " " + whole.Task)
}

// spare keeps a file that a call saved for the user from counting as the doing of some command that ran meanwhile.
func (u *undoer) spare(ctx context.Context, name string) {
	if err := u.store.Spare(ctx, u.assignment.Workspace, name); err != nil {
		u.logger.Warn("a saved file could not be set apart for /undo", "error", err)
	}
}
