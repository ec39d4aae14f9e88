package undo

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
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

func (f feature) undoTask(ctx context.Context, c command.Call) (command.Reply, error) {
	return f.move(ctx, c, way{undo.Back, "undo", "↩️", "There is no file change to undo.", "\n\n/redo reverses this."})
}

func (f feature) redoTask(ctx context.Context, c command.Call) (command.Reply, error) {
	return f.move(ctx, c, way{undo.Forth, "redo", "↪️", "There is no /undo to reverse.", ""})
}

// move takes the chat's latest task one way, or does what a button says with the task that it names.
func (f feature) move(ctx context.Context, c command.Call, w way) (command.Reply, error) {
	if isAtWork(c) {
		return command.Reply{Note: command.StillBusy}, nil
	}
	r, action := f.undoRequest(c), ""
	if r.Direction = w.direction; c.Tapped {
		action, r.Task, _ = strings.Cut(c.Arg, " ")
	}
	r.Force = map[string]undo.Force{takeUnsure: undo.ForceUnsure, takeChanged: undo.ForceChanged}[action]
	outcome, err := undo.Outcome{}, undo.ErrNoTask
	if action == skipTask {
		err = f.store.Skip(ctx, r)
	} else if !c.Tapped || r.Task != "" {
		outcome, err = f.store.Move(ctx, r)
	}
	switch {
	case errors.Is(err, undo.ErrBusy):
		return command.Reply{Note: command.StillBusy}, nil
	case errors.Is(err, undo.ErrNoTask) && c.Tapped:
		return command.Reply{Note: "That button is out of date. Send /" + w.name + " again."}, nil
	case errors.Is(err, undo.ErrNoTask):
		return f.offerUnasked(ctx, c, w, command.Say("%s", w.nothing))
	case err != nil:
		why := card.Prose(err.Error())
		return command.Say("I could not %s all of it: %s\n/%[1]s goes on from here.", w.name, why), nil
	case action == skipTask:
		return command.Say("Skipped. /%s now goes on with the task before it.", w.name), nil
	}
	if outcome.Moved {
		for _, folders := range f.Undoable() {
			folders.Rescan()
		}
	}
	return f.offerUnasked(ctx, c, w, reportMove(c, w, outcome))
}

// isAtWork reports whether a run may change files at any moment. A watch that is only running its check has not begun.
func isAtWork(c command.Call) bool {
	for _, run := range c.Chat.Others {
		if run.Begun && run.State != record.Waiting {
			return true
		}
	}
	return c.Chat.Run.ID != ""
}

// undoRequest reaches no task from before the caller got their present role.
func (f feature) undoRequest(c command.Call) undo.Request {
	r := undo.Request{ID: c.Event.ID, Chat: c.Chat.Key, Folders: []string{c.Assignment.Workspace}}
	if c.Chat.At.Private {
		r.Since = c.People.Person(c.Event.From.ID).Since
	}
	if c.Role == record.Owner {
		for _, folders := range f.Undoable() {
			r.Folders = append(r.Folders, folders.Roots()...)
		}
	}
	for _, run := range c.Chat.Others {
		r.Busy = append(r.Busy, run.ID)
	}
	return r
}

func reportMove(c command.Call, w way, o undo.Outcome) command.Reply {
	r := command.Say("I changed nothing. %s", card.Prose(o.Text))
	if o.Moved {
		r = command.Say("%s %s%s", w.sign, card.Prose(o.Text), w.tip)
		r.News.Text = "The user ran /" + w.name + ". " + o.Text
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
			r.Buttons = append(r.Buttons, []bridge.Button{c.Button(b.label, w.name, b.action+" "+o.Task)})
		}
	}
	return r
}

// offerUnasked adds a button for what /undo passes over: the changes of a scheduled run that nobody tapped.
func (f feature) offerUnasked(ctx context.Context, c command.Call, w way, r command.Reply) (command.Reply, error) {
	if w.direction != undo.Back {
		return r, nil
	}
	if id, _ := f.store.Unasked(ctx, f.undoRequest(c)); id != "" { // The reply stands even if this fails.
		button := c.Button("Undo a scheduled run's changes", w.name, takeTask+" "+id)
		r.Buttons = append(r.Buttons, []bridge.Button{button})
	}
	return r, nil
}

// showDiff sends all that a task changed, as a file.
func (f feature) showDiff(ctx context.Context, c command.Call) (command.Reply, error) {
	r, diff := f.undoRequest(c), c.NewText()
	r.Task = c.Arg
	hidden := f.Secrets.Writer(diff)
	switch err := errors.Join(f.store.Diff(ctx, r, hidden), hidden.Flush()); {
	case errors.Is(err, undo.ErrNoTask):
		return command.Reply{Note: "That task was undone, or is too old."}, nil
	case err != nil && !errors.Is(err, command.ErrTextFull) || diff.Len() == 0:
		return command.Reply{Note: "There is no difference in text to show."}, err
	}
	return c.SendText(ctx, "changes.diff.txt", diff) // phones open .txt
}
