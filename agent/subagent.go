package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"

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

// childName follows from the call, so that a tap or a crash leads back to the same sub-agent.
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
		r.fallback = r.parent.lastFallback() // An outage need not be found out twice.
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
			child, err := t.collect(ctx)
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
	switch pending = pending[:min(len(pending), maxSubAgents)]; {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case len(ended) > 0:
		r.fallback = max(r.fallback, r.lastFallback())
		return r.finish(ctx, ended...)
	case r.job.Delegates:
		return cmp.Or(r.commit(ctx, Step{Spawned: pending}), errWaiting)
	}
	return r.drive(ctx, pending)
}

// collect gives a spawn_subagent call its result, if its sub-agent has ended or cannot start.
func (t *task) collect(ctx context.Context) (SubAgent, error) {
	var args spawnArgs
	if err := json.Unmarshal(t.run.arguments(t.call), &args); err != nil {
		t.fail("Error: " + err.Error())
		return SubAgent{}, nil //nolint:nilerr // The model is told.
	}
	r := t.run
	child := SubAgent{Conversation: childName(r.job.Conversation, t.call), Task: args.Task, Profile: args.Agent}
	log, err := r.cfg.Store.Log(child.Conversation)
	switch end := log.Newest(); {
	case err != nil:
	case log.Last == 0:
		if err := r.checkSpawn(ctx, args); err != nil {
			t.fail("Error: " + err.Error())
		}
	case end.Kind != journal.Ended:
	case end.Outcome != journal.Answered:
		t.fail("Error: the sub-agent failed: " + end.Text).record.Mutated = true
	default:
		answer := log.Entries[len(log.Entries)-2]
		t.done, t.result = true, tools.Result{Text: answer.Text, Outside: log.Memo(log.Last).Outside}
		t.record.Mutated = true // It may have changed something, so its stub must not invite a repeat.
	}
	return child, err
}

// checkSpawn says why a sub-agent cannot start.
func (r *run) checkSpawn(ctx context.Context, args spawnArgs) error {
	if strings.TrimSpace(args.Task) == "" {
		return errors.New("the task is empty")
	}
	profile, err := r.agent.profile(args.Agent)
	if err != nil || args.Model == "" || profile.Model != "" || r.cfg.DailyCap == nil {
		return err
	}
	m, err := r.openModel(ctx, args.Model, attemptsBefore)
	if err == nil && m.Unpriced {
		return fmt.Errorf("the price of %s is not known, so the daily cost cap could not count it; leave model out", m.Name)
	}
	return err
}

// drive runs sub-agents side by side for a host that does not. Such a host
// takes one card at a time, and only as the last step before Run returns.
func (r *run) drive(ctx context.Context, pending []SubAgent) error {
	children := make([]*run, len(pending))
	hosts := make([]sharedHost, len(pending))
	var turn sync.Mutex
	for i, p := range pending {
		hosts[i] = sharedHost{Host: r.host, turn: &turn}
		child, err := r.openChild(p.Conversation, &hosts[i])
		if err != nil {
			return err
		}
		if undecided(child.log.OpenCalls()) {
			return errWaiting
		}
		children[i] = child
	}
	errs := make([]error, len(children))
	var running sync.WaitGroup
	for i, child := range children {
		running.Go(func() {
			defer func() {
				if cause := recover(); cause != nil { // The host cannot recover on this goroutine.
					errs[i] = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
				}
			}()
			event := Event{Type: ToolStart, Tool: spawnName, Call: pending[i].Conversation,
				Text: approval.Request{Action: "Sub-agent:", Target: r.cfg.Secrets.Hide(pending[i].Task)}.Headline()}
			r.observe(event)
			errs[i] = child.resume(ctx)
			event.Type = ToolEnd
			r.observe(event)
		})
	}
	running.Wait()
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for _, h := range hosts {
		if h.card != nil { // The others propose theirs again once this one is decided.
			return cmp.Or(r.host.Commit(ctx, *h.card), errWaiting)
		}
	}
	return nil
}

func (r *run) openChild(conversation string, host Host) (*run, error) {
	job := r.job
	job.Conversation, job.Parent = conversation, job.Conversation
	child, err := r.agent.open(job, host)
	if err == nil {
		child.extras = r.extras
	}
	return child, err
}

// A sharedHost lets sub-agents take turns at their parent's host, and holds back their cards.
type sharedHost struct {
	Host
	turn *sync.Mutex
	card *Step
}

func (h *sharedHost) Settings(ctx context.Context) (Settings, error) {
	h.turn.Lock()
	defer h.turn.Unlock()
	return h.Host.Settings(ctx)
}

func (h *sharedHost) Commit(ctx context.Context, step Step) error {
	if len(step.Entries) > 0 && step.Entries[0].Kind == journal.Proposed {
		h.card = &step
		return nil
	}
	h.turn.Lock()
	defer h.turn.Unlock()
	return h.Host.Commit(ctx, step)
}
