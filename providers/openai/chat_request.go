package openai

import (
	"encoding/json"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
	"github.com/sayso/sayso/providers/internal/wire"
)

// A chatRequest is what go-openai sends, and what is patched into that.
type chatRequest struct {
	sdk.ChatCompletionRequest
	extras chatExtras
}

// chatExtras is what sdk.ChatCompletionRequest lacks.
type chatExtras struct {
	Model    string          `json:"model,omitempty"`
	Messages []messageExtras `json:"messages,omitempty"` // by index

	PromptCacheKey  string                          `json:"prompt_cache_key,omitempty"`
	CacheOptions    *sdk.ResponsePromptCacheOptions `json:"prompt_cache_options,omitempty"`
	ProviderOptions json.RawMessage                 `json:"providerOptions,omitempty"`
	AnyTool         bool                            `json:"disable_tool_validation,omitempty"`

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

func (m *chat) request(req providers.Request) *chatRequest {
	e, r := m.endpoint, new(chatRequest)
	r.Model = m.spec.ID()
	m.converse(r, req)
	if !e.Has(table.NoStreamOptions) {
		r.StreamOptions = &sdk.StreamOptions{IncludeUsage: true}
	}
	if req.MustAnswer && len(r.Tools) > 0 && !e.Has(table.NoToolChoice) {
		r.ToolChoice = "none"
	}
	// A model may name a deferred tool without searching for it first.
	r.extras.AnyTool = e.Has(table.ValidatesCalls) && len(r.Tools) > 0
	switch {
	case m.spec.MaxOutput == 0 || e.Has(table.NoLimit):
	case m.features.Has(wire.MaxTokensField):
		r.MaxTokens = m.spec.OutputLimit() //nolint:staticcheck // deprecated only at OpenAI itself
	default:
		r.MaxCompletionTokens = m.spec.OutputLimit()
	}
	if m.features.Has(wire.CacheKeyField) {
		r.extras.PromptCacheKey = wire.CacheKey(req)
	}
	if e.Has(table.CacheOption) {
		r.extras.ProviderOptions = json.RawMessage(`{"gateway":{"caching":"auto"}}`)
	}
	// This is asked even of a model that is not known to reason, since reasoning in tags could not be sent back.
	r.extras.ReasoningSplit = e.Has(table.SplitReasoning)
	if m.spec.Reasons {
		m.steer(r, req.Reasoning)
	}
	// The library applies OpenAI's rules to any server that uses one of OpenAI's
	// names. A proxy may take more, so then the library is not told the name.
	if sdk.NewReasoningValidator().Validate(r.ChatCompletionRequest) != nil {
		r.Model, r.extras.Model = "", r.Model
	}
	return r
}

// steer words a level in the provider's way, using only controls that the model has.
func (m *chat) steer(r *chatRequest, level providers.Reasoning) {
	e := m.endpoint
	if e.Has(table.ParsedReasoning) && !m.spec.Is("gpt-oss") {
		r.extras.ReasoningFormat = "parsed"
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
			r.extras.Thinking.Type = "disabled"
		} else if c.Toggle && effort == "" {
			r.extras.Thinking.Type = e.ThinkingOn
		}
	case table.ByEnabled:
		if c.Toggle {
			r.extras.Reasoning.Enabled = &on
		}
	case table.ByEnableThinking:
		if c.Toggle && (on || !m.spec.Is("thinking", "qwq", "qvq")) { // these cannot stop
			r.extras.EnableThinking = &on
		}
		if c.Budget && effort == "" {
			r.extras.ThinkingBudget = wire.Budget(level)
		}
	case table.ByTemplate:
		if c.Toggle {
			r.ChatTemplateKwargs = map[string]any{"enable_thinking": on}
		}
	case table.ByGateway:
		r.ReasoningEffort = ""
		if c.Toggle && effort == "" {
			r.extras.Reasoning.Enabled = &on
		} else if on || !m.spec.Is("claude") { // an effort would switch Claude's thinking on
			r.extras.Reasoning.Effort = effort
		}
	}
}
