package chat

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/sayso/sayso/bridge/feature/schedule"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const maxFound = 8 << 10 // bytes of a check's output that the model reads

// check runs a task's check, at most once for each turn. Unless the model is needed, it ends the run.
func (h *host) check(ctx context.Context) (needsModel bool, err error) {
	task := *h.run.Scheduled
	interrupted := task.Checking
	if !interrupted {
		task.Checking = true
		if err := h.update(func(tx *tx) { findRun(tx.chat, h.run.ID).Scheduled = new(task) }); err != nil {
			return false, err
		}
		task.Found = h.runCheck(ctx, task.Alarm.Check)
		if ctx.Err() != nil {
			return false, context.Cause(ctx)
		}
	}
	turn := lastTurn(h.cfg, task.Alarm)
	if task.Found != "" && turn.IsNews(task.Found) {
		h.run.Scheduled = &task
		err := h.update(func(tx *tx) { findRun(tx.chat, h.run.ID).Scheduled = &task })
		return err == nil, err
	}
	return false, h.update(func(tx *tx) {
		tx.remove(h.run.ID)
		switch what := clip.Line(task.Alarm.Text, 150); {
		case interrupted:
			turn.Outcome = "interrupted by a restart"
			if task.Alarm.Cron == "" {
				tx.report("⚠️ " + card.Prose("A restart interrupted the check for this task, and I did not repeat it: "+what))
			}
		case task.Found != "":
			turn.Outcome = "the check still fails"
		default:
			if turn.Report != "" {
				tx.report("✅ " + card.Prose("Back to normal. The check passes again for the watch “"+what+"”"))
			}
			turn = schedule.Turn{Outcome: "all was well"}
		}
		tx.noteTurn(task.Alarm, turn)
	})
}

// runCheck returns what a check has to say, or "" if all is well.
func (h *host) runCheck(ctx context.Context, command string) string {
	env := tools.Env{Chat: h.chat.Key, Workspace: h.cfg.Workspace(h.chat.Key, record.Owner), Folder: h.run.Folder, Secrets: h.cfg.Secrets}
	output, status, err := "", 0, errors.New("commands cannot run here")
	if h.cfg.Check != nil && env.Workspace != "" {
		_ = os.MkdirAll(env.Workspace, 0o700) // a folder that cannot be made shows in the check's error
		defer h.cfg.Undo.Beside(h.ctx, env.Workspace)()
		output, status, err = h.cfg.Check(ctx, env, command)
	}
	output = strings.TrimSpace(clip.Tail(output, maxFound))
	switch {
	case err != nil:
		return "[it could not run: " + err.Error() + "]"
	case status != 0:
		return strings.TrimSpace(fmt.Sprintf("%s\n[exit status %d]", output, status))
	}
	return output
}
