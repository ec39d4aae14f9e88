package command

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/undo"
)

const undoTime = 5 * time.Minute

// What the buttons below a move do. Each is followed by a task's id.
const (
	takeTask    = "task"
	takeUnsure  = "unsure"
	takeChanged = "changed"
	skipTask    = "skip"
)

// A way is one of the two commands that move between recorded states.
type way struct {
	direction                undo.Direction
	name, sign, nothing, tip string
}

func undoTask(ctx context.Context, c call) (Reply, error) {
	return c.move(ctx, way{undo.Back, "undo", "↩️", "There is no file change to undo.", "\n\n/redo reverses this."})
}

func redoTask(ctx context.Context, c call) (Reply, error) {
	return c.move(ctx, way{undo.Forth, "redo", "↪️", "There is no /undo to reverse.", ""})
}

// move takes the chat's latest task one way, or does what a button says with the task that it names.
func (c call) move(ctx context.Context, w way) (Reply, error) {
	if c.isAtWork() {
		return Reply{Note: stillBusy}, nil
	}
	r, action := c.undoRequest(), ""
	if r.Direction = w.direction; c.tapped {
		action, r.Task, _ = strings.Cut(c.arg, " ")
	}
	r.Force = map[string]undo.Force{takeUnsure: undo.ForceUnsure, takeChanged: undo.ForceChanged}[action]
	outcome, err := undo.Outcome{}, undo.ErrNoTask
	if action == skipTask {
		err = c.cfg.Undo.Skip(ctx, r)
	} else if !c.tapped || r.Task != "" {
		outcome, err = c.cfg.Undo.Move(ctx, r)
	}
	switch {
	case errors.Is(err, undo.ErrBusy):
		return Reply{Note: stillBusy}, nil
	case errors.Is(err, undo.ErrNoTask) && c.tapped:
		return Reply{Note: "That button is out of date. Send /" + w.name + " again."}, nil
	case errors.Is(err, undo.ErrNoTask):
		return c.offerUnasked(ctx, w, say("%s", w.nothing))
	case err != nil:
		return say("I could not %s all of it: %s\n/%[1]s goes on from here.", w.name, card.Prose(err.Error())), nil
	case action == skipTask:
		return say("Skipped. /%s now goes on with the task before it.", w.name), nil
	}
	if c.cfg.Skills != nil && outcome.Moved {
		c.cfg.Skills.Rescan()
	}
	return c.offerUnasked(ctx, w, c.reportMove(w, outcome))
}

// isAtWork reports whether a run may change files at any moment. A watch that is only running its check has not begun.
func (c call) isAtWork() bool {
	for _, run := range c.Chat.Others {
		if run.Begun && run.State != record.Waiting {
			return true
		}
	}
	return c.Chat.Run.ID != ""
}

// undoRequest reaches no task from before the caller got their present role.
func (c call) undoRequest() undo.Request {
	r := undo.Request{ID: c.Event.ID, Chat: c.Chat.Key, Folders: []string{c.Assignment.Workspace}}
	if c.Chat.At.Private {
		r.Since = c.people().Person(c.Event.From.ID).Since
	}
	if c.cfg.Skills != nil && c.Role == record.Owner {
		r.Folders = append(r.Folders, c.cfg.Skills.Roots()...)
	}
	for _, run := range c.Chat.Others {
		r.Busy = append(r.Busy, run.ID)
	}
	return r
}

func (c call) reportMove(w way, o undo.Outcome) Reply {
	r := say("I changed nothing. %s", card.Prose(o.Text))
	if o.Moved {
		r = say("%s %s%s", w.sign, card.Prose(o.Text), w.tip)
		r.News = "The user ran /" + w.name + ". " + o.Text
	}
	r.Apart = true // The report above the button still says what was done before.
	for _, b := range []struct {
		offered       bool
		label, action string
	}{
		{o.Unsure, "Take those back too", takeUnsure},
		{o.Changed, "Overwrite the later changes", takeChanged},
		{o.Stuck, "Skip this task", skipTask},
	} {
		if b.offered {
			r.Buttons = append(r.Buttons, []bridge.Button{c.button(b.label, w.name, b.action+" "+o.Task)})
		}
	}
	return r
}

// offerUnasked adds a button for what /undo passes over: the changes of a scheduled run that nobody tapped.
func (c call) offerUnasked(ctx context.Context, w way, r Reply) (Reply, error) {
	if w.direction != undo.Back {
		return r, nil
	}
	if id, _ := c.cfg.Undo.Unasked(ctx, c.undoRequest()); id != "" { // The reply stands even if this fails.
		r.Buttons = append(r.Buttons, []bridge.Button{c.button("Undo a scheduled run's changes", w.name, takeTask+" "+id)})
	}
	return r, nil
}

// showDiff sends all that a task changed, as a file.
func showDiff(ctx context.Context, c call) (Reply, error) {
	r, diff := c.undoRequest(), c.newText()
	r.Task = c.arg
	hidden := c.cfg.Secrets.Writer(diff)
	switch err := errors.Join(c.cfg.Undo.Diff(ctx, r, hidden), hidden.Flush()); {
	case errors.Is(err, undo.ErrNoTask):
		return Reply{Note: "That task was undone, or is too old."}, nil
	case err != nil && !errors.Is(err, errTextFull) || diff.content.Len() == 0:
		return Reply{Note: "There is no difference in text to show."}, err
	}
	return c.sendText(ctx, "changes.diff.txt", diff) // phones open .txt
}
