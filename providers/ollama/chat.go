package ollama

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/ollama/ollama/api"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/wire"
)

// Model returns the model that Describe told of.
func (s *Server) Model(spec wire.Spec) providers.Model { return &chat{Server: s, spec: spec} }

type chat struct {
	*Server
	spec wire.Spec
}

type replay struct {
	Thinking string `json:"thinking,omitempty"`
}

func (m *chat) Stream(ctx context.Context, req providers.Request, emit func(providers.Event)) (providers.Reply, error) {
	e := m.endpoint
	parser := wire.NewParser(&e.Provider, m.spec, emit)
	var (
		last     api.ChatResponse
		calls    []providers.Call
		thinking strings.Builder
	)
	err := m.client.Chat(ctx, m.request(req), func(r api.ChatResponse) error {
		emit(providers.Event{Kind: providers.Alive})
		thinking.WriteString(r.Message.Thinking)
		parser.Think(r.Message.Thinking)
		parser.Text(r.Message.Content)
		for _, call := range r.Message.ToolCalls {
			arguments := call.Function.Arguments.String()
			calls = append(calls, providers.Call{ID: call.ID, Name: call.Function.Name, Arguments: arguments})
		}
		last = r
		return nil
	})
	cached := *cmp.Or(last.PromptEvalCachedCount, new(0))
	usage := providers.Usage{Input: last.PromptEvalCount, CacheRead: cached, Output: last.EvalCount}
	switch {
	case providers.KindOf(err) != "", wire.TooLong(err):
		return providers.Reply{Usage: usage}, e.Broken(err)
	case err == nil && !last.Done: // the library takes an early end for a success
		return providers.Reply{Usage: usage}, e.Broken(io.EOF)
	case err != nil:
		return providers.Reply{Usage: usage}, e.Classify(0, nil, []byte(err.Error()))
	}
	reply := providers.Reply{Text: parser.End(), Usage: usage, Truncated: last.DoneReason == "length",
		Replay: wire.Store(m.spec, replay{thinking.String()})}
	reply.Calls, reply.Cut = wire.Runnable(calls, reply.Truncated)
	return reply, nil
}

func (m *chat) request(req providers.Request) *api.ChatRequest {
	// Left to itself, the server drops the start of a long prompt and says nothing.
	r := &api.ChatRequest{Model: m.spec.ID(), Options: map[string]any{"num_ctx": m.spec.Window},
		Truncate: new(false), Shift: new(false)}
	c := m.endpoint.Steering(m.spec)
	switch effort, on := c.Effort(req.Reasoning), req.Reasoning != providers.Disable; {
	case req.Reasoning == "":
	case c.Toggle && (!on || effort == ""):
		r.Think = &api.ThinkValue{Value: on}
	case effort != "":
		r.Think = &api.ThinkValue{Value: effort}
	}
	for _, t := range req.Tools {
		function := api.ToolFunction{Name: t.Name, Description: t.Description, Parameters: flatten(t.Schema)}
		r.Tools = append(r.Tools, api.Tool{Type: "function", Function: function})
	}
	if req.System != "" {
		r.Messages = append(r.Messages, api.Message{Role: "system", Content: req.System})
	}
	for _, h := range wire.Mend(&m.endpoint.Provider, m.spec, wire.PicturesApart(m.spec, req)) {
		message := api.Message{Role: string(h.Role), Content: h.Text, Thinking: wire.Load[replay](h).Thinking,
			ToolName: h.ToolName, ToolCallID: h.CallID}
		for _, image := range h.Images {
			message.Images = append(message.Images, image.Data)
		}
		for i, call := range h.Calls {
			function := api.ToolCallFunction{Index: i, Name: call.Name}
			_ = json.Unmarshal([]byte(call.Arguments), &function.Arguments) // Mend has made it an object
			message.ToolCalls = append(message.ToolCalls, api.ToolCall{ID: call.ID, Function: function})
		}
		r.Messages = append(r.Messages, message)
	}
	return r
}
