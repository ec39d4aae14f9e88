package openai

import (
	"encoding/json"
	"slices"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
	"github.com/sayso/sayso/providers/internal/wire"
)

// chatRequest adds the fields that the library lacks, and messages that keep their empty values.
type chatRequest struct {
	sdk.ChatCompletionRequest
	Messages        []chatMessage   `json:"messages"`
	Tools           []chatTool      `json:"tools,omitempty"`
	PromptCacheKey  string          `json:"prompt_cache_key,omitempty"`
	ProviderOptions json.RawMessage `json:"providerOptions,omitempty"`

	Thinking struct {
		Type string `json:"type"`
	} `json:"thinking,omitzero"`
	Reasoning struct {
		Enabled *bool  `json:"enabled,omitempty"`
		Effort  string `json:"effort,omitempty"`
	} `json:"reasoning,omitzero"`
	EnableThinking  *bool  `json:"enable_thinking,omitempty"`
	ThinkingBudget  int    `json:"thinking_budget,omitempty"`
	ReasoningFormat string `json:"reasoning_format,omitempty"`
	ReasoningSplit  bool   `json:"reasoning_split,omitempty"`
}

// chatTool is sdk.Tool without its MarshalJSON, which builds a map for every tool of every request.
type chatTool struct {
	Type     sdk.ToolType           `json:"type"`
	Function sdk.FunctionDefinition `json:"function"`
}

type chatMessage struct {
	Role             providers.Role `json:"role"`
	Content          any            `json:"content"` // a string or []part
	ReasoningContent *string        `json:"reasoning_content,omitempty"`
	Reasoning        string         `json:"reasoning,omitempty"`
	Details          []detail       `json:"reasoning_details,omitempty"`
	Calls            []chatCall     `json:"tool_calls,omitempty"`
	CallID           string         `json:"tool_call_id,omitempty"`
}

type part struct {
	Type     string                   `json:"type"`
	Text     string                   `json:"text,omitempty"`
	Image    *sdk.ChatMessageImageURL `json:"image_url,omitempty"`
	Thinking []part                   `json:"thinking,omitempty"`
	Cache    json.RawMessage          `json:"cache_control,omitempty"`
}

type chatCall struct {
	sdk.ToolCall
	Extra extraContent `json:"extra_content,omitzero"`
}

type extraContent struct {
	Google struct {
		Signature string `json:"thought_signature"`
	} `json:"google"`
}

// chatReplay is a reply's reasoning, by the field that it came in and goes back in.
type chatReplay struct {
	ReasoningContent string   `json:"reasoning_content,omitempty"`
	Reasoning        string   `json:"reasoning,omitempty"`
	Details          []detail `json:"details,omitempty"`
	Thinking         string   `json:"thinking,omitempty"`   // from parts of the content
	Signatures       []string `json:"signatures,omitempty"` // one for each call
}

func (m *chat) request(req providers.Request) *chatRequest {
	e := m.endpoint
	r := &chatRequest{Messages: m.messages(req)}
	r.Model, r.Stream = m.spec.ID(), true
	if !e.Has(table.NoStreamOptions) {
		r.StreamOptions = &sdk.StreamOptions{IncludeUsage: true}
	}
	for _, tool := range req.Tools {
		r.Tools = append(r.Tools, chatTool{Type: sdk.ToolTypeFunction,
			Function: sdk.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema}})
	}
	if req.MustAnswer && len(r.Tools) > 0 && !e.Has(table.NoToolChoice) {
		r.ToolChoice = "none"
	}
	switch {
	case m.spec.MaxOutput == 0 || e.Has(table.NoLimit):
	case e.Has(table.CompletionLimit):
		r.MaxCompletionTokens = m.spec.OutputLimit()
	default:
		r.MaxTokens = m.spec.OutputLimit() //nolint:staticcheck // deprecated only at OpenAI itself
	}
	if m.cacheKey {
		r.PromptCacheKey = wire.CacheKey(req)
	}
	if e.Has(table.CacheOption) {
		r.ProviderOptions = json.RawMessage(`{"gateway":{"caching":"auto"}}`)
	}
	// Even for a model that is not known to reason: what comes in tags could not be sent back.
	r.ReasoningSplit = e.Has(table.SplitReasoning)
	if m.spec.Reasons {
		m.steer(r, req.Reasoning)
	}
	return r
}

// steer words a level in the provider's way, using only controls that the model has.
func (m *chat) steer(r *chatRequest, level providers.Reasoning) {
	e := m.endpoint
	if e.Has(table.ParsedReasoning) && !m.spec.Is("gpt-oss") {
		r.ReasoningFormat = "parsed"
	}
	if level == "" {
		return
	}
	c, on := e.Steering(m.spec), level != providers.Disable
	if c.Budget && len(c.Efforts) == 0 && (e.Switch == table.ByEffort || e.Switch == table.ByGateway) {
		c.Efforts = []string{"low", "medium", "high"} // the provider turns these into budgets
	}
	effort := c.Effort(level)
	if c.Toggle && !on {
		effort = ""
	}
	r.ReasoningEffort = effort
	switch e.Switch {
	case table.ByEffort:
		if c.Toggle && !on && len(c.Efforts) > 0 {
			r.ReasoningEffort = "none"
		}
	case table.ByThinkingType: // never with an effort, which several refuse
		if c.Toggle && !on {
			r.Thinking.Type = "disabled"
		} else if c.Toggle && effort == "" {
			r.Thinking.Type = e.ThinkingOn
		}
	case table.ByEnabled:
		if c.Toggle {
			r.Reasoning.Enabled = &on
		}
	case table.ByEnableThinking:
		if c.Toggle && (on || !m.spec.Is("thinking", "qwq", "qvq")) { // these cannot stop
			r.EnableThinking = &on
		}
		if c.Budget && effort == "" {
			r.ThinkingBudget = wire.Budget(level)
		}
	case table.ByTemplate:
		if c.Toggle {
			r.ChatTemplateKwargs = map[string]any{"enable_thinking": on}
		}
	case table.ByGateway:
		r.ReasoningEffort = ""
		if c.Toggle && effort == "" {
			r.Reasoning.Enabled = &on
		} else if on || !m.spec.Is("claude") { // an effort would switch Claude's thinking on
			r.Reasoning.Effort = effort
		}
	}
}

func (m *chat) messages(req providers.Request) []chatMessage {
	history := wire.Mend(&m.endpoint.Provider, m.spec, req)
	var marks []int
	if m.endpoint.Has(table.CacheBreakpoints) && m.spec.Is("claude") {
		marks = wire.Breakpoints(req, history)
	}
	messages := make([]chatMessage, 0, len(history)+1)
	if req.System != "" {
		messages = append(messages, chatMessage{Role: "system", Content: content(providers.Message{Text: req.System}, "", marks != nil)})
	}
	for i, h := range history {
		replay := wire.Load[chatReplay](h)
		message := chatMessage{Role: h.Role, CallID: h.CallID, Content: content(h, replay.Thinking, slices.Contains(marks, i))}
		if h.Role == providers.Assistant {
			m.echo(&message, h.Calls, replay)
		}
		messages = append(messages, message)
	}
	return messages
}

// content is a plain string wherever that will do. It is null only beside calls.
func content(h providers.Message, thinking string, mark bool) any {
	if len(h.Images) == 0 && thinking == "" && h.Text == "" {
		return nil
	}
	if len(h.Images) == 0 && thinking == "" && !mark {
		return h.Text
	}
	var parts []part
	if thinking != "" {
		parts = append(parts, part{Type: "thinking", Thinking: []part{{Type: "text", Text: thinking}}})
	}
	for _, image := range h.Images {
		parts = append(parts, part{Type: "image_url", Image: &sdk.ChatMessageImageURL{URL: wire.DataURL(image)}})
	}
	if h.Text != "" {
		parts = append(parts, part{Type: "text", Text: h.Text})
	}
	if mark {
		parts[len(parts)-1].Cache = json.RawMessage(wire.Ephemeral)
	}
	return parts
}

// echo adds an assistant's calls, and its reasoning as the provider sent it.
func (m *chat) echo(message *chatMessage, calls []providers.Call, replay chatReplay) {
	message.Reasoning, message.Details = replay.Reasoning, replay.Details
	if replay.ReasoningContent != "" || m.endpoint.Has(table.EchoAlways) {
		message.ReasoningContent = &replay.ReasoningContent
	}
	for i, c := range calls {
		call := chatCall{ToolCall: sdk.ToolCall{ID: c.ID, Type: sdk.ToolTypeFunction, Function: sdk.FunctionCall{Name: c.Name, Arguments: c.Arguments}}}
		if i < len(replay.Signatures) {
			call.Extra.Google.Signature = replay.Signatures[i]
		} else if i == 0 && m.endpoint.Has(table.ThoughtSignatures) {
			call.Extra.Google.Signature = "skip_thought_signature_validator"
		}
		message.Calls = append(message.Calls, call)
	}
}
