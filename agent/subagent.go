package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent/internal/coerce"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

const (
	subAgentIterations = 30
	maxSubAgents       = 4 // at work at once, for one run
)

type spawnArgs struct {
	Task  string `json:"task" jsonschema:"all that the sub-agent needs to know"`
	Agent string `json:"agent,omitempty" jsonschema:"one of the agent profiles, if any are listed"`
	Model string `json:"model,omitempty" jsonschema:"provider/model; yours by default"`
}

// childName names a sub-agent's conversation after its call, so that a tap or a crash leads back to the same sub-agent.
func childName(parent string, call journal.Open) string {
	return fmt.Sprintf("%s/%d.%d", parent, call.Reply, call.Index)
}

// spawnOf finds the open call that a sub-agent's conversation is named after.
func spawnOf(parent string, log journal.Log, child string) (journal.Open, bool) {
	for _, call := range log.OpenCalls() {
		if call.Name == spawnName && childName(parent, call) == child {
			return call, true
		}
	}
	return journal.Open{}, false
}

// isChild reports whether a conversation is that of a sub-agent whose parent waits for it.
func (a *Agent) isChild(conversation string) (bool, error) {
	slash := strings.LastIndexByte(conversation, '/')
	if slash < 0 {
		return false, nil
	}
	log, err := a.cfg.Store.Log(conversation[:slash])
	_, found := spawnOf(conversation[:slash], log, conversation)
	return found, err
}

// adopt makes r a sub-agent's run, with what its parent's journal says of it.
func (r *run) adopt() (err error) {
	job := r.job
	job.Conversation, job.Parent = job.Parent, ""
	if r.parent, err = r.agent.open(job, r.host); err != nil {
		return err
	}
	r.limit, r.broken = min(subAgentIterations, r.limit), r.parent.broken
	call, found := spawnOf(job.Conversation, r.parent.log, r.job.Conversation)
	if !found || json.Unmarshal(r.parent.arguments(call), &r.spawn) != nil {
		r.broken = errors.New("the run that started this sub-agent is no longer waiting for it")
		return nil //nolint:nilerr // The run itself fails, so that its host sees it end.
	}
	if r.profile, err = r.agent.profile(r.spawn.Agent); err != nil {
		r.broken = err
	}
	r.tools = r.profile.narrow(r.parent.tools.Filter(func(s tools.Spec) bool { return s.Name != spawnName }))
	if r.spawn.Model == "" && r.profile.Model == "" {
		r.fallback = r.parent.lastFallback() // It skips the models that have already failed its parent.
	}
	return nil
}

// arguments are those of a spawn_subagent call, as its tool took them.
func (r *run) arguments(call journal.Open) json.RawMessage {
	tool, _ := r.builtin(call.Name)
	return coerce.Arguments(tool.Schema, json.RawMessage(call.Arguments))
}

// lastFallback is how many models had failed when the newest reply was made.
func (r *run) lastFallback() int {
	if reply := r.log.LastReply().Reply; reply != nil {
		return reply.Fallback
	}
	return 0
}

// delegate collects the answers of the sub-agents that have ended, or else lets the next ones work.
func (r *run) delegate(ctx context.Context, open []journal.Open, s Settings) error {
	var ended []*task
	var pending []SubAgent
	for _, call := range open {
		if call.Name != spawnName {
			if tool, _ := r.builtin(call.Name); tool.Tier == approval.ReadOnly {
				continue
			}
			break // The sub-agents after this call may depend on what it changes.
		}
		t := r.prepare(ctx, call, s)
		if !t.done {
			child, err := t.collect(ctx, s)
			if err != nil {
				return err
			}
			if !t.done {
				pending = append(pending, child)
				continue
			}
		}
		ended = append(ended, t)
	}
	pending = pending[:min(len(pending), maxSubAgents)]
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case len(ended) > 0:
		r.fallback = max(r.fallback, r.lastFallback())
		return r.finish(ctx, ended...)
	}
	return cmp.Or(r.commit(ctx, Step{Spawned: pending}), errWaiting)
}

// collect gives a spawn_subagent call its result, if its sub-agent has ended or cannot start.
func (t *task) collect(ctx context.Context, s Settings) (SubAgent, error) {
	var args spawnArgs
	if err := json.Unmarshal(t.run.arguments(t.call), &args); err != nil {
		t.fail("Error: " + err.Error())
		return SubAgent{}, nil //nolint:nilerr // The model is told.
	}
	r := t.run
	child := SubAgent{Conversation: childName(r.job.Conversation, t.call), Brief: args.Task, Profile: args.Agent}
	log, err := r.cfg.Store.Log(child.Conversation)
	if err != nil {
		return child, err
	}
	switch end := log.Newest(); {
	case log.Last == 0: // It has yet to start.
		if err := r.checkSpawn(ctx, args, s); err != nil {
			t.fail("Error: " + err.Error())
		}
	case end.Kind != journal.Ended: // It is still at work.
	case end.Outcome != journal.Answered:
		t.fail("Error: the sub-agent failed: " + end.Text)
		t.record.Mutated = true
	default:
		answer := log.Entries[len(log.Entries)-2]
		t.done, t.result = true, tools.Result{Text: answer.Text, Outside: log.Memo(log.Last).Outside}
		t.record.Mutated = true // It may have changed something, so its stub must not invite a repeat.
	}
	return child, nil
}

// checkSpawn says why a sub-agent cannot start.
func (r *run) checkSpawn(ctx context.Context, args spawnArgs, s Settings) error {
	if strings.TrimSpace(args.Task) == "" {
		return errors.New("the task is empty")
	}
	profile, err := r.agent.profile(args.Agent)
	chosenByModel := args.Model != "" && profile.Model == ""
	if err != nil || !chosenByModel {
		return err
	}
	return r.mayDelegateTo(ctx, args.Model, s.Model)
}

// mayDelegateTo keeps the model from handing the conversation to a provider that merely has its key set.
func (r *run) mayDelegateTo(ctx context.Context, name, chatModel string) error {
	asked := func(e journal.Entry) bool {
		return e.Kind == journal.User && !e.Outside && strings.Contains(e.Text, name)
	}
	if name == r.cfg.Helper || slices.Contains(r.cfg.Fallbacks, name) || slices.ContainsFunc(r.log.Entries, asked) {
		return nil
	}
	chosen, err := r.openModel(ctx, name, fewAttempts)
	if err != nil || chosen.Local() {
		return err
	}
	own, err := r.openModel(ctx, chatModel, fewAttempts)
	provider, _, _ := strings.Cut(chatModel, "/")
	if err != nil || !own.Local() && strings.HasPrefix(name, provider+"/") {
		return err
	}
	return fmt.Errorf("%s would take this chat's words to another provider, and the user has not named it; "+
		"leave model out", name)
}
