package anthropic

import (
	"encoding/json"
	"slices"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/wire"
)

const smallestBudget = 1024

type request struct {
	Model      string    `json:"model"`
	MaxTokens  int       `json:"max_tokens"`
	Stream     bool      `json:"stream"`
	Tools      []tool    `json:"tools,omitempty"`
	System     []block   `json:"system,omitempty"`
	Messages   []message `json:"messages"`
	ToolChoice struct {
		Type string `json:"type"`
	} `json:"tool_choice,omitzero"`
	Thinking struct {
		Type    string `json:"type"`
		Budget  int    `json:"budget_tokens,omitempty"`
		Display string `json:"display,omitempty"`
		Binding struct {
			OnMismatch string `json:"prefix_mismatch_behavior"`
		} `json:"block_binding,omitzero"`
	} `json:"thinking,omitzero"`
	Output struct {
		Effort string `json:"effort"`
	} `json:"output_config,omitzero"`

	betas []string // go in a header
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"input_schema"`
}

type message struct {
	Role    providers.Role `json:"role"`
	Content []any          `json:"content"` // each a *block, or a thinking block as it was stored
}

type block struct {
	Type   string `json:"type"`
	Text   string `json:"text,omitempty"`
	Source *image `json:"source,omitempty"`

	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`

	CallID  string `json:"tool_use_id,omitempty"`
	Content any    `json:"content,omitempty"` // a string, or blocks
	IsError bool   `json:"is_error,omitempty"`

	Thinking  *string `json:"thinking,omitempty"` // goes back even when it is empty
	Signature string  `json:"signature,omitempty"`
	Data      string  `json:"data,omitempty"`

	Tool *addedTool `json:"tool,omitempty"`

	Cache json.RawMessage `json:"cache_control,omitempty"`
}

type addedTool struct {
	Type       string `json:"type"`
	Definition tool   `json:"definition"`
}

type image struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

func (m *model) request(req providers.Request) *request {
	r := &request{Model: m.spec.ID(), MaxTokens: m.spec.OutputLimit(), Stream: true}
	history := wire.Mend(&m.endpoint.Provider, m.spec, req)
	first, late := wire.SplitTools(m.features, req.Tools, history)
	if len(late) > 0 {
		r.betas = append(r.betas, "inline-tools-2026-09-15")
	}
	for _, t := range first {
		r.Tools = append(r.Tools, tool(t))
	}
	if req.MustAnswer && len(r.Tools) > 0 {
		r.ToolChoice.Type = "none"
	}
	if req.System != "" {
		r.System = []block{{Type: "text", Text: req.System, Cache: json.RawMessage(wire.Ephemeral)}}
	}
	if m.spec.Reasons && req.Reasoning != "" {
		m.steer(r, req.Reasoning, history)
	}
	marks := wire.ClaudeBreakpoints(history)
	for i, h := range history {
		r.add(h.Role, blocks(h), slices.Contains(marks, i))
		// A change to tools would void the cache and all thinking so far. A system message adds to them instead.
		for _, t := range late[i+1] {
			added := &addedTool{Type: "tool_definition", Definition: tool(t)}
			r.add("system", []any{&block{Type: "tool_addition", Tool: added}}, false)
		}
	}
	return r
}

// add joins content to the last message if that has the same role.
func (r *request) add(role providers.Role, content []any, cache bool) {
	if len(content) == 0 {
		return
	}
	if last, ok := content[len(content)-1].(*block); ok && cache {
		last.Cache = json.RawMessage(wire.Ephemeral)
	}
	if role == providers.Tool {
		role = providers.User
	}
	if n := len(r.Messages); n > 0 && r.Messages[n-1].Role == role {
		r.Messages[n-1].Content = append(r.Messages[n-1].Content, content...)
	} else {
		r.Messages = append(r.Messages, message{Role: role, Content: content})
	}
}

func blocks(h providers.Message) (content []any) {
	for _, i := range h.Images {
		source := &image{Type: "base64", MediaType: i.MediaType, Data: i.Data}
		content = append(content, &block{Type: "image", Source: source})
	}
	if h.Role == providers.Tool {
		result := &block{Type: "tool_result", CallID: h.CallID, Content: h.Text, IsError: h.Failed}
		if len(content) > 0 {
			content = append(content, &block{Type: "text", Text: h.Text})
			result.Content = content
		}
		return []any{result}
	}
	for _, p := range wire.Weave(h) {
		switch {
		case p.Reasoning != nil:
			content = append(content, p.Reasoning)
		case p.Call != nil:
			input := json.RawMessage(p.Call.Arguments)
			content = append(content, &block{Type: "tool_use", ID: p.Call.ID, Name: p.Call.Name, Input: input})
		default:
			content = append(content, &block{Type: "text", Text: p.Text})
		}
	}
	return content
}

// steer words a level for the model's generation: a budget through 4.5, an effort from 4.6.
func (m *model) steer(r *request, level providers.Reasoning, history []providers.Message) {
	off, v, c := level == providers.Disable, m.spec.Version("claude"), m.endpoint.Steering(m.spec)
	switch {
	case 0 < v && v < 46, v == 0 && c.Budget:
		if budget := min(wire.Budget(level), r.MaxTokens*2/3); budget >= smallestBudget && !midUnsignedTurn(history) {
			r.Thinking.Type, r.Thinking.Budget = "enabled", budget
		}
	case off && v >= 55 && m.spec.Is("sonnet"):
		r.Thinking.Type = "between_tools"
	case off && v < 55 && m.spec.Is("opus", "sonnet", "haiku"):
		r.Thinking.Type = "disabled"
	default: // the others cannot stop thinking, and get the lowest effort instead
		r.Thinking.Type, r.Thinking.Display = "adaptive", "summarized"
		r.Output.Effort = c.Effort(level)
		if m.features.Has(wire.DropStale) {
			r.betas = append(r.betas, "thinking-binding-controls-2026-08-01")
			r.Thinking.Binding.OnMismatch = "drop_block"
		}
	}
}

// midUnsignedTurn reports whether the history ends in a run of tool calls that
// began without thinking, as after a switch of model. Thinking with a budget
// cannot be switched on there.
func midUnsignedTurn(history []providers.Message) (unsigned bool) {
	for i, h := range slices.Backward(history) {
		if h.Role == providers.Assistant {
			if len(h.Calls) == 0 {
				break
			}
			unsigned = h.Replay == nil
			if i > 0 && history[i-1].Role == providers.User {
				break
			}
		}
	}
	return unsigned
}
