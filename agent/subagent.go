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
	"github.com/sayso/sayso/agent/internal/owntools"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

// maxSubAgents is how many are at work at once, for one run.
const maxSubAgents = 4

// childName names a sub-agent's conversation after its call,
// so that a tap or a crash leads back to the same sub-agent.
func childName(parent string, call journal.Open) string {
	return fmt.Sprintf("%s/%d.%d", parent, call.Reply, call.Index)
}

// spawnOf finds the open call that a sub-agent's conversation is named after.
func spawnOf(parent string, log journal.Log, child string) (journal.Open, bool) {
	for _, call := range log.OpenCalls() {
		if call.Name == owntools.Spawn && childName(parent, call) == child {
			return call, true
		}
	}
	return journal.Open{}, false
}

// isChild reports whether a conversation is that of a sub-agent whose parent waits for it.
func isChild(store Store, conversation string) (bool, error) {
	slash := strings.LastIndexByte(conversation, '/')
	if slash < 0 {
		return false, nil
	}
	log, err := store.Log(conversation[:slash])
	_, found := spawnOf(conversation[:slash], log, conversation)
	return found, err
}

// spawnArguments reads the arguments of a spawn_subagent call, as its tool took them.
func spawnArguments(registry tools.Registry, call journal.Open) (args owntools.SpawnArgs, err error) {
	arguments := coerce.Arguments(builtin(registry, call.Name).Schema, json.RawMessage(call.Arguments))
	err = json.Unmarshal(arguments, &args)
	return args, err
}

// A delegator turns a run's spawn_subagent calls into sub-agents for the host to run, and their answers into results.
type delegator struct {
	conv     *conversation
	tools    tools.Registry
	gate     gate
	results  results
	models   *lineup
	profiles profileFolder
}

// delegate collects the answers of the sub-agents that have ended, or else lets the next ones work.
func (d delegator) delegate(ctx context.Context, open []journal.Open, s Settings) error {
	var ended []*toolCall
	var pending []SubAgent
	for _, call := range open {
		if call.Name != owntools.Spawn {
			if builtin(d.tools, call.Name).Tier == approval.ReadOnly {
				continue
			}
			break // The sub-agents after this call may depend on what it changes.
		}
		c := d.gate.examine(ctx, call, s)
		if !c.done {
			child, err := d.collect(ctx, c, s)
			if err != nil {
				return err
			}
			if !c.done {
				pending = append(pending, child)
				continue
			}
		}
		ended = append(ended, c)
	}
	pending = pending[:min(len(pending), maxSubAgents)]
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case len(ended) > 0:
		// The run was reopened after its wait, and would otherwise go back to a model that has failed it.
		d.models.failed = max(d.models.failed, lastFallback(d.conv.log))
		return d.results.record(ctx, ended...)
	}
	return cmp.Or(d.conv.commit(ctx, Step{Spawned: pending}), errWaiting)
}

// collect gives a spawn_subagent call its result, if its sub-agent has ended or cannot start.
func (d delegator) collect(ctx context.Context, c *toolCall, s Settings) (SubAgent, error) {
	args, err := spawnArguments(d.tools, c.Open)
	if err != nil {
		c.fail("Error: " + err.Error())
		return SubAgent{}, nil //nolint:nilerr // The model is told.
	}
	child := SubAgent{Conversation: childName(d.conv.name, c.Open), Brief: args.Brief, Profile: args.Agent}
	log, err := d.conv.childLog(c.Open)
	if err != nil {
		return child, err
	}
	// The parent has read whatever its sub-agent has, whether that answers or fails.
	read := log.Sources(log.Last)
	c.record.Plain, c.record.Followed, c.record.Told = !read.Exposed, read.Followed, read.Told
	switch end := log.Newest(); {
	case log.Last == 0: // It has yet to start.
		if err := d.checkSpawn(ctx, args, s); err != nil {
			c.fail("Error: " + err.Error())
		}
	case end.Kind != journal.Ended: // It is still at work.
	case end.Outcome != journal.Answered:
		c.fail("Error: the sub-agent failed: " + end.Text)
		c.record.Mutated = true
	default:
		answer := log.Entries[len(log.Entries)-2]
		c.done, c.result = true, tools.Result{Text: answer.Text, Outside: log.Memo(log.Last).Outside}
		c.record.Mutated = true // It may have changed something, so its stub must not invite a repeat.
	}
	return child, nil
}

// checkSpawn says why a sub-agent cannot start.
func (d delegator) checkSpawn(ctx context.Context, args owntools.SpawnArgs, s Settings) error {
	if strings.TrimSpace(args.Brief) == "" {
		return errors.New("the task is empty")
	}
	profile, err := d.profiles.find(args.Agent)
	chosenByModel := args.Model != "" && profile.Model == ""
	if err != nil || !chosenByModel {
		return err
	}
	return d.checkModel(ctx, args.Model, s.Model)
}

// checkModel keeps the model from handing the conversation to a provider that merely has its key set.
func (d delegator) checkModel(ctx context.Context, name, chatModel string) error {
	names := func(said string) bool { return strings.Contains(said, name) }
	if d.models.includes(name) || slices.ContainsFunc(d.conv.log.Sources(d.conv.log.Last).Said, names) {
		return nil
	}
	chosen, err := d.models.open(ctx, name, fewAttempts)
	if err != nil || chosen.Local() {
		return err
	}
	own, err := d.models.open(ctx, chatModel, fewAttempts)
	provider, _, _ := strings.Cut(chatModel, "/")
	if err != nil || !own.Local() && strings.HasPrefix(name, provider+"/") {
		return err
	}
	return fmt.Errorf("%s would take this chat's words to another provider, and the user has not named it; "+
		"leave model out", name)
}
