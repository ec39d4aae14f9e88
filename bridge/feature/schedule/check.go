package schedule

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/chat"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const maxFound = 8 << 10 // bytes of a check's output that the model reads

// Check runs a watch's command. It returns what that has to say, or "" if all is well.
func (s *scheduler) Check(ctx context.Context, env tools.Env, command string) string {
	output, status, err := "", 0, errors.New("commands cannot run here")
	if s.Checks != nil && env.Workspace != "" {
		output, status, err = s.Checks.Check(ctx, env, command)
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

// Checked decides whether what a check has found needs the model. If it does not, the turn ends with the notice.
func (s *scheduler) Checked(task record.Scheduled, interrupted bool) (n chat.Notice, needsModel bool) {
	turn, what := s.lastTurn(task.Alarm), clip.Line(task.Alarm.Text, 150)
	switch {
	case task.Found != "" && turn.isNews(task.Found):
		return n, true
	case interrupted:
		turn.Outcome = "interrupted by a restart"
		if task.Alarm.Cron == "" {
			n = report("⚠️ " +
				card.Prose("A restart interrupted the check for this task, and I did not repeat it: "+what))
		}
	case task.Found != "":
		turn.Outcome = "the check still fails"
	default:
		if turn.Report != "" {
			n = report("✅ " + card.Prose("Back to normal. The check passes again for the watch “"+what+"”"))
		}
		turn = pastTurn{Outcome: "all was well"}
	}
	n.Values = s.noteTurn(task.Alarm, turn)
	return n, false
}
