package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/schedule"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/platform"
	"github.com/sayso/sayso/internal/record"
	"github.com/sayso/sayso/tools"
)

const (
	maxFound  = 8 << 10 // bytes of a check's output that the model reads
	maxReport = 500     // bytes of a task's last report that its next run is reminded of
)

// lastTurn returns the zero Turn for a first turn. If the store cannot say, a repeated alarm is the lesser harm.
func lastTurn(cfg *Config, a record.Alarm) schedule.Turn {
	turns, _ := cfg.Scheduler.Turns(a.Chat)
	return turns[a.ID]
}

// check runs a task's check, at most once for each turn. Unless the model is needed, it ends the run.
func (h *host) check(ctx context.Context) (needsModel bool, err error) {
	task := *h.run.Task
	interrupted := task.Checking
	if !interrupted {
		task.Checking = true
		if err := h.update(func(tx *tx) { findRun(&tx.chat, h.run.ID).Task = new(task) }); err != nil {
			return false, err
		}
		task.Found = h.runCheck(ctx, task.Alarm.Check)
		if ctx.Err() != nil {
			return false, context.Cause(ctx)
		}
	}
	turn := lastTurn(h.cfg, task.Alarm)
	if task.Found != "" && turn.IsNews(task.Found) {
		h.run.Task = &task
		err := h.update(func(tx *tx) { findRun(&tx.chat, h.run.ID).Task = &task })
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

// taskInputs returns the one message that a scheduled run gets, until a step has taken it.
func (h *host) taskInputs() []agent.Input {
	var begun bool
	h.failure = h.routine.call(func() error { begun = findRun(&h.loop.chat, h.run.ID).Begun; return nil })
	if begun || h.failure != nil {
		return nil
	}
	alarm, found := h.run.Task.Alarm, h.run.Task.Found
	lines := []string{"[This is a scheduled task. Do it; do not schedule it again." + lateness(h.cfg, h.chat, alarm) + "]"}
	switch {
	case alarm.Trigger != "":
		lines = []string{"[The trigger " + alarm.Trigger + " was sent this:]", window.Outside(cmp.Or(found, "(nothing)")), "[Your instructions for it:]"}
	case found != "":
		lines = append(lines, "[Its check has run, and said:]", window.Outside(found))
		if report := lastTurn(h.cfg, alarm).Report; report != "" {
			lines = append(lines, "[Speak only if this differs in a way that matters from your last report:]", window.Outside(report))
		}
		lines = append(lines, "[The task:]")
	}
	return []agent.Input{{Text: strings.Join(append(lines, alarm.Text), "\n"), Outside: found != ""}}
}

// finishTask notes how a scheduled run went, and tells the chat if there is anything to tell. Text is the answer, or else the reason.
func (tx *tx) finishTask(task record.Task, outcome journal.Outcome, text string) {
	alarm := task.Alarm
	last := lastTurn(tx.cfg, alarm)
	turn := last
	if alarm.Check != "" && task.Found != "" {
		turn = turn.WithFinding(task.Found)
	}
	switch {
	case outcome == journal.Answered && (text == "" || strings.HasSuffix(strings.TrimRight(text, " .*_`\n"), agent.Silence)):
		turn.Outcome = "nothing to report"
	case outcome == journal.Answered:
		turn.Outcome, turn.Report = "reported", clip.Head(text, maxReport)
		tx.report(text)
	case outcome == journal.Failed:
		turn.Outcome = "failed: " + clip.Line(text, 80)
		if turn.Outcome == last.Outcome && task.Found == "" {
			break // the chat has been told
		}
		text = schedule.Title(alarm) + "\nIt failed. " + text
		if alarm.Check != "" && task.Found != "" { // the alarm matters most when the model cannot word it
			turn.Report = clip.Tail(task.Found, maxReport)
			text += "\nIts check said: " + turn.Report
		}
		tx.report("⚠️ " + card.Prose(text))
	case outcome == journal.Expired:
		turn.Outcome = "its card expired"
		if alarm.Check != "" { // the card has told the chat of the trouble, so its end is news too
			turn.Report = cmp.Or(turn.Report, clip.Tail(task.Found, maxReport))
		}
	default:
		turn.Outcome = string(outcome)
	}
	tx.noteTurn(alarm, turn)
}

// report tells the chat, and the chat's own conversation, what a scheduled run has to say.
func (tx *tx) report(markdown string) {
	tx.say(platform.Message{Text: markdown, Ring: true})
	tx.addNews("A scheduled run told the user: "+markdown, true)
}

func (tx *tx) noteTurn(alarm record.Alarm, turn schedule.Turn) {
	tx.change.Values = append(tx.change.Values, tx.cfg.Scheduler.NoteTurn(alarm, turn)...)
}
