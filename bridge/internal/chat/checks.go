package chat

import (
	"context"
	"os"

	"github.com/sayso/sayso/tools"
)

// check runs a task's check, at most once for each turn. Unless the model is needed, it ends the run.
func (h *host) check(ctx context.Context) (needsModel bool, err error) {
	task := *h.run.Scheduled
	keep := func(tx *tx) { findRun(tx.chat, h.run.ID).Scheduled = new(task) }
	interrupted := task.Checking
	if !interrupted {
		task.Checking = true
		if err := h.update(keep); err != nil {
			return false, err
		}
		if task.Found = h.runCheck(ctx, task.Alarm.Check); ctx.Err() != nil {
			return false, context.Cause(ctx)
		}
	}
	notice, needsModel := h.cfg.Schedules.Checked(task, interrupted)
	if needsModel {
		h.run.Scheduled = &task
		err := h.update(keep)
		return err == nil, err
	}
	return false, h.update(func(tx *tx) {
		tx.remove(h.run.ID)
		tx.tell(notice)
	})
}

func (h *host) runCheck(ctx context.Context, command string) string {
	env := tools.Env{Chat: h.chat.Key, Workspace: h.workspace(), Folder: h.run.Folder, Secrets: h.cfg.Secrets}
	if env.Workspace != "" {
		_ = os.MkdirAll(env.Workspace, 0o700) // A folder that cannot be made shows in the check's error.
		defer h.cfg.Undo.Beside(h.ctx, env.Workspace)()
	}
	return h.cfg.Schedules.Check(ctx, env, command)
}
