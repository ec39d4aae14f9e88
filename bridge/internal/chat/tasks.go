package chat

import (
	"cmp"
	"strings"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/feature/schedule"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
)

const maxReport = 500 // bytes of a task's last report that its next run is reminded of

// lastTurn returns the zero Turn for a first turn. It does so too if the store fails,
// since repeating an alert does less harm than missing one.
func lastTurn(cfg *Config, a record.Alarm) schedule.Turn {
	turns, _ := cfg.Scheduler.Turns(a.Chat)
	return turns[a.ID]
}

// finishTask notes how a scheduled run went, and tells the chat if there is anything to tell. Text is the answer, or else the reason.
func (tx *tx) finishTask(task record.Scheduled, outcome journal.Outcome, text string) {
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
	tx.say(bridge.Message{Text: markdown, Ring: true})
	tx.addNews("A scheduled run told the user: "+markdown, true)
}

func (tx *tx) noteTurn(alarm record.Alarm, turn schedule.Turn) {
	tx.change.Values = append(tx.change.Values, tx.cfg.Scheduler.NoteTurn(alarm, turn)...)
}
