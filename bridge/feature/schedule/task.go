package schedule

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/chat"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/tools"
)

const (
	lateAfter = 2 * time.Minute
	maxReport = 500 // bytes of a task's last report that its next run is reminded of
)

func zoneOf(c *record.Chat, a record.Alarm) *time.Location {
	return tools.Location(cmp.Or(a.Zone, c.Zone))
}

// lateness is a line that marks an alarm as late, or "" for one that is on time.
func (s *scheduler) lateness(c *record.Chat, a record.Alarm) string {
	if time.Since(a.Due) <= lateAfter && !a.DueBefore(s.Started) {
		return ""
	}
	return "\nThis is late: it was due " + human.Time(a.Due, zoneOf(c, a)) + "."
}

// taskReach puts the places that a task names on its card.
func taskReach(text string) approval.Reach {
	return approval.Reach{Changes: approval.Instructions, Places: place.InText(text)}
}

// bequeath gives a task what the run that makes it has read. If that run
// may have been fooled, only what the user had named counts as their words in the task.
func bequeath(a *record.Alarm, env tools.Env) {
	if a.Exposed = env.Exposed; !a.Exposed {
		return
	}
	candidates := place.InText(a.Text)
	for word := range strings.FieldsSeq(a.Text) {
		candidates = append(candidates, place.Place{Kind: place.Recipient, Name: strings.Trim(word, `.,;:!?()"'“”`)})
	}
	for _, p := range candidates {
		if env.Named(p) && !slices.Contains(a.Named, p.Name) {
			a.Named = append(a.Named, p.Name)
		}
	}
}

// Request returns the one message that a scheduled run gets.
func (s *scheduler) Request(c *record.Chat, task record.Scheduled) agent.Input {
	alarm, found := task.Alarm, task.Found
	lines := []string{"[This is a scheduled task. Do it; do not schedule it again." + s.lateness(c, alarm) + "]"}
	switch {
	case alarm.Trigger != "":
		lines = []string{"[The trigger " + alarm.Trigger + " was sent this:]",
			window.Outside(cmp.Or(found, "(nothing)")), "[Your instructions for it:]"}
	case found != "":
		lines = append(lines, "[Its check has run, and said:]", window.Outside(found))
		if report := s.lastTurn(alarm).Report; report != "" {
			lines = append(lines, "[Speak only if this differs in a way that matters from your last report:]",
				window.Outside(report))
		}
		lines = append(lines, "[The task:]")
	}
	// Its card showed the text, so its links can be followed. So can a payload's, unlike those in a check's output.
	authors, passedOn := journal.Authors{Said: alarm.Text}, alarm.Text
	if alarm.Exposed {
		authors.Said = strings.Join(alarm.Named, "\n")
	}
	if alarm.Trigger != "" {
		passedOn += "\n" + found
	}
	authors.Links = place.Links(passedOn)
	return agent.Input{Text: strings.Join(append(lines, alarm.Text), "\n"), Authors: authors,
		Outside: found != "" || alarm.Exposed}
}

// Finished notes how a scheduled run went, and words what there is to tell. Text is the answer, or else the reason.
func (s *scheduler) Finished(task record.Scheduled, outcome journal.Outcome, text string) (n chat.Notice) {
	alarm := task.Alarm
	last := s.lastTurn(alarm)
	turn := last
	if alarm.Check != "" && task.Found != "" {
		turn = turn.withFinding(task.Found)
	}
	switch {
	case outcome == journal.Answered && isSilence(text):
		turn.Outcome = "nothing to report"
	case outcome == journal.Answered:
		turn.Outcome, turn.Report = "reported", clip.Head(text, maxReport)
		n = report(text)
	case outcome == journal.Failed:
		turn.Outcome = "failed: " + clip.Line(text, 80)
		if turn.Outcome == last.Outcome && task.Found == "" {
			break // The chat has been told.
		}
		text = alarm.Title() + "\nIt failed. " + text
		if alarm.Check != "" && task.Found != "" { // The alarm matters most when the model cannot word it.
			turn.Report = clip.Tail(task.Found, maxReport)
			text += "\nIts check said: " + turn.Report
		}
		n = report("⚠️ " + card.Prose(text))
	case outcome == journal.Expired:
		turn.Outcome = "its card expired"
		if alarm.Check != "" { // The card has told the chat of the trouble, so its end is news too.
			turn.Report = cmp.Or(turn.Report, clip.Tail(task.Found, maxReport))
		}
	default:
		turn.Outcome = string(outcome)
	}
	n.Values = s.noteTurn(alarm, turn)
	return n
}

func isSilence(answer string) bool {
	return answer == "" || strings.HasSuffix(strings.TrimRight(answer, " .*_`\n"), agent.Silence)
}

// report tells the chat, and the chat's own conversation, what a scheduled run has to say.
func report(markdown string) chat.Notice {
	return chat.Notice{Message: bridge.Message{Text: markdown, Ring: true},
		News: record.News{Text: "A scheduled run told the user: " + markdown, Outside: true}}
}
