package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/sayso/sayso/agent/internal/coerce"
	"github.com/sayso/sayso/agent/internal/owntools"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/tools"
)

// An attendant is the part of a Host that a tool can turn to while it works.
type attendant interface {
	Background(tools.Job) (id string, err error)
	Ask(context.Context, tools.Question) (answer string, err error)
}

// A toolbox has a run's tools make their proposals, and gives them the surroundings that they work in.
type toolbox struct {
	conv       *conversation
	assignment Assignment
	tools      tools.Registry
	host       attendant
	// These serve a tool that has a command judged.
	models *lineup
	caller caller
	// These are as in Config.
	readPaths []string
	volatile  bool

	makeWorkspace sync.Once
}

// propose gives a call its proposal, with all filled in that its tool may leave out.
func (b *toolbox) propose(
	ctx context.Context, c *toolCall, s Settings,
	ahead []*toolCall, allowed func(approval.Request) bool,
) (err error) {
	defer recoverTool(b.conv.logger, c.Name, &err)
	tool, err := b.tools.Find(ctx, c.Name)
	if c.record.Plain = tool.Plain || tool.Name == ""; err != nil {
		return err
	}
	if tool.Deferred {
		c.record.Unlocked = []string{tool.Name}
	}
	b.ensureWorkspace()
	arguments := coerce.Arguments(tool.Schema, json.RawMessage(cmp.Or(c.Arguments, "{}")))
	env := b.env(c, s, ahead)
	env.Allowed = allowed
	if c.proposal, err = tool.Propose(ctx, env, arguments); err != nil {
		return err
	}
	p := &c.proposal
	if p.Execute == nil {
		p.Execute = func(ctx context.Context, _ approval.Reach) (tools.Result, error) {
			return b.executeOwn(ctx, c, arguments)
		}
	}
	p.Tool = tool.Name
	p.Tier = cmp.Or(p.Tier, tool.Tier, approval.HighRisk)
	if p.Reach.Changes == "" { // A tool that does not say what it changes is taken to do the worst that its tier can.
		if p.Reach.Changes = approval.Service; p.Tier == approval.ReadOnly {
			p.Reach.Changes = approval.Nothing
		}
	}
	p.Action = cmp.Or(p.Action, tool.Name)
	c.headline = hideCard(b.conv.secrets, p.Request).Headline()
	return nil
}

func (b *toolbox) ensureWorkspace() {
	if !b.volatile && !b.assignment.Guest {
		// A folder that cannot be made shows in the first tool that needs it.
		b.makeWorkspace.Do(func() { _ = os.MkdirAll(b.assignment.Workspace, 0o700) })
	}
}

func (b *toolbox) env(c *toolCall, s Settings, ahead []*toolCall) tools.Env {
	a := &b.assignment
	var earlier []tools.Effect
	for _, other := range ahead {
		earlier = append(earlier, other.proposal.Effects...)
	}
	env := tools.Env{
		Chat: a.Chat, Run: a.Run, User: a.User, Guest: a.Guest, Member: a.Member, Private: a.Private,
		Workspace: a.Workspace, Folder: s.Folder, Zone: s.Zone, Secrets: b.conv.secrets, Earlier: earlier,
		Task: c.rules.Task, Exposed: c.rules.Exposed, RunExposed: c.rules.RunExposed,
		Named:    func(p place.Place) bool { return slices.ContainsFunc(c.read.Said, p.InWords) },
		Classify: b.classify, HasTool: b.tools.Has,
		Progress: func(line string) {
			b.conv.observe(Event{Type: ToolProgress, Tool: c.Name, Call: c.ID, Text: line})
		},
	}
	if earlier != nil {
		// Only file changes join a shared card, and they need no classifier.
		// A proposal that asks for one will be dropped, and is not worth paying for.
		env.Classify = func(context.Context, string, string) (string, error) {
			return "", errors.New("the call is judged when its turn comes")
		}
	}
	if a.owner() {
		env.ReadPaths = b.readPaths
	}
	if !a.Unattended {
		env.Background = b.host.Background
		env.Ask = func(ctx context.Context, q tools.Question) (string, error) {
			return b.host.Ask(ctx, *hideQuestion(b.conv.secrets, &q))
		}
	}
	return env
}

func (b *toolbox) classify(ctx context.Context, system, command string) (string, error) {
	helper, err := b.models.openHelper(ctx)
	if err != nil {
		return "", err
	}
	return b.caller.aside(ctx, helper, ForClassifier, system, command)
}

// executeOwn carries out a call of one of Tools.
func (b *toolbox) executeOwn(ctx context.Context, c *toolCall, arguments json.RawMessage) (tools.Result, error) {
	// Todos are cut to length, and part of a secret could no longer be hidden after that.
	arguments = []byte(b.conv.secrets.Hide(string(arguments)))
	call := owntools.Call{Tool: c.Name, Tools: b.tools, Log: b.conv.log, Blob: b.conv.blob, Record: &c.record}
	result, err := call.Execute(ctx, arguments)
	if todos := c.record.Todos; todos != nil {
		b.conv.observe(Event{Type: TodoList, Todos: *todos})
	}
	return result, err
}

// recoverTool, when deferred, turns a tool's panic into its error.
func recoverTool(logger *slog.Logger, tool string, err *error) {
	if cause := recover(); cause != nil {
		logger.Error("a tool panicked", "tool", tool, "cause", cause, "stack", string(debug.Stack()))
		*err = fmt.Errorf("%s crashed (%v); try another way", tool, cause)
	}
}
