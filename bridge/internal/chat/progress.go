package chat

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
)

const (
	statusQueued   = "⏳ Waiting for my turn…"
	statusWorking  = "⏳ Working…"
	statusThinking = "💭 Thinking…"
	statusWriting  = "✍️ Writing…"
	statusAsking   = "Waiting for you" // of a sub-agent

	maxLines      = 4  // of tools, and of todos
	lineLength    = 60 // characters
	maxNamedTools = 4  // on a receipt
	maxPreview    = 16 << 10
)

// A progress is what a run and its sub-agents are doing now. Workers write it,
// and a lane shows it. It is never stored. A nil progress ignores what it is told.
type progress struct {
	run string

	mu        sync.Mutex
	status    string
	answer    []byte
	tools     []activity
	subAgents []activity
	todos     []journal.Todo
}

// An activity is a tool's call, or a sub-agent, with the last thing heard of it.
type activity struct{ id, title, latest string }

func (p *progress) change(edit func()) {
	if p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		edit()
	}
}

func (p *progress) setStatus(status string) { p.change(func() { p.status = status }) }

func withID(id string) func(activity) bool { return func(a activity) bool { return a.id == id } }

// listSubAgents gives each of the run's sub-agents a line, and keeps what was last heard of it.
func (p *progress) listSubAgents(runs []*record.Run) {
	p.change(func() {
		known := p.subAgents
		p.subAgents = nil
		for _, run := range runs {
			line := activity{id: run.Conversation, title: run.Title}
			if i := slices.IndexFunc(known, withID(line.id)); run.State == record.Waiting {
				line.latest = statusAsking
			} else if i >= 0 && known[i].latest != statusAsking {
				line.latest = known[i].latest
			}
			p.subAgents = append(p.subAgents, line)
		}
	})
}

func (p *progress) observe(e agent.Event) {
	p.change(func() {
		if e.Child {
			switch i := slices.IndexFunc(p.subAgents, withID(e.Conversation)); {
			case i < 0:
			case e.Type == agent.ToolStart, e.Type == agent.ToolProgress:
				p.subAgents[i].latest = e.Text
			case e.Type == agent.ModelCall:
				p.subAgents[i].latest = ""
			}
			p.status, p.answer = statusWorking, nil
			return
		}
		switch e.Type {
		case agent.ModelCall, agent.TextDiscard:
			p.status, p.answer = statusWorking, nil
		case agent.ThinkingStart:
			p.status = statusThinking
		case agent.TextChunk:
			if len(p.answer) < maxPreview {
				p.status, p.answer = statusWriting, append(p.answer, e.Text...)
			}
		case agent.ToolStart:
			p.status = statusWorking
			p.answer = nil
			p.tools = append(p.tools, activity{id: e.Call, title: e.Text})
		case agent.ToolProgress:
			if i := slices.IndexFunc(p.tools, withID(e.Call)); i >= 0 {
				p.tools[i].latest = e.Text
			}
		case agent.ToolEnd:
			p.tools = slices.DeleteFunc(p.tools, withID(e.Call))
		case agent.TodoList:
			p.todos = e.Todos
		}
	})
}

// render returns a few short lines, and the answer so far, both as Markdown.
func (p *progress) render() (status, answer string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	lines := []string{p.status}
	list := func(mark string, activities []activity) {
		for _, a := range activities[:min(len(activities), maxLines)] {
			lines = append(lines, mark+a.title)
			if a.latest != "" {
				lines = append(lines, "› "+a.latest)
			}
		}
		if more := len(activities) - maxLines; more > 0 {
			lines = append(lines, fmt.Sprintf("and %d more", more))
		}
	}
	list("🔧 ", p.tools)
	list("↳ ", p.subAgents)
	// The list is shown from just before the first item that is not done.
	from := slices.IndexFunc(p.todos, func(t journal.Todo) bool { return t.Status != "done" })
	from = max(min(from-1, len(p.todos)-maxLines), 0)
	for _, t := range p.todos[from:min(from+maxLines, len(p.todos))] {
		lines = append(lines, t.Mark()+" "+t.Text)
	}
	for i, line := range lines {
		lines[i] = card.Prose(clip.Line(line, lineLength))
	}
	return strings.Join(lines, "\n"), strings.TrimSpace(string(p.answer))
}

// receipt is the last line of a run that used tools, and "" for any other.
func receipt(r record.Run, outcome journal.Outcome) string {
	if r.Calls == 0 {
		return ""
	}
	mark, names := "⏹", strings.Join(r.Tools[:min(len(r.Tools), maxNamedTools)], ", ")
	if outcome == journal.Answered {
		mark = "✓"
	}
	if len(r.Tools) > maxNamedTools {
		names += ", …"
	}
	calls := human.Plural(r.Calls, "tool call")
	return card.Prose(fmt.Sprintf("%s %s (%s) · %s", mark, calls, clip.Line(names, 120), r.Usage))
}
