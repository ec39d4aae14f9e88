package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const (
	searchName    = "search_tools"
	retrieveName  = "retrieve_tool_result"
	spawnName     = "spawn_subagent"
	todosName     = "manage_todos"
	findingsName  = "update_task_state"
	summarizeName = "summarize_context"

	pageSize     = 24 << 10 // bytes that one retrieval returns
	maxMoreNames = 1000     // characters
	maxTodos     = 30
	maxTodoText  = 200     // characters
	maxFindings  = 4 << 10 // bytes
)

// Tools returns the tools that work on the run itself. Their proposals have
// no Execute: the run that proposes one carries it out.
func Tools() []tools.Tool {
	spec := func(name, description string, deferred bool) tools.Spec {
		return tools.Spec{Name: name, Description: description, Tier: approval.ReadOnly, Deferred: deferred, Members: name != spawnName}
	}
	return []tools.Tool{
		own(spec(searchName, "Make tools from the \"More tools\" list callable, by name or keywords.", false),
			"Find tools for", func(a searchArgs) string { return a.Query }),
		own[retrieveArgs](spec(retrieveName, "Read an offloaded result again, from a byte offset.", false), "Reread a result", nil),
		own(spec(spawnName, "Delegate a big task to a fresh context. It sees only the task, has your tools, takes at most 30 steps, "+
			"and returns only its answer. Those of one reply work side by side, 4 at a time.", true),
			"Sub-agent:", func(a spawnArgs) string { return a.Task }),
		own[todoArgs](spec(todosName, "Keep a todo list for long work. Send the whole list each time. "+
			"The user sees it, and it survives summaries.", true), "Update the todo list", nil),
		own[findingsArgs](spec(findingsName, "Save key findings so that they survive summaries. Each call replaces the last.", true), "Note findings", nil),
		own[struct{}](spec(summarizeName, "Summarise older messages to free room.", true), "Summarise", nil),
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

// executeOwn carries out a call of one of Tools. Sub-agents go through run.delegate instead.
func (t *task) executeOwn(ctx context.Context, arguments json.RawMessage) (tools.Result, error) {
	arguments = []byte(t.run.cfg.Secrets.Hide(string(arguments))) // Todos are cut to length, and shown to the user.
	switch t.call.Name {
	case searchName:
		return withArgs(arguments, func(args searchArgs) (tools.Result, error) { return t.search(ctx, args) })
	case retrieveName:
		return withArgs(arguments, t.run.retrieve)
	case todosName:
		return withArgs(arguments, t.manageTodos)
	case findingsName:
		return withArgs(arguments, t.updateFindings)
	case summarizeName:
		t.record.Compact = true
		return tools.Result{Text: "Older messages, if there are enough, are summarised before your next step."}, nil
	}
	return tools.Result{}, fmt.Errorf("%s proposed nothing to execute; try another way", t.call.Name)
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

func (t *task) search(ctx context.Context, args searchArgs) (tools.Result, error) {
	if eager := t.run.eagerNames(args.Query); len(eager) > 0 {
		return tools.Result{Text: "Already callable: " + strings.Join(eager, ", ")}, nil
	}
	found, err := t.run.tools.Matches(ctx, args.Query)
	if len(found) == 0 {
		advice := "nothing was done, as no tool matches; search again with a name from this list:\n" + t.run.tools.Index()
		if err != nil {
			return tools.Result{}, fmt.Errorf("%sNot searched: %w", advice, err)
		}
		return tools.Result{}, errors.New(advice)
	}
	names := make([]string, len(found))
	for i, tool := range found {
		names[i] = tool.Name
	}
	t.record.Unlocked = names[:min(len(names), tools.MaxFound)]
	text := "Now callable: " + strings.Join(t.record.Unlocked, ", ")
	if more := names[len(t.record.Unlocked):]; len(more) > 0 {
		text += fmt.Sprintf("\n%d more match; search for one by its name: %s", len(more), clip.Line(strings.Join(more, ", "), maxMoreNames))
	}
	if err != nil {
		text += "\nNot searched: " + err.Error()
	}
	return tools.Result{Text: text}, nil
}

// eagerNames returns the words of a query if each of them names a tool that needs no search.
func (r *run) eagerNames(query string) []string {
	names := splitList(query)
	for _, name := range names {
		if tool, ok := r.builtin(name); !ok || tool.Deferred {
			return nil
		}
	}
	return names
}

type retrieveArgs struct {
	ID     string `json:"id"`
	Offset int    `json:"offset,omitempty"`
}

func (r *run) retrieve(args retrieveArgs) (tools.Result, error) {
	seq, _ := strconv.Atoi(args.ID)
	// Once a summary covers an entry, only the memo knows whether it came from outside.
	e := journal.Entry{Seq: seq, Outside: r.memo().Outside, Result: &journal.Result{Saved: true}}
	if i := slices.IndexFunc(r.log.Entries, func(e journal.Entry) bool { return e.Seq == seq }); i >= 0 {
		e = r.log.Entries[i]
	}
	text := r.text(e)
	switch {
	case text == "":
		return tools.Result{}, fmt.Errorf("no result %q is kept in this conversation; re-run the tool, if that is harmless", args.ID)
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
	for _, image := range e.Images {
		if data := r.blob(image.Blob); data != nil && args.Offset == 0 && !slices.Contains(r.log.Omissions().Refused, image.Blob) {
			result.Images = append(result.Images, tools.Image{MediaType: image.MediaType, Data: data})
		}
	}
	return result, nil
}

type todoArgs struct {
	Todos []journal.Todo `json:"todos"`
}

func (t *task) manageTodos(args todoArgs) (tools.Result, error) {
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
	t.record.Todos = &args.Todos
	t.run.observe(Event{Type: TodoList, Todos: args.Todos})
	return tools.Result{Text: "Saved."}, nil
}

type findingsArgs struct {
	Findings string `json:"findings"`
}

func (t *task) updateFindings(args findingsArgs) (tools.Result, error) {
	if len(args.Findings) > maxFindings {
		return tools.Result{}, fmt.Errorf("findings hold at most %d bytes; shorten them", maxFindings)
	}
	t.record.Findings = &args.Findings
	return tools.Result{Text: "Saved."}, nil
}
