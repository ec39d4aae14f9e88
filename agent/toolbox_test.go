package agent_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/tools"
)

// args are those of all the test's tools. A call's result is Text, padded to Size bytes.
type args struct {
	Text    string `json:"text,omitempty"`
	Size    int    `json:"size,omitempty"`
	Seconds int    `json:"seconds,omitempty"` // that the call takes
	Then    string `json:"then,omitempty"`    // "stop", "shutdown" or "panic", as it begins
}

func filler(size int) string { return strings.Repeat("word ", size/5+1)[:size] }

// look is a call of the read-only tool.
func look(text string, size int) string { return fmt.Sprintf(`look {"text":%q,"size":%d}`, text, size) }

func (w *world) act(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.acts = append(w.acts, fmt.Sprintf(format, args...))
}

func (w *world) tools() []tools.Tool {
	// tool lets adjust change the proposal of each call, and its result.
	type adjuster func(context.Context, tools.Env, args, *tools.Proposal, *tools.Result)
	tool := func(spec tools.Spec, adjust adjuster) tools.Tool {
		spec.Plain = true // Only a result that is marked Outside exposes a conversation.
		return tools.Define(spec, func(ctx context.Context, env tools.Env, a args) (p tools.Proposal, _ error) {
			result := tools.Result{Text: a.Text + filler(max(a.Size-len(a.Text), 0))}
			// Each is gated like a custom tool in a sandbox, and marks an act with + if it has a tap's rights.
			p.Target, p.Reach = a.Text, approval.Reach{Server: spec.Name, Sandboxed: true}
			p.Execute = func(ctx context.Context, allowed approval.Reach) (tools.Result, error) {
				approved := allowed.Changes == approval.Machine
				w.act("%s %s%s", spec.Name, a.Text, map[bool]string{true: "+"}[approved])
				switch a.Then {
				case "stop":
					w.cancel(agent.ErrStopped)
				case "shutdown":
					w.cancel(nil)
				case "panic":
					panic("boom")
				}
				return result, wait.Sleep(ctx, time.Duration(a.Seconds)*time.Second)
			}
			if adjust != nil {
				adjust(ctx, env, a, &p, &result)
			}
			return p, nil
		})
	}
	reader := func(name string, audience tools.Audience) tools.Spec {
		return tools.Spec{Name: name, Tier: approval.ReadOnly, Audience: audience}
	}
	return []tools.Tool{
		tool(reader("look", tools.Everyone), nil),
		tool(reader("diary", tools.PrivateChats), nil),
		tool(tools.Spec{Name: "note", Tier: approval.LowRisk}, nil),
		tool(tools.Spec{Name: "change", Tier: approval.HighRisk, Audience: tools.Everyone}, nil),
		tool(tools.Spec{Name: "untiered"}, nil),
		tool(tools.Spec{Name: "almanac", Description: "Tell the tides. At length.", Tier: approval.ReadOnly,
			Deferred: true}, nil),
		tool(reader("load_skill", tools.Owners),
			func(_ context.Context, _ tools.Env, _ args, _ *tools.Proposal, r *tools.Result) { r.Keep = true }),
		tool(reader("ask", tools.Owners),
			func(_ context.Context, _ tools.Env, a args, p *tools.Proposal, _ *tools.Result) {
				p.Question = &tools.Question{Text: a.Text}
			}),
		// page reads what others wrote: the workspace's page.txt, then its own arguments.
		tool(reader("page", tools.Everyone),
			func(_ context.Context, env tools.Env, _ args, p *tools.Proposal, r *tools.Result) {
				p.Reach = approval.Reach{}
				content, _ := os.ReadFile(filepath.Join(env.Workspace, "page.txt"))
				r.Text, r.Notice = string(content)+" "+r.Text, string(content)
				r.Outside, r.AsWritten = true, true
			}),
		// fetch is gated like the web tools.
		tool(reader("fetch", tools.Everyone),
			func(_ context.Context, _ tools.Env, a args, p *tools.Proposal, _ *tools.Result) {
				p.Reach = approval.Reach{Places: []place.Place{{Kind: place.URL, Name: a.Text}}}
			}),
		tool(reader("snap", tools.Owners),
			func(_ context.Context, _ tools.Env, a args, _ *tools.Proposal, r *tools.Result) {
				r.Images = []tools.Image{{MediaType: "image/png", Data: []byte(a.Text)}}
			}),
		// command makes the file that its text names, and is gated like a shell command.
		tool(tools.Spec{Name: "command", Tier: approval.HighRisk},
			func(_ context.Context, _ tools.Env, a args, p *tools.Proposal, _ *tools.Result) {
				execute := p.Execute
				p.Reach.Changes, p.Changes = approval.Workspace, undo.Scope{Anything: true,
					Named: []undo.Named{{Path: a.Text, Use: undo.Written}}}
				p.Execute = func(ctx context.Context, allowed approval.Reach) (tools.Result, error) {
					w.write(a.Text, "x")
					return execute(ctx, allowed)
				}
			}),
		// judged has the tier that the helper model names.
		tool(tools.Spec{Name: "judged"},
			func(ctx context.Context, env tools.Env, a args, p *tools.Proposal, _ *tools.Result) {
				tier, _ := env.Classify(ctx, "Rate this.", a.Text)
				p.Tier = approval.Tier(tier)
			}),
	}
}

func (w *world) write(name, content string) {
	w.ok(os.WriteFile(filepath.Join(w.assignment.Workspace, name), []byte(content), 0o600))
}

func (w *world) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(w.assignment.Workspace, name))
	return string(content)
}

func TestToolsTurnToTheHostUnlessNobodyIsThere(t *testing.T) {
	act := func(ctx context.Context, env tools.Env, _ struct{}) (tools.Result, error) {
		if env.Background == nil && env.Ask == nil {
			return tools.Result{Text: "ALONE"}, nil
		}
		_, noJob := env.Background(tools.Job{})
		_, noAnswer := env.Ask(ctx, tools.Question{})
		return tools.Result{}, errors.Join(noJob, noAnswer)
	}
	each(t, map[string]bool{"in a chat": false, "unattended": true}, func(w *world, unattended bool) {
		w.assignment.Unattended = unattended
		w.extra = []tools.Tool{tools.Simple(tools.Spec{Name: "turn", Tier: approval.ReadOnly}, "Turn", nil, act)}
		if w.ask("go", use("turn")); unattended {
			w.equal(w.results(), "[ALONE]")
		} else {
			w.has(w.results(), "keeps no jobs", "nobody in this world answers")
		}
	})
}
