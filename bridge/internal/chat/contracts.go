package chat

import (
	"context"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/tools"
)

// A Notice is what a feature has a chat say and store, in the transaction that asked for it. Any part may be empty.
type Notice struct {
	Message bridge.Message
	News    record.News
	Values  []record.Value
}

// Schedules knows what alarms mean. The chat's loop only gives them their runs.
type Schedules interface {
	// WasCancelled reports whether an alarm has been dropped since it fell due.
	WasCancelled(record.Alarm) bool
	// Ring words a reminder that has fallen due.
	Ring(*record.Chat, record.Alarm) Notice
	// Check runs a task's check, and Checked says whether the model must see what that found.
	Check(ctx context.Context, env tools.Env, command string) (found string)
	Checked(task record.Scheduled, interrupted bool) (n Notice, needsModel bool)
	// Request is the message that a task's run gets, and Finished words how the run went.
	Request(*record.Chat, record.Scheduled) agent.Input
	Finished(task record.Scheduled, outcome journal.Outcome, text string) Notice
}

// Jobs runs commands in the background. The end of each comes to its chat as an arrival.
type Jobs interface {
	// Add takes a place for a job. The chat stores the wait, and then calls Start or Forget with its id.
	Add(chat string, at bridge.Address, by bridge.User, work tools.Job) (record.Wait, error)
	Start(ctx context.Context, id string)
	Forget(id string)
	// Knows reports whether this process added the job, and has not forgotten it.
	Knows(id string) bool
	Count(chat string) int
}

func (tx *tx) tell(n Notice) {
	if n.Message.Text != "" {
		tx.say(n.Message)
	}
	tx.addNews(n.News)
	tx.change.Values = append(tx.change.Values, n.Values...)
}
