package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/terminal"
	"github.com/sayso/sayso/cmd/sayso/metrics"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

// TestEveryToolEndsWhenCancelled stops each registered tool while it proposes,
// and while it works, on input that is far too large or on a server that never answers.
// A tool that the table does not name gets an input made from its schema.
func TestEveryToolEndsWhenCancelled(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	silent := s.host(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	s.env["SEARXNG_URL"], s.env["SAYSO_WEB_ALLOWED_HOSTS"] = silent, "127.0.0.1"
	s.write("data/tools.json", `{"tools":[{"name":"nap","description":"Sleep.","argv":["sleep","600"]}]}`)
	s.write("data/mcp.json", `{"mcpServers":{"silent":{"url":"`+silent+`"}}}`)
	s.write("work/line.js", strings.Repeat("var a=1;", 1<<20))
	s.write("work/lines.txt", strings.Repeat("one of very many lines\n", 100_000))
	s.write("work/page.html", "<p>"+strings.Repeat("<b id=1><b id=2>", 4000)+strings.Repeat("<p>x", 100_000))
	for i := range 40 {
		s.write("work/deep/"+strings.Repeat("a/", i)+"file", "x")
	}
	words, numbers := string(quote(strings.Repeat("lorem ipsum ", 20_000))), strings.Repeat("1,", 2000)+"1"
	inputs := map[string]string{
		"read_file": `{"path":"line.js"}`, "list_files": `{"glob":"**/**/**/**/**/**/**/**/b"}`,
		"grep":       `{"pattern":".{0,500}needle.{0,500}"}`,
		"write_file": `{"path":"lines.txt","content":` + words + `}`,
		"edit_file":  `{"path":"lines.txt","old_string":"very","new_string":"so","replace_all":true}`,
		"move_file":  `{"path":"deep","to":"moved"}`, "delete_file": `{"path":"page.html"}`,
		"send_file":       `{"path":"line.js"}`,
		"execute_command": `{"command":"sleep 600 & sleep 600","ask":true}`, "nap": `{}`, "mcp_silent_anything": `{}`,
		"web_search": `{"query":"a"}`, "web_fetch": `{"url":"` + silent + `"}`,
		"http_request": `{"url":"` + silent + `","method":"POST","body":"x"}`,
		"make_chart": `{"title":"t","kind":"line","labels":["` + strings.Repeat(`a","`, 2000) +
			`a"],"series":[{"name":"n","values":[` + numbers + `]}]}`,
		"get_time": `{}`, "ask_user": `{"question":` + words + `}`, "spawn_subagent": `{"task":` + words + `}`,
		"search_tools": `{"query":"silent"}`, "retrieve_tool_result": `{"id":"1"}`, "summarize_context": `{}`,
		"manage_todos": `{"todos":[{"text":` + words + `}]}`, "update_task_state": `{"findings":` + words + `}`,
		"load_skill": `{"name":` + words + `}`, "load_skill_section": `{"name":"tables","section":` + words + `}`,
		"find_skills":  `{"query":` + words + `}`,
		"save_skill":   `{"name":"big","description":"d","instructions":` + words + `}`,
		"set_reminder": `{"text":"t","cron":"0 0 30 2 *"}`, "list_reminders": `{}`,
		"cancel_reminder": `{"id":` + words + `}`,
		"create_trigger":  `{"name":"n","prompt":` + words + `}`, "list_jobs": `{}`, "read_job": `{"id":` + words + `}`,
		"stop_job":    `{"id":` + words + `}`,
		"save_memory": `{"text":` + words + `}`, "delete_memory": `{"id":1}`,
		"recall_memory": `{"query":` + words + `}`, "search_history": `{"query":` + words + `}`,
	}

	a, cfg := s.inProcess()
	for _, tool := range cfg.Tools.All() {
		if inputs[tool.Name] == "" {
			inputs[tool.Name] = s.oversizedFor(tool)
		}
	}
	for name, arguments := range inputs {
		for _, whileWorking := range []bool{false, true} {
			ctx, stop := context.WithCancelCause(t.Context())
			host := &stoppingHost{app: a, call: providers.Call{ID: "1", Name: name, Arguments: arguments},
				whileWorking: whileWorking,
				stop:         func() { time.AfterFunc(20*time.Millisecond, func() { stop(agent.ErrStopped) }) }}
			cfg.Models = host
			assignment := agent.Assignment{Conversation: record.NewID(), Chat: terminalChat, User: terminalChat,
				Workspace: a.Workspace, Private: true}
			ended := make(chan struct{})
			go func() {
				defer close(ended)
				err := agent.New(cfg).Run(ctx, assignment, host)
				if err == nil && host.spawned != "" {
					assignment.Conversation, assignment.Parent = host.spawned, assignment.Conversation
					err = agent.New(cfg).Run(ctx, assignment, host)
				}
				if err != nil && ctx.Err() == nil {
					t.Errorf("%s: %v", name, err)
				}
			}()
			// it never gets as far as working
			if strings.Contains(name, "silent") || strings.Contains(arguments, "silent") {
				time.AfterFunc(100*time.Millisecond, host.stop)
			}
			// The limit is no measure of speed. It is far above what any tool needs, and below their own time limits.
			select {
			case <-ended:
			case <-time.After(15 * time.Second):
				t.Fatalf("%s goes on after being stopped", name)
			}
			stop(nil)
		}
	}
}

// oversizedFor returns arguments that fit a tool's schema, and are far too large.
func (s *stage) oversizedFor(tool tools.Tool) string {
	var schema jsonschema.Schema
	s.ok(json.Unmarshal(tool.Schema, &schema))
	arguments, err := json.Marshal(oversized(&schema))
	s.ok(err)
	return string(arguments)
}

func oversized(schema *jsonschema.Schema) any {
	switch schema.Type {
	case "object":
		fields := map[string]any{}
		for name, field := range schema.Properties {
			fields[name] = oversized(field)
		}
		return fields
	case "array":
		return []any{oversized(schema.Items)}
	case "integer", "number":
		return 1 << 30
	case "boolean":
		return true
	}
	return strings.Repeat("lorem ipsum ", 20_000)
}

// inProcess opens the stage's app inside the test, with a bridge running.
// It returns the agent's configuration, with all its tools.
func (s *stage) inProcess() (*app, agent.Config) {
	p := process{stderr: &s.log}
	for name, value := range s.env {
		p.environ = append(p.environ, name+"="+value)
	}
	a, err := p.load(noLog)
	s.ok(err)
	closeApp, err := a.open(s.Context(), "")
	s.ok(err)
	keyboard, typing := io.Pipe()
	screen := terminal.New(keyboard, io.Discard, func(context.Context) error { return nil })
	cfg := spyOnAgent(a)
	b, err := a.openHub(s.Context(), metrics.New(), hub.Link{Platform: screen, Owners: []string{"local"}})
	s.ok(err)
	stopBridge := background(s.Context(), func(ctx context.Context) { _ = b.Run(ctx) })
	s.Cleanup(func() { typing.Close(); stopBridge(); b.Close(); closeApp() })
	fmt.Fprintln(typing, "/tz UTC") // this returns once the hub runs
	return a, *cfg
}

// spyOnAgent returns the place where the agent's configuration will be, once the hub is open.
func spyOnAgent(a *app) *agent.Config {
	seen := new(agent.Config)
	a.features = append(a.features, hub.Feature{Open: func(*hub.Core) hub.Parts {
		return hub.Parts{Agent: func(c *agent.Config) { *seen = *c }}
	}})
	return seen
}

// A stoppingHost is also the model. That makes one call and then hangs, and the host stops the run.
type stoppingHost struct {
	app          *app
	call         providers.Call
	whileWorking bool
	stop         func()
	asked        bool
	spawned      string // the conversation of the sub-agent that the call has started
}

func (h *stoppingHost) Open(_ context.Context, name string) (providers.Model, providers.Info, error) {
	return h, providers.Info{Name: name, Window: 1_000_000, Tools: true}, nil
}

func (h *stoppingHost) Stream(ctx context.Context, req providers.Request, _ func(providers.Event)) (providers.Reply,
	error) {
	if len(req.Messages) > 1 || !strings.HasPrefix(req.Messages[0].Text, "go") {
		h.stop()
		<-ctx.Done()
		return providers.Reply{}, ctx.Err()
	}
	return providers.Reply{Calls: []providers.Call{h.call}}, nil
}

func (h *stoppingHost) Settings(context.Context) (agent.Settings, error) {
	return agent.Settings{Model: "test/m", Gate: approval.Gate{Policy: approval.HighRisk}}, nil
}

func (h *stoppingHost) Receive(context.Context) []agent.Input {
	if h.asked {
		return nil
	}
	h.asked = true
	return []agent.Input{{Text: "go"}}
}

func (h *stoppingHost) Commit(_ context.Context, step agent.Step) error {
	for _, e := range step.Entries {
		if e.Kind == journal.Assistant && !h.whileWorking {
			h.stop()
		}
	}
	for _, sub := range step.Spawned {
		h.spawned = sub.Conversation
	}
	return h.app.store.Commit(record.Change{Key: terminalChat, Steps: []agent.Step{step}})
}

func (h *stoppingHost) Observe(e agent.Event) {
	if e.Type == agent.ToolStart {
		h.stop()
	}
}

func (h *stoppingHost) Background(tools.Job) (string, error) { return "", errUnattended }

func (h *stoppingHost) Ask(context.Context, tools.Question) (string, error) { return "", errUnattended }
