package openai

import (
	"context"
	"encoding/json"
	"slices"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/wire"
)

// NewResponses returns a model that is called through the Responses protocol.
// Nothing is stored at the provider: reasoning comes back encrypted and is replayed.
func NewResponses(e *wire.Endpoint, s wire.Spec) providers.Model {
	// Only verified organisations may see summaries of reasoning.
	return wire.Either(&responses{endpoint: e, spec: s, summary: true}, &responses{endpoint: e, spec: s}, "reasoning summaries")
}

type responses struct {
	endpoint *wire.Endpoint
	spec     wire.Spec
	summary  bool
}

// An item is a message, a call or a call's result.
type item struct {
	Type      string `json:"type,omitempty"`
	ID        string `json:"id,omitempty"`
	Role      string `json:"role,omitempty"`
	Content   any    `json:"content,omitempty"` // a string or []itemPart
	Status    string `json:"status,omitempty"`
	Phase     string `json:"phase,omitempty"`
	CallID    string `json:"call_id,omitempty"`
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Output    string `json:"output,omitempty"`
	Encrypted string `json:"encrypted_content,omitempty"`
}

type itemPart struct {
	Type        string     `json:"type"`
	Text        string     `json:"text,omitempty"`
	Image       string     `json:"image_url,omitempty"`
	Annotations []struct{} `json:"annotations,omitzero"`
}

func (m *responses) request(req providers.Request) sdk.CreateResponseRequest {
	r := sdk.CreateResponseRequest{
		Model: m.spec.ID(), Instructions: req.System, Input: m.input(req),
		Store: new(false), PromptCacheKey: wire.CacheKey(req),
	}
	if m.spec.MaxOutput > 0 {
		r.MaxOutputTokens = m.spec.OutputLimit()
	}
	for _, tool := range req.Tools {
		// Strict is the default here, and would make every optional argument required.
		r.Tools = append(r.Tools, sdk.ResponseTool{Type: sdk.ToolTypeFunction, Parameters: map[string]any{
			"name": tool.Name, "description": tool.Description, "parameters": tool.Schema, "strict": false,
		}})
	}
	if req.MustAnswer && len(r.Tools) > 0 {
		r.ToolChoice = "none"
	}
	if m.spec.Reasons {
		r.Include = []sdk.ResponseInclude{"reasoning.encrypted_content"}
		r.Reasoning = &sdk.ResponseReasoning{Effort: m.endpoint.Steering(m.spec).Effort(req.Reasoning)}
		if m.summary && req.Reasoning != providers.Disable {
			r.Reasoning.Summary = "auto"
		}
	}
	return r
}

func (m *responses) input(req providers.Request) (input []any) {
	for _, h := range wire.Mend(&m.endpoint.Provider, m.spec, req) {
		switch h.Role {
		case providers.Tool:
			input = append(input, item{Type: "function_call_output", CallID: h.CallID, Output: h.Text})
		case providers.Assistant:
			for _, p := range wire.Weave(h) {
				input = append(input, assistantItem(p))
			}
		default:
			input = append(input, userItem(h))
		}
	}
	return input
}

func userItem(h providers.Message) item {
	if len(h.Images) == 0 {
		return item{Role: "user", Content: h.Text}
	}
	var parts []itemPart
	for _, image := range h.Images {
		parts = append(parts, itemPart{Type: "input_image", Image: wire.DataURL(image)})
	}
	if h.Text != "" {
		parts = append(parts, itemPart{Type: "input_text", Text: h.Text})
	}
	return item{Role: "user", Content: parts}
}

func assistantItem(p wire.Piece) any {
	switch {
	case p.Reasoning != nil:
		return p.Reasoning
	case p.Call != nil:
		return item{Type: "function_call", ID: p.ID, CallID: p.Call.ID, Name: p.Call.Name, Arguments: p.Call.Arguments}
	case p.ID != "":
		return item{Type: "message", ID: p.ID, Role: "assistant", Status: "completed", Phase: p.Phase,
			Content: []itemPart{{Type: "output_text", Text: p.Text, Annotations: []struct{}{}}}}
	}
	return item{Role: "assistant", Content: p.Text, Phase: p.Phase}
}

type responseEvent struct {
	Type     string
	Delta    string
	Item     json.RawMessage
	Response struct {
		Error      json.RawMessage
		Incomplete struct{ Reason string } `json:"incomplete_details"`
		Usage      struct {
			Input        int `json:"input_tokens"`
			Output       int `json:"output_tokens"`
			InputDetails struct {
				Cached  int `json:"cached_tokens"`
				Written int `json:"cache_write_tokens"`
			} `json:"input_tokens_details"`
			OutputDetails struct {
				Reasoning int `json:"reasoning_tokens"`
			} `json:"output_tokens_details"`
		}
	}
}

func (ev *responseEvent) usage() providers.Usage {
	u := ev.Response.Usage
	return providers.Usage{Input: u.Input, CacheRead: u.InputDetails.Cached, CacheWrite: u.InputDetails.Written, Output: u.Output, Reasoning: u.OutputDetails.Reasoning}
}

func (m *responses) Stream(ctx context.Context, req providers.Request, emit func(providers.Event)) (providers.Reply, error) {
	e := m.endpoint
	stream, err := client(e, exchange{endpoint: e}).CreateResponseStream(ctx, m.request(req))
	if err != nil {
		return providers.Reply{}, e.Broken(err)
	}
	defer stream.Close()

	parser := wire.NewParser(&e.Provider, m.spec, emit)
	var out output
	for {
		data, err := stream.RecvRaw()
		if err != nil {
			return providers.Reply{}, e.Broken(err)
		}
		emit(providers.Event{Kind: providers.Alive})
		var ev responseEvent
		if wire.Unmarshal(data, &ev) != nil {
			return providers.Reply{}, e.Classify(0, nil, data)
		}
		switch ev.Type {
		case "response.output_text.delta", "response.refusal.delta":
			parser.Text(ev.Delta)
			out.length += len(ev.Delta)
		case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
			parser.Think(ev.Delta)
		case "response.output_item.done":
			out.add(ev.Item)
		case "error", "":
			return providers.Reply{}, e.Classify(0, nil, data)
		case "response.failed":
			return providers.Reply{Usage: ev.usage()}, e.Classify(0, nil, ev.Response.Error)
		case "response.completed", "response.incomplete":
			if ev.Response.Incomplete.Reason == "content_filter" {
				return providers.Reply{Usage: ev.usage()}, filtered(e)
			}
			truncated := ev.Type == "response.incomplete" || out.cut
			return providers.Reply{Text: parser.End(), Calls: wire.Runnable(out.calls, truncated), Replay: out.replay(m.spec),
				Usage: ev.usage(), Truncated: truncated}, nil
		}
	}
}

// output collects a response's finished items.
type output struct {
	calls  []providers.Call
	pieces []wire.Piece
	cut    bool // a call says that it is incomplete
	length int  // of the text since the last item
}

func (o *output) add(raw json.RawMessage) {
	var it item
	_ = wire.Unmarshal(raw, &it) // an item that cannot be read has no type
	switch {
	case it.Type == "reasoning" && it.Encrypted != "":
		o.pieces = append(o.pieces, wire.Piece{Reasoning: raw})
	case it.Type == "message" && o.length > 0:
		o.pieces = append(o.pieces, wire.Piece{Length: o.length, ID: it.ID, Phase: it.Phase})
		o.length = 0
	case it.Type == "function_call":
		o.cut = o.cut || it.Status == "incomplete"
		o.pieces = append(o.pieces, wire.Piece{ID: it.ID})
		o.calls = append(o.calls, providers.Call{ID: it.CallID, Name: it.Name, Arguments: it.Arguments})
	}
}

func (o *output) replay(s wire.Spec) *providers.Replay {
	if slices.ContainsFunc(o.pieces, func(p wire.Piece) bool { return p.Reasoning != nil }) {
		return wire.Store(s, o.pieces)
	}
	if !slices.ContainsFunc(o.pieces, func(p wire.Piece) bool { return p.Phase != "" }) {
		return nil
	}
	for i := range o.pieces {
		o.pieces[i].ID = "" // an id is refused without the reasoning that led to it
	}
	return wire.Store(s, o.pieces)
}
