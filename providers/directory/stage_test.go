package directory_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/directory"
)

const key = "sk-test-0123456789abcdef"

type env map[string]string

func (e env) get(name string) string { return e[name] }

// keyed sets every provider up at its own address.
func keyed() env {
	e := env{}
	for _, name := range directory.ProviderNames() {
		if variable := directory.KeyVariable(name); variable != "" {
			e[variable] = key
		}
	}
	return e
}

// A stage is a directory whose whole network is in memory.
type stage struct {
	*directory.Directory
	t *testing.T

	// routes answer by the end of the path; chat answers model calls.
	routes map[string]handler
	chat   handler
	// start runs the catalog, once the routes are set.
	start func()

	mu   sync.Mutex
	seen []*sent
}

type sent struct {
	*http.Request
	body string
}

// A handler returns nil to refuse the connection.
type handler func(*sent) *http.Response

func newStage(t *testing.T, settings env, catalog handler) *stage {
	t.Helper()
	s := &stage{t: t, routes: map[string]handler{"/api.json": catalog}, chat: fine}
	var err error
	s.Directory, err = directory.New(directory.Config{Getenv: settings.get,
		ProvidersFile: settings["SAYSO_PROVIDERS_CONFIG"], Client: &http.Client{Transport: s}})
	must(t, err)
	var running sync.WaitGroup
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(func() { cancel(); running.Wait() })
	s.routes["/api/show"] = func(r *sent) *http.Response {
		thinking := ""
		if strings.Contains(r.body, "think") {
			thinking = `,"thinking"`
		}
		return respond(200, `{"capabilities":["completion","tools","vision"`+thinking+`],
			"model_info":{"general.architecture":"x","x.context_length":262144}}`)
	}
	s.routes["/props"] = always(200, `{"default_generation_settings":{"n_ctx":8192},
		"chat_template":"enable_thinking <think></think>","modalities":{"vision":true}}`)
	s.start = sync.OnceFunc(func() { running.Go(func() { s.Run(ctx) }) })
	return s
}

func (s *stage) RoundTrip(req *http.Request) (*http.Response, error) {
	r := &sent{Request: req}
	if req.Body != nil {
		body, _ := io.ReadAll(req.Body)
		r.body = string(body)
	}
	s.mu.Lock()
	s.seen = append(s.seen, r)
	s.mu.Unlock()
	h := always(404, "404 page not found")
	if r.isChat() {
		h = s.chat
	}
	for path, route := range s.routes {
		if strings.HasSuffix(req.URL.Path, path) && route != nil {
			h = route
		}
	}
	if resp := h(r); resp != nil {
		return resp, nil
	}
	return nil, cmp.Or(req.Context().Err(), errors.New("connection refused"))
}

func (r *sent) isChat() bool {
	switch filepath.Base(r.URL.Path) {
	case "completions", "responses", "messages", "chat":
		return true
	}
	return false
}

// at returns the JSON at a path such as messages.1.content, or "" if there is none.
func (r *sent) at(path string) string {
	raw := json.RawMessage(r.body)
	for step := range strings.SplitSeq(path, ".") {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		if n, err := strconv.Atoi(step); err == nil && json.Unmarshal(raw, &list) == nil && n < len(list) {
			raw = list[n]
		} else {
			_ = json.Unmarshal(raw, &object)
			raw = object[step]
		}
	}
	return string(raw)
}

// requests lists those whose path ends so, or with "" the model calls.
func (s *stage) requests(suffix string) (found []*sent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.seen {
		if suffix == "" && r.isChat() || suffix != "" && strings.HasSuffix(r.URL.Path, suffix) {
			found = append(found, r)
		}
	}
	return found
}

func (s *stage) last() *sent {
	calls := s.requests("")
	return calls[len(calls)-1]
}

func (s *stage) open(name string) (providers.Model, providers.Info) {
	s.t.Helper()
	s.start()
	model, info, err := s.Open(s.t.Context(), name)
	must(s.t, err)
	return model, info
}

// try makes one call, and returns the reasoning that it showed too.
func (s *stage) try(name string, req providers.Request) (reply providers.Reply, thought string, err error) {
	s.t.Helper()
	model, _ := s.open(name)
	var text string
	reply, err = model.Stream(s.t.Context(), req, func(e providers.Event) {
		switch e.Kind {
		case providers.ThinkingChunk:
			thought += e.Text
		case providers.TextChunk:
			text += e.Text
		}
	})
	if err == nil {
		equal(s.t, text, reply.Text)
	}
	return reply, thought, err
}

func (s *stage) call(name string, req providers.Request) providers.Reply {
	s.t.Helper()
	reply, _, err := s.try(name, req)
	must(s.t, err)
	return reply
}

// send returns what a request looks like on the wire.
func (s *stage) send(name string, req providers.Request) *sent {
	s.t.Helper()
	s.chat = fine
	s.call(name, req)
	return s.last()
}

func respond(status int, body string) *http.Response {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
}

func always(status int, body string) handler {
	return func(*sent) *http.Response { return respond(status, body) }
}

func hang(r *sent) *http.Response { <-r.Context().Done(); return nil }

func events(payloads ...string) string {
	return "data: " + strings.Join(payloads, "\n\ndata: ") + "\n\n"
}

// deltas is a whole chat completions stream.
func deltas(finish string, each ...string) string {
	var chunks []string
	for _, d := range each {
		chunks = append(chunks, `{"choices":[{"delta":`+d+`}]}`)
	}
	return events(append(chunks, fmt.Sprintf(`{"choices":[{"delta":{},"finish_reason":%q}]}`, finish), "[DONE]")...)
}

// claude is a whole Messages stream.
func claude(stop string, blocks ...string) string {
	all := []string{`{"type":"message_start","message":{"usage":{"input_tokens":10,` +
		`"cache_read_input_tokens":200,"cache_creation_input_tokens":30,"output_tokens":1}}}`}
	for _, b := range blocks {
		all = append(all, `{"type":"content_block_start","content_block":`+b+`}`, `{"type":"content_block_stop"}`)
	}
	return events(append(all,
		`{"type":"message_delta","delta":{"stop_reason":"`+stop+`"},"usage":{"output_tokens":5}}`,
		`{"type":"message_stop"}`)...)
}

// fine answers "ok" in the request's protocol.
func fine(r *sent) *http.Response {
	switch filepath.Base(r.URL.Path) {
	case "messages":
		return respond(200, claude("end_turn", `{"type":"text","text":"ok"}`))
	case "responses":
		return respond(200, events(`{"type":"response.output_text.delta","delta":"ok"}`,
			`{"type":"response.completed"}`))
	case "chat":
		return respond(200, `{"model":"m","message":{"content":"ok"},"done":true}`+"\n")
	}
	return respond(200, deltas("stop", `{"content":"ok"}`))
}

// everyModel is a catalog in which every hosted provider has "m", which reasons and sees, and "plain".
func everyModel(*sent) *http.Response {
	var all []string
	for _, name := range directory.ProviderNames() {
		const m = `{"tool_call":true,"reasoning":true,"limit":{"context":200000,"output":64000},
			"modalities":{"input":["text","image"]}}`
		all = append(all, fmt.Sprintf(`%q:{"models":{"m":%s,"claude-opus-4-7":%[2]s,
			"claude-haiku-4-5":%[2]s,"claude-opus-5-5":%[2]s,"claude-sonnet-5-5":%[2]s,
			"plain":{"tool_call":true,"limit":{"context":9000}},"toolless":{"limit":{"context":9000}}}}`, name, m))
	}
	return respond(200, "{"+strings.Join(all, ",")+"}")
}

func shared(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../../shared/data", path))
	if err != nil {
		t.Skip("the public data is absent: ", err)
	}
	return string(data)
}

func user(text string) providers.Message { return providers.Message{Role: providers.User, Text: text} }

func ask(text string) providers.Request {
	return providers.Request{Messages: []providers.Message{user(text)}, Reasoning: providers.Medium}
}

func history(messages ...providers.Message) providers.Request {
	return providers.Request{System: "Be brief.", Messages: messages, Tools: weather(),
		Reasoning: providers.Medium, CacheKey: "telegram:1001"}
}

// answer is a reply as the history has it after a restart.
func answer(reply providers.Reply) (m providers.Message) {
	data, _ := json.Marshal(providers.Message{Role: providers.Assistant, Text: reply.Text,
		Calls: reply.Calls, Replay: reply.Replay})
	_ = json.Unmarshal(data, &m)
	return m
}

// after is a question, the reply to it and the results of its calls.
func after(reply providers.Reply) []providers.Message {
	messages := []providers.Message{user("hi"), answer(reply)}
	for _, call := range reply.Calls {
		result := providers.Message{Role: providers.Tool, CallID: call.ID, ToolName: call.Name, Text: "sunny"}
		messages = append(messages, result)
	}
	return messages
}

func cycle(ids ...string) []providers.Message {
	var reply providers.Reply
	for _, id := range ids {
		reply.Calls = append(reply.Calls, providers.Call{ID: id, Name: "weather", Arguments: `{"city":"Oslo"}`})
	}
	return after(reply)
}

func weather() []providers.ToolSpec {
	schema := json.RawMessage(`{"type":"object","properties":{"city":{"type":"string"}}}`)
	return []providers.ToolSpec{{Name: "weather", Description: "Tell it.", Schema: schema}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s is missing from %s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%s is in %s", part, text)
		}
	}
}

func errorText(err error) string { return fmt.Sprint(err) }
