package bridge

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
)

const (
	statusQueued   = "⏳ Waiting for my turn…"
	statusWorking  = "⏳ Working…"
	statusThinking = "💭 Thinking…"
	statusWriting  = "✍️ Writing…"

	maxLines      = 4  // of tools, and of todos
	lineLength    = 60 // characters
	maxNamedTools = 4  // on a receipt
	maxPreview    = 16 << 10
)

// A progress is what a run is doing now. The worker writes it, and a lane shows it. It is never stored.
type progress struct {
	run    string
	to     Address
	stop   Button
	hidden atomic.Bool
	canvas

	mu     sync.Mutex
	status string
	answer []byte
	tools  []string
	todos  []journal.Todo
}

func newProgress(c Chat) *progress {
	return &progress{run: c.Run.ID, to: c.At, stop: c.stopButton(), status: statusQueued,
		canvas: canvas{due: time.Now().Add(showAfter), nonce: newID()}}
}

func (c Chat) stopButton() Button { return c.button("Stop", "stop", c.Run.ID) }

func (p *progress) setStatus(status string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status = status
}

func (p *progress) observe(e agent.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	tool := "🔧 " + e.Text
	if e.Child {
		tool = "↳ " + e.Text
	}
	switch e.Type {
	case agent.ModelCall:
		p.status, p.answer = statusWorking, nil
	case agent.ThinkingStart:
		p.status = statusThinking
	case agent.TextChunk:
		if !e.Child && len(p.answer) < maxPreview {
			p.status, p.answer = statusWriting, append(p.answer, e.Text...)
		}
	case agent.ToolStart:
		p.status, p.answer, p.tools = statusWorking, nil, append(p.tools, tool)
	case agent.ToolEnd:
		if i := slices.Index(p.tools, tool); i >= 0 {
			p.tools = slices.Delete(p.tools, i, i+1)
		}
	case agent.TodoList:
		p.todos = e.Todos
	}
}

// render returns a few short lines, and the answer so far, both as Markdown.
func (p *progress) render() (status, answer string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	lines := []string{p.status}
	lines = append(lines, p.tools[:min(len(p.tools), maxLines)]...)
	if more := len(p.tools) - maxLines; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	// The list is shown from just before the first item that is not done.
	from := slices.IndexFunc(p.todos, func(t journal.Todo) bool { return t.Status != "done" })
	from = max(min(from-1, len(p.todos)-maxLines), 0)
	for _, t := range p.todos[from:min(from+maxLines, len(p.todos))] {
		lines = append(lines, t.Mark()+" "+t.Text)
	}
	for i, line := range lines {
		lines[i] = markup.Escape(markup.Visible(clip.Line(line, lineLength)))
	}
	return strings.Join(lines, "\n"), strings.TrimSpace(string(p.answer))
}

// receipt is the last line of a run that used tools, and "" for any other.
func receipt(r run, outcome journal.Outcome) string {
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
	return markup.Escape(fmt.Sprintf("%s %s (%s) · %s", mark, plural(r.Calls, "tool call"), clip.Line(names, 120), r.Usage))
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
