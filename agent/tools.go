package agent

import (
	"cmp"
	"context"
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
	searchName   = "search_tools"
	retrieveName = "retrieve_tool_result"
	spawnName    = "spawn_subagent"

	pageSize    = 24 << 10 // bytes that one retrieval returns
	maxTodos    = 30
	maxTodoText = 200     // characters
	maxFindings = 4 << 10 // bytes
)

// Tools returns the tools that work on the run itself.
func Tools() []tools.Tool {
	spec := func(name, description string, deferred bool) tools.Spec {
		return tools.Spec{Name: name, Description: description, Tier: approval.ReadOnly, Deferred: deferred}
	}
	return []tools.Tool{
		tools.Simple(spec(searchName, "Make tools from the \"More tools\" list callable, by name or keywords.", false),
			"Find tools for", func(a searchArgs) string { return a.Query }, search),
		tools.Simple(spec(retrieveName, "Read an offloaded result again, from a byte offset.", false),
			"Reread a result", nil, retrieve),
		tools.Simple(spec(spawnName, "Delegate a big task to a fresh context. It sees only the task, has your tools, "+
			"takes at most 30 steps, and returns only its answer.", true),
			"Sub-agent:", func(a spawnArgs) string { return a.Task }, spawn),
		tools.Simple(spec("manage_todos", "Keep a todo list for long work. Send the whole list each time. "+
			"The user sees it, and it survives summaries.", true), "Update the todo list", nil, manageTodos),
		tools.Simple(spec("update_task_state", "Save key findings so that they survive summaries. Each call replaces the last.", true),
			"Note findings", nil, updateFindings),
		tools.Simple(spec("summarize_context", "Summarise older messages to free room.", true), "Summarise", nil,
			func(ctx context.Context, _ tools.Env, _ struct{}) (tools.Result, error) {
				taskOf(ctx).record.Compact = true
				return tools.Result{Text: "Older messages, if there are enough, are summarised before your next step."}, nil
			}),
	}
}

// The agent's own tools find their task in the context, which keeps the run out of tools.Env.
type taskKey struct{}

func (t *task) into(ctx context.Context) context.Context { return context.WithValue(ctx, taskKey{}, t) }

func taskOf(ctx context.Context) *task { return ctx.Value(taskKey{}).(*task) }

type searchArgs struct {
	Query string `json:"query"`
}

func search(ctx context.Context, _ tools.Env, args searchArgs) (tools.Result, error) {
	t := taskOf(ctx)
	found, err := t.run.tools.Search(ctx, args.Query)
	if len(found) == 0 {
		return tools.Result{}, cmp.Or(err, errors.New("no listed tool matches; search for one by its name"))
	}
	for _, tool := range found {
		t.record.Unlocked = append(t.record.Unlocked, tool.Name)
	}
	text := "Now callable: " + strings.Join(t.record.Unlocked, ", ")
	if err != nil {
		text += "\nNot searched: " + err.Error()
	}
	return tools.Result{Text: text}, nil
}

type retrieveArgs struct {
	ID     string `json:"id"`
	Offset int    `json:"offset,omitempty"`
}

func retrieve(ctx context.Context, _ tools.Env, args retrieveArgs) (tools.Result, error) {
	r := taskOf(ctx).run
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
	return tools.Result{Text: page, Outside: e.Outside}, nil
}

type todoArgs struct {
	Todos []journal.Todo `json:"todos"`
}

func manageTodos(ctx context.Context, _ tools.Env, args todoArgs) (tools.Result, error) {
	if len(args.Todos) > maxTodos {
		return tools.Result{}, fmt.Errorf("the list holds at most %d items; merge some", maxTodos)
	}
	for i, todo := range args.Todos {
		if !slices.Contains([]string{"", "pending", "doing", "done"}, todo.Status) {
			return tools.Result{}, fmt.Errorf("status %q is not one of pending, doing, done", todo.Status)
		}
		args.Todos[i].Text = clip.Line(todo.Text, maxTodoText)
	}
	t := taskOf(ctx)
	t.record.Todos = &args.Todos
	t.run.observe(Event{Type: TodoList, Todos: args.Todos})
	return tools.Result{Text: "Saved."}, nil
}

type findingsArgs struct {
	Findings string `json:"findings"`
}

func updateFindings(ctx context.Context, _ tools.Env, args findingsArgs) (tools.Result, error) {
	if len(args.Findings) > maxFindings {
		return tools.Result{}, fmt.Errorf("findings hold at most %d bytes; shorten them", maxFindings)
	}
	taskOf(ctx).record.Findings = &args.Findings
	return tools.Result{Text: "Saved."}, nil
}
