package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

type jobArgs struct {
	ID string `json:"id"`
}

// tools returns the agent's tools for the jobs of its chat.
func (js *jobs) tools() []tools.Tool {
	spec := func(name, description string, tier approval.Tier) tools.Spec {
		return tools.Spec{Name: name, Description: description, Tier: tier, Deferred: true, Plain: true}
	}
	id := func(a jobArgs) string { return a.ID }
	return []tools.Tool{
		tools.Simple(spec("list_jobs", "List background jobs.", approval.ReadOnly), "List jobs", nil, js.list),
		tools.Simple(spec("read_job", "Read a job's newest output. Do not poll: you are told when it ends.",
			approval.ReadOnly), "Read job", id, js.read),
		tools.Define(spec("stop_job", "Stop a job.", approval.LowRisk), js.proposeStop),
	}
}

// find returns one of a chat's running jobs.
func (js *jobs) find(chat, id string) (*job, error) {
	for _, j := range js.live(chat) {
		if strings.EqualFold(j.ID, id) {
			return j, nil
		}
	}
	return nil, errors.New("no running job has that id; list_jobs shows them")
}

func (js *jobs) list(_ context.Context, env tools.Env, _ struct{}) (tools.Result, error) {
	var lines []string
	for _, j := range js.live(env.Chat) {
		lines = append(lines, fmt.Sprintf("%s, for %s: %s", j.ID, j.age(), j.Command))
	}
	return tools.Result{Text: cmp.Or(strings.Join(lines, "\n"), "No job is running.")}, nil
}

func (js *jobs) read(_ context.Context, env tools.Env, args jobArgs) (tools.Result, error) {
	j, err := js.find(env.Chat, args.ID)
	if err != nil {
		return tools.Result{}, err
	}
	return tools.Result{Text: fmt.Sprintf("[running for %s]\n%s", j.age(), j.tail(keptOutput)), Outside: true}, nil
}

func (js *jobs) proposeStop(_ context.Context, env tools.Env, args jobArgs) (tools.Proposal, error) {
	j, err := js.find(env.Chat, args.ID)
	if err != nil {
		return tools.Proposal{}, err
	}
	// A job that this run started is the agent's own to stop. Any other is the user's.
	result, changes := tools.Result{Text: "Stopped."}, approval.Chat
	if j.work.Origin != env.Run {
		result.Notice, changes = "⏹ Stopped the job: "+j.Command, approval.Belongings
	}
	p := tools.Proposal{Seen: j.ID, Execute: func(context.Context, approval.Reach) (tools.Result, error) {
		j.stop()
		return result, nil
	}}
	p.Action, p.Target, p.Reach.Changes = "Stop the job", j.Command, changes
	return p, nil
}
