package openai

import (
	"slices"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/wire"
)

// An item is a message, a call, a call's result or a list of further tools.
type item struct {
	Type      string             `json:"type,omitempty"`
	ID        string             `json:"id,omitempty"`
	Role      string             `json:"role,omitempty"`
	Content   any                `json:"content,omitempty"` // a string or []itemPart
	Status    string             `json:"status,omitempty"`
	Phase     string             `json:"phase,omitempty"`
	CallID    string             `json:"call_id,omitempty"`
	Name      string             `json:"name,omitempty"`
	Arguments string             `json:"arguments,omitempty"`
	Namespace string             `json:"namespace,omitempty"`
	Output    any                `json:"output,omitempty"` // as Content
	Tools     []sdk.ResponseTool `json:"tools,omitempty"`
	Encrypted string             `json:"encrypted_content,omitempty"`
}

type itemPart struct {
	Type        string                             `json:"type"`
	Text        string                             `json:"text,omitempty"`
	Image       string                             `json:"image_url,omitempty"`
	Annotations []struct{}                         `json:"annotations,omitzero"`
	Breakpoint  *sdk.ResponsePromptCacheBreakpoint `json:"prompt_cache_breakpoint,omitempty"`
}

func (m *responses) request(req providers.Request) sdk.CreateResponseRequest {
	r := sdk.CreateResponseRequest{Model: m.spec.ID(), Instructions: req.System, Store: new(false),
		PromptCacheKey: wire.CacheKey(req)}
	m.converse(&r, req)
	if m.spec.MaxOutput > 0 {
		r.MaxOutputTokens = m.spec.OutputLimit()
	}
	if req.MustAnswer && len(r.Tools) > 0 {
		r.ToolChoice = "none"
	}
	if m.spec.Reasons {
		r.Include = []sdk.ResponseInclude{"reasoning.encrypted_content"}
		r.Reasoning = &sdk.ResponseReasoning{Effort: m.endpoint.Steering(m.spec).Effort(req.Reasoning)}
		if m.features.Has(wire.Summaries) && req.Reasoning != providers.Disable {
			r.Reasoning.Summary = "auto"
		}
	}
	return r
}

// converse adds the history and the tools.
func (m *responses) converse(r *sdk.CreateResponseRequest, req providers.Request) {
	history := wire.Mend(&m.endpoint.Provider, m.spec, req)
	var marks []int
	if m.features.Has(wire.CacheMarks) {
		marks, r.PromptCacheOptions = gptCaching(history)
	}
	first, late := wire.SplitTools(m.features, req.Tools, history)
	var input []any
	for i, h := range history {
		switch marked := slices.Contains(marks, i); h.Role {
		case providers.Tool:
			input = append(input, item{Type: "function_call_output", CallID: h.CallID, Output: m.content(h, marked)})
		case providers.Assistant:
			for _, p := range wire.Weave(h) {
				input = append(input, assistantItem(p))
			}
		default:
			input = append(input, item{Role: "user", Content: m.content(h, marked)})
		}
		if tools := late[i+1]; tools != nil {
			input = append(input, item{Type: "additional_tools", Role: "developer", Tools: responseTools(tools)})
		}
	}
	r.Input, r.Tools = input, responseTools(first)
}

func responseTools(specs []providers.ToolSpec) (tools []sdk.ResponseTool) {
	for _, t := range specs {
		// Strict is the default here, and would make every optional argument required.
		tools = append(tools, sdk.ResponseTool{Type: sdk.ToolTypeFunction, Parameters: map[string]any{
			"name": t.Name, "description": t.Description, "parameters": t.Schema, "strict": false,
		}})
	}
	return tools
}

// content is a plain string wherever that will do. A model that takes marks
// always gets parts, so that a message keeps its form when its mark moves on.
func (m *responses) content(h providers.Message, marked bool) any {
	if len(h.Images) == 0 && !m.features.Has(wire.CacheMarks) {
		return h.Text
	}
	var parts []itemPart
	for _, image := range h.Images {
		parts = append(parts, itemPart{Type: "input_image", Image: wire.DataURL(image)})
	}
	if h.Text != "" {
		parts = append(parts, itemPart{Type: "input_text", Text: h.Text})
	}
	if marked {
		parts[len(parts)-1].Breakpoint = gptBreakpoint()
	}
	return parts
}

func assistantItem(p wire.Piece) any {
	switch {
	case p.Reasoning != nil:
		return p.Reasoning
	case p.Call != nil:
		return item{Type: "function_call", ID: p.ID, CallID: p.Call.ID, Name: p.Call.Name,
			Namespace: p.Namespace, Arguments: p.Call.Arguments}
	case p.ID != "":
		return item{Type: "message", ID: p.ID, Role: "assistant", Status: "completed", Phase: p.Phase,
			Content: []itemPart{{Type: "output_text", Text: p.Text, Annotations: []struct{}{}}}}
	}
	return item{Role: "assistant", Content: p.Text, Phase: p.Phase}
}
