package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/providers"
)

const maxPrompt = 4 << 20 // bytes on standard input

// run does one thing in a fresh conversation. Only the payload goes to stdout.
func (p process) run(ctx context.Context, args []string) (err error) {
	var reasoning providers.Reasoning
	var policy approval.Tier
	flags := flag.NewFlagSet("sayso run [flags] PROMPT", flag.ContinueOnError)
	asJSON := flags.Bool("json", false, "print one JSON object with the answer, model, usage and cost")
	events := flags.Bool("events", false, "print progress to standard error, as NDJSON")
	model := flags.String("model", "", "`provider/model`, in place of SAYSO_MODEL")
	flags.Func("reasoning", "disable, low, medium or high", func(s string) error { return reasoning.UnmarshalText([]byte(s)) })
	flags.Func("approval-policy", "highest tier that may run: read-only, low-risk or high-risk", func(s string) error { return policy.UnmarshalText([]byte(s)) })
	words, err := p.parse(flags, args)
	if err != nil {
		return err
	}
	h := &headless{app: &app{logs: &logSink{out: p.stderr}}, events: *events}
	defer func() {
		if err != nil {
			h.tell("error", err.Error())
			err = errors.Join(errReported, err)
		}
	}()
	if h.prompt, err = p.prompt(ctx, words); err != nil {
		return err
	}
	style := textLog(slog.LevelWarn)
	if *events {
		style = eventLog
	}
	a, err := p.load(style)
	a.Model, a.Reasoning, a.Policy = cmp.Or(*model, a.Model), cmp.Or(reasoning, a.Reasoning), cmp.Or(policy, a.Policy)
	if err := a.refuse(err, a.checkModels(ctx)); err != nil {
		return err
	}
	h.app = a
	if err := h.run(ctx); err != nil {
		return err
	}
	if !*asJSON {
		_, err = fmt.Fprintln(p.stdout, h.result.Answer)
		return err
	}
	h.result.Cost, h.result.Usage.Cost = h.result.Usage.Cost, nil
	return json.NewEncoder(p.stdout).Encode(h.result)
}

func (p process) prompt(ctx context.Context, words []string) (prompt string, err error) {
	if prompt = strings.Join(words, " "); prompt == "-" {
		defer p.leaveOnInterrupt(ctx)()
		data, err := io.ReadAll(io.LimitReader(p.stdin, maxPrompt+1))
		if err != nil {
			return "", err
		}
		if len(data) > maxPrompt {
			return "", usagef("standard input is over %s; put it in the workspace, and name the file", clip.Size(maxPrompt))
		}
		if prompt, err = textfile.Decode(data); err != nil {
			return "", usagef("standard input: %w", err)
		}
	}
	if strings.TrimSpace(prompt) == "" {
		return "", usagef("sayso run needs a prompt, or - to read one from standard input")
	}
	return prompt, nil
}

// headless is the agent's Host for a run with nobody to ask.
type headless struct {
	*app
	prompt string
	events bool
	stderr sync.Mutex

	failure error
	result  struct {
		Answer string      `json:"answer"`
		Model  string      `json:"model"`
		Usage  agent.Total `json:"usage"`
		Cost   *float64    `json:"cost_usd,omitempty"`
	}
}

const runChat = "run"

func (h *headless) run(ctx context.Context) error {
	stop, err := h.open(ctx, "")
	if err != nil {
		return err
	}
	defer stop()
	worker, err := h.agent(nil)
	if err != nil {
		return err
	}
	id := rand.Text()[:20]
	err = worker.Run(ctx, agent.Job{Conversation: id, Run: id, Chat: runChat, Workspace: h.workspace(terminalChat), Unattended: true}, h)
	return cmp.Or(err, h.failure)
}

func (h *headless) Settings(context.Context) (agent.Settings, error) {
	return agent.Settings{Model: h.Model, Reasoning: h.Reasoning, Gate: approval.Gate{Policy: h.Policy, Standing: h.AutoApprove}}, nil
}

func (h *headless) Inputs(context.Context) []agent.Input {
	if h.prompt == "" {
		return nil
	}
	return []agent.Input{{Text: h.prompt}}
}

func (h *headless) Commit(_ context.Context, step agent.Step) error {
	step.Undo = nil // there is no /undo to use it
	if err := h.store.Commit(bridge.Change{Key: runChat, Steps: []agent.Step{step}}); err != nil {
		return err
	}
	for _, u := range step.Usage {
		h.result.Usage.Add(u)
	}
	for _, notice := range step.Notices {
		h.tell("notice", notice)
	}
	for _, e := range step.Entries {
		switch {
		case step.Child:
		case e.Kind == journal.User:
			h.prompt = ""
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

// tell writes a line to standard error, as an event if those were asked for.
func (h *headless) tell(kind agent.EventType, text string) {
	if h.Observe(agent.Event{Type: kind, Text: text}); !h.events {
		fmt.Fprintln(h.logs, text)
	}
}
