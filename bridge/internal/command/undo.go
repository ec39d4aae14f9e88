package command

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/internal/platform"
	"github.com/sayso/sayso/internal/record"
)

const undoTime = 5 * time.Minute

// undo takes back the newest task that changed files. Its button skips one that cannot be taken back.
func undo(ctx context.Context, c call) (Reply, error) {
	task, err := c.task("")
	spent := record.Change{Undone: task.ID}
	// A watch that is only running its check has not begun, and is not in the way.
	atWork := func(r record.Run) bool { return r.Begun && r.State != record.Waiting || r.ID == task.Task }
	switch {
	case err != nil:
		return Reply{}, err
	case c.tapped && c.arg != strconv.FormatInt(task.ID, 10):
		return Reply{Note: "That change is no longer the newest."}, nil
	case c.tapped:
		r := say("Skipped. /undo now goes on with the task before it.")
		r.Change = spent
		return r, nil
	case task.ID == 0:
		return say("There is no file change to undo."), nil
	case c.Chat.Run.ID != "" || slices.ContainsFunc(c.Chat.Others, atWork):
		return Reply{Note: stillBusy}, nil
	}
	undone, err := c.cfg.Checkpoints.Undo(ctx, c.Job.Workspace, task.Records)
	if err != nil || !undone.Changed() && len(undone.Left) > 0 {
		r := say("I changed nothing. %s", card.Prose(undone.String()))
		if err != nil {
			r = say("I could not undo all of it: %s\n/undo goes on from here.", card.Prose(err.Error()))
		}
		r.Buttons = [][]platform.Button{{c.button("Skip this task", "undo", strconv.FormatInt(task.ID, 10))}}
		return r, nil
	}
	r := say("↩️ %s", card.Prose(undone.String()))
	r.Change, r.News = spent, "The user ran /undo. "+undone.String()
	return r, nil
}

// showDiff sends all that a task changed, as a file.
func showDiff(ctx context.Context, c call) (Reply, error) {
	task, err := c.task(c.arg)
	if err != nil || task.ID == 0 {
		return Reply{Note: "That task was undone, or is too old."}, err
	}
	diff := c.newText()
	hidden := c.cfg.Secrets.Writer(diff)
	err = errors.Join(c.cfg.Checkpoints.Diff(ctx, c.Job.Workspace, task.Records, hidden), hidden.Flush())
	if err != nil && !errors.Is(err, errTextFull) || diff.content.Len() == 0 {
		return Reply{Note: "There is no difference in text to show."}, err
	}
	return c.sendText(ctx, "changes.diff.txt", diff) // phones open .txt
}

// task returns what reverses one of the chat's tasks, or its newest. A task from before
// the caller got their present role is left out, since its files are in another workspace.
func (c call) task(id string) (record.Undo, error) {
	task, err := c.cfg.Store.Undo(c.Chat.Key, id)
	if c.Chat.At.Private && task.Time.Before(c.people().Person(c.Event.From.ID).Since.Truncate(time.Millisecond)) {
		return record.Undo{}, err
	}
	return task, err
}
