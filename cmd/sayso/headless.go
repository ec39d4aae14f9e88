package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/cmd/sayso/metrics"
	"github.com/sayso/sayso/tools"
)

// headless is the agent's Host for a run with nobody to ask.
type headless struct {
	*app
	prompt agent.Input // It is emptied once it is on record.
	events bool
	// strict says that the policy was given as a flag, so that a profile may not raise it.
	strict bool
	stderr sync.Mutex

	// mu guards the rest, since sub-agents commit their steps side by side.
	mu sync.Mutex
	// spawned holds the sub-agents that the run waits for.
	spawned []agent.SubAgent
	failure error
	result  struct {
		Answer string      `json:"answer"`
		Model  string      `json:"model"`
		Usage  agent.Total `json:"usage"`
		Cost   *float64    `json:"cost_usd,omitempty"`
		Denied []string    `json:"denied"`
	}
}

const runChat = "run"

func (h *headless) run(ctx context.Context) error {
	stop, err := h.open(ctx, "")
	if err != nil {
		return err
	}
	defer stop()
	wired, err := h.openHub(ctx, metrics.New())
	if err != nil {
		return err
	}
	defer wired.Close()
	id := rand.Text()[:20]
	h.result.Denied = []string{}
	err = h.work(ctx, wired.Agent(), agent.Assignment{Conversation: id, Run: id, Chat: runChat,
		Workspace: h.terminalWorkspace(), Profile: h.profile, Unattended: true})
	if usage := h.result.Usage; usage.Input+usage.Output > 0 {
		h.tell("usage", usage.String())
	}
	return cmp.Or(err, h.failure)
}

// work takes a run to its end. Nobody is asked anything, so all that it can wait for is its sub-agents.
func (h *headless) work(ctx context.Context, a *agent.Agent, parent agent.Assignment) error {
	for {
		h.spawned = nil
		if err := a.Run(ctx, parent, h); err != nil || len(h.spawned) == 0 {
			return err
		}
		var running errgroup.Group
		for _, sub := range slices.Clone(h.spawned) {
			child := parent
			child.Conversation, child.Parent = sub.Conversation, parent.Conversation
			running.Go(func() error {
				h.Observe(sub.Event(agent.ToolStart, child.Parent))
				defer h.Observe(sub.Event(agent.ToolEnd, child.Parent))
				return a.Run(ctx, child, h)
			})
		}
		if err := running.Wait(); err != nil {
			return err
		}
	}
}

func (h *headless) Settings(context.Context) (agent.Settings, error) {
	return agent.Settings{Model: h.models.Model, Reasoning: h.models.Reasoning, Strict: h.strict,
		Gate: approval.Gate{Policy: h.Policy, Standing: h.AutoApprove}}, nil
}

func (h *headless) Receive(context.Context) []agent.Input {
	if h.prompt.Text == "" {
		return nil
	}
	return []agent.Input{h.prompt}
}

func (h *headless) Commit(_ context.Context, step agent.Step) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.store.Commit(record.Change{Key: runChat, Steps: []agent.Step{step}}); err != nil {
		return err
	}
	for _, u := range step.Usage {
		h.result.Usage.Add(u)
	}
	h.spawned = append(h.spawned, step.Spawned...)
	h.result.Denied = append(h.result.Denied, step.Denied...)
	for _, notice := range step.Notices {
		h.tell("notice", notice)
	}
	for _, e := range step.Entries {
		switch {
		case step.Child:
		case e.Kind == journal.User:
			h.prompt = agent.Input{}
		case e.Kind == journal.Assistant:
			h.result.Answer, h.result.Model = e.Text, e.Reply.Model
		case e.Outcome == journal.Failed:
			h.failure = errors.New(e.Text)
		}
	}
	return nil
}

func (h *headless) Observe(e agent.Event) {
	if h.events {
		h.stderr.Lock()
		defer h.stderr.Unlock()
		_ = json.NewEncoder(h.logs).Encode(e)
	}
}

var errUnattended = errors.New("sayso run has no chat")

func (h *headless) Background(tools.Job) (string, error) { return "", errUnattended }

func (h *headless) Ask(context.Context, tools.Question) (string, error) { return "", errUnattended }

// tell writes a line to standard error, as an event if those were asked for.
func (h *headless) tell(kind agent.EventType, text string) {
	if h.Observe(agent.Event{Type: kind, Text: text}); !h.events {
		fmt.Fprintln(h.logs, text)
	}
}
