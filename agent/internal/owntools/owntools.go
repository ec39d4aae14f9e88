// Package owntools holds the tools that work on a run itself: on its list of tools, its results and its notes.
package owntools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

// The names that the agent has to know its tools by.
const (
	Search   = "search_tools"
	Retrieve = "retrieve_tool_result"
	Spawn    = "spawn_subagent"
)

const (
	todosName     = "manage_todos"
	findingsName  = "update_task_state"
	summarizeName = "summarize_context"

	pageSize     = 24 << 10 // bytes that one retrieval returns
	maxMoreNames = 1000     // characters
	maxTodos     = 30
	maxTodoText  = 200     // characters
	maxFindings  = 4 << 10 // bytes
)

// SpawnArgs are the arguments of a call that starts a sub-agent.
type SpawnArgs struct {
	Brief string `json:"task" jsonschema:"all that the sub-agent needs to know"`
	Agent string `json:"agent,omitempty" jsonschema:"one of the agent profiles, if any are listed"`
	Model string `json:"model,omitempty" jsonschema:"provider/model; yours by default"`
}

// SpawnRequest is how the start of a sub-agent is shown.
func SpawnRequest(brief string) approval.Request {
	return approval.Request{Action: spawnAction, Target: brief}
}

const spawnAction = "Sub-agent:"

// All returns the tools. Their proposals have no Execute, since only a Call has the run that they work on.
func All() []tools.Tool {
	eager := func(name, description string) tools.Spec {
		return tools.Spec{Name: name, Description: description, Tier: approval.ReadOnly,
			Members: name != Spawn, Plain: name != Retrieve}
	}
	deferred := func(name, description string) tools.Spec {
		spec := eager(name, description)
		spec.Deferred = true
		return spec
	}
	return []tools.Tool{
		own(eager(Search, `Make tools from the "More tools" list callable, by name or keywords.`),
			"Find tools for", func(a searchArgs) string { return a.Query }),
		own[retrieveArgs](eager(Retrieve, "Read an offloaded result again, from a byte offset."),
			"Reread a result", nil),
		own(deferred(Spawn, "Delegate a big task to a fresh context. It sees only the task, has your tools, "+
			"takes at most 30 steps, and returns only its answer. Those of one reply work side by side, 4 at a time."),
			spawnAction, func(a SpawnArgs) string { return a.Brief }),
		own[todoArgs](deferred(todosName, "Keep a todo list for long work. Send the whole list each time. "+
			"The user sees it, and it survives summaries."), "Update the todo list", nil),
		own[findingsArgs](deferred(findingsName, "Save key findings so that they survive summaries. "+
			"Each call replaces the last."), "Note findings", nil),
		own[struct{}](deferred(summarizeName, "Summarise older messages to free room."), "Summarise", nil),
	}
}

func own[A any](spec tools.Spec, action string, target func(A) string) tools.Tool {
	return tools.Define(spec, func(_ context.Context, _ tools.Env, args A) (p tools.Proposal, _ error) {
		p.Action = action
		if target != nil {
			p.Target = target(args)
		}
		return p, nil
	})
}

// A Call is one call of these tools, with what it needs of its run.
type Call struct {
	Tool  string
	Tools tools.Registry
	Log   journal.Log
	// Blob returns what is saved beside the log, or nil once it is gone.
	Blob func(name string) []byte
	// Record takes what the call changes, and is stored with its result.
	Record *journal.Result
}

// Execute carries out any call but one of Spawn, whose sub-agent is run by the host.
func (c Call) Execute(ctx context.Context, arguments json.RawMessage) (tools.Result, error) {
	switch c.Tool {
	case Search:
		return withArgs(arguments, func(args searchArgs) (tools.Result, error) { return c.search(ctx, args) })
	case Retrieve:
		return withArgs(arguments, c.retrieve)
	case todosName:
		return withArgs(arguments, c.manageTodos)
	case findingsName:
		return withArgs(arguments, c.updateFindings)
	case summarizeName:
		c.Record.Compact = true
		return tools.Result{Text: "Older messages, if there are enough, are summarised before your next step."}, nil
	}
	return tools.Result{}, fmt.Errorf("%s proposed nothing to execute; try another way", c.Tool)
}

func withArgs[A any](arguments json.RawMessage, act func(A) (tools.Result, error)) (tools.Result, error) {
	var args A
	if err := json.Unmarshal(arguments, &args); err != nil {
		return tools.Result{}, err
	}
	return act(args)
}

type searchArgs struct {
	Query string `json:"query"`
}

func (c Call) search(ctx context.Context, args searchArgs) (tools.Result, error) {
	if eager := c.eagerNames(args.Query); len(eager) > 0 {
		return tools.Result{Text: "Already callable: " + strings.Join(eager, ", ")}, nil
	}
	found, err := c.Tools.Matches(ctx, args.Query)
	if len(found) == 0 {
		advice := "nothing was done, as no tool matches; search again with a name from this list:\n" +
			c.Tools.Index()
		if err != nil {
			return tools.Result{}, fmt.Errorf("%sNot searched: %w", advice, err)
		}
		return tools.Result{}, errors.New(advice)
	}
	names := make([]string, len(found))
	for i, tool := range found {
		names[i] = tool.Name
	}
	c.Record.Unlocked = names[:min(len(names), tools.MaxFound)]
	text := "Now callable: " + strings.Join(c.Record.Unlocked, ", ")
	if more := names[len(c.Record.Unlocked):]; len(more) > 0 {
		text += fmt.Sprintf("\n%d more match; search for one by its name: %s",
			len(more), clip.Line(strings.Join(more, ", "), maxMoreNames))
	}
	if err != nil {
		text += "\nNot searched: " + err.Error()
	}
	return tools.Result{Text: text}, nil
}

// Names splits a list of tools' names at commas and spaces.
func Names(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == ',' || unicode.IsSpace(c) })
}

// eagerNames returns the words of a query if each of them names a tool that needs no search.
func (c Call) eagerNames(query string) []string {
	names := Names(query)
	for _, name := range names {
		if !slices.ContainsFunc(c.Tools.All(), func(t tools.Tool) bool { return t.Name == name && !t.Deferred }) {
			return nil
		}
	}
	return names
}

type retrieveArgs struct {
	ID     string `json:"id"`
	Offset int    `json:"offset,omitempty"`
}

func (c Call) retrieve(args retrieveArgs) (tools.Result, error) {
	seq, _ := strconv.Atoi(args.ID)
	// Once a summary covers an entry, only the memo knows whether it came from outside.
	e := journal.Entry{Seq: seq, Outside: c.Log.Memo(c.Log.Last).Outside, Result: &journal.Result{Saved: true}}
	if i := slices.IndexFunc(c.Log.Entries, func(e journal.Entry) bool { return e.Seq == seq }); i >= 0 {
		e = c.Log.Entries[i]
	}
	text := window.Text(e, c.Blob)
	switch {
	case text == "":
		return tools.Result{}, fmt.Errorf("no result %q is kept in this conversation; "+
			"re-run the tool, if that is harmless", args.ID)
	case args.Offset < 0 || args.Offset >= len(text):
		return tools.Result{}, fmt.Errorf("offset must be from 0 to %d", len(text)-1)
	}
	rest := clip.Tail(text, len(text)-args.Offset)
	page := rest
	if len(rest) > window.Whole {
		page = clip.Head(rest, pageSize)
		page += fmt.Sprintf("\n[Of %d bytes; go on with offset %d.]", len(text), len(text)-len(rest)+len(page))
	}
	result := tools.Result{Text: page, Outside: e.Outside}
	refused := c.Log.Omissions().Refused
	for _, image := range e.Images {
		if data := c.Blob(image.Blob); data != nil && args.Offset == 0 && !slices.Contains(refused, image.Blob) {
			result.Images = append(result.Images, tools.Image{MediaType: image.MediaType, Data: data})
		}
	}
	return result, nil
}

type todoArgs struct {
	Todos []journal.Todo `json:"todos"`
}

func (c Call) manageTodos(args todoArgs) (tools.Result, error) {
	if len(args.Todos) > maxTodos {
		return tools.Result{}, fmt.Errorf("the list holds at most %d items; merge some", maxTodos)
	}
	for i, todo := range args.Todos {
		status := strings.ToLower(todo.Status)
		switch status {
		case "", "pending", "doing", "done":
		case "in_progress": // Models know these two from other agents, and write them whatever the schema says.
			status = "doing"
		case "completed":
			status = "done"
		default:
			return tools.Result{}, fmt.Errorf("status %q is not one of pending, doing, done", todo.Status)
		}
		args.Todos[i] = journal.Todo{Text: clip.Line(todo.Text, maxTodoText), Status: status}
	}
	c.Record.Todos = &args.Todos
	return tools.Result{Text: "Saved."}, nil
}

type findingsArgs struct {
	Findings string `json:"findings"`
}

func (c Call) updateFindings(args findingsArgs) (tools.Result, error) {
	if len(args.Findings) > maxFindings {
		return tools.Result{}, fmt.Errorf("findings hold at most %d bytes; shorten them", maxFindings)
	}
	c.Record.Findings = &args.Findings
	return tools.Result{Text: "Saved."}, nil
}
