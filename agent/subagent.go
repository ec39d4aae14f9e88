package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/tools"
)

const subAgentIterations = 30

type spawnArgs struct {
	Task  string `json:"task" jsonschema:"all that the sub-agent needs to know"`
	Model string `json:"model,omitempty" jsonschema:"provider/model; yours by default"`
}

// spawn runs a child conversation. Its name follows from the call, so running
// the call again, after a tap or a crash, resumes the same child.
func spawn(ctx context.Context, _ tools.Env, args spawnArgs) (tools.Result, error) {
	if strings.TrimSpace(args.Task) == "" {
		return tools.Result{}, errors.New("the task is empty")
	}
	t := taskOf(ctx)
	parent, job := t.run, t.run.job
	job.Conversation = fmt.Sprintf("%s/%d.%d", job.Conversation, t.call.Reply, t.call.Index)
	child, err := parent.open(job, parent.host)
	if err != nil {
		return tools.Result{}, halt{err}
	}
	child.parent, child.model, child.limit = parent, args.Model, min(subAgentIterations, parent.limit)
	if args.Model == "" {
		child.fallback = parent.fallback // an outage need not be found out twice
	}
	child.tools = parent.tools.Filter(func(s tools.Spec) bool { return s.Name != spawnName })

	if child.log.Last == 0 {
		err = child.record(ctx, journal.Entry{Kind: journal.User, Text: args.Task})
	}
	if err == nil && child.log.Newest().Kind != journal.Ended {
		err = child.loop(ctx)
	}
	if err != nil {
		return tools.Result{}, halt{err}
	}
	t.record.Mutated = true // it may have, so its stub must not invite a repeat
	if end := child.log.Newest(); end.Outcome != journal.Answered {
		return tools.Result{}, errors.New("the sub-agent failed: " + end.Text)
	}
	answer := child.log.Entries[len(child.log.Entries)-2]
	return tools.Result{Text: answer.Text, Outside: child.memo().Outside}, nil
}
