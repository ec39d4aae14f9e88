package directory

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
	"github.com/sayso/sayso/providers/internal/wire"
)

// list reads a provider's own /models.
func list(ctx context.Context, e *wire.Endpoint) (specs []wire.Spec, err error) {
	address := e.URL + "/models"
	if e.Protocol == table.Messages {
		address += "?limit=1000"
	}
	var raw json.RawMessage
	if err := wire.Get(ctx, e, address, &raw); err != nil {
		return nil, err
	}
	var page struct{ Data []listed }
	if wire.Unmarshal(raw, &page) != nil && wire.Unmarshal(raw, &page.Data) != nil { // Together's is a bare array
		return nil, e.Fail(providers.BadRequest, "the server's listing of models has an unknown form")
	}
	for _, m := range page.Data {
		otherTypes := []string{"embedding", "embeddings", "image", "video", "audio", "rerank", "moderation"}
		if m.ID != "" && !slices.Contains(otherTypes, m.Type) {
			specs = append(specs, m.spec(e.Name))
		}
	}
	return specs, nil
}

// listed has the fields of every provider's listing. Many give only the id.
type listed struct {
	ID, Type  string
	Created   int64
	CreatedAt string `json:"created_at"`

	MaxInput         int      `json:"max_input_tokens"`
	ContextLength    int      `json:"context_length"`
	ContextWindow    int      `json:"context_window"`
	MaxContextLength int      `json:"max_context_length"`
	MaxModelLength   int      `json:"max_model_len"`
	MaxTokens        int      `json:"max_tokens"`
	MaxCompletion    int      `json:"max_completion_tokens"`
	Meta             struct { // llama.cpp
		Window int `json:"n_ctx"`
	}

	Parameters   []string `json:"supported_parameters"` // OpenRouter
	Architecture struct {
		Input []string `json:"input_modalities"`
	}
	Tags         []string // abilities at Vercel, where Type is "language"; anything at all elsewhere
	Capabilities struct {
		Tools             *bool `json:"function_calling"` // Mistral
		Vision, Reasoning bool
		Thinking          struct { // Anthropic
			Supported bool
			Types     struct{ Enabled, Adaptive struct{ Supported bool } }
		}
	}
	SupportsTools     *bool `json:"supports_tools"` // Fireworks and Moonshot
	SupportsReasoning bool  `json:"supports_reasoning"`
	SupportsImages    bool  `json:"supports_image_input"`
	SupportsImageIn   bool  `json:"supports_image_in"`

	// The gateways give dollars for one token, as strings. Numbers, whose unit varies, are ignored.
	Pricing struct {
		Prompt, Completion, Input, Output string
		CacheRead                         string `json:"input_cache_read"`
		CacheWrite                        string `json:"input_cache_write"`
	}
}

func (m listed) spec(provider string) wire.Spec {
	s := guess(provider + "/" + strings.TrimPrefix(m.ID, "models/")) // Google's prefix
	s.Listed, s.Price = true, m.price()
	window := cmp.Or(m.MaxInput, m.ContextLength, m.ContextWindow, m.MaxContextLength, m.MaxModelLength, m.Meta.Window)
	if window > 0 {
		s.Window = window
	}
	s.MaxOutput = cmp.Or(m.MaxTokens, m.MaxCompletion)
	s.Released = m.CreatedAt
	if m.Created > 0 {
		s.Released = time.Unix(m.Created, 0).UTC().Format(time.DateTime)
	}
	features := slices.Concat(m.Parameters, m.Architecture.Input, m.Tags)
	has := func(names ...string) bool {
		return slices.ContainsFunc(features, func(f string) bool { return slices.Contains(names, f) })
	}
	if m.Parameters != nil || m.Tags != nil && m.Type == "language" {
		s.Tools, s.Vision = has("tools", "tool-use"), has("image", "vision")
	}
	s.Tools = *cmp.Or(m.Capabilities.Tools, m.SupportsTools, &s.Tools)
	s.Vision = s.Vision || m.Capabilities.Vision || m.SupportsImages || m.SupportsImageIn
	s.Reasons = has("reasoning") || m.Capabilities.Reasoning || m.Capabilities.Thinking.Supported || m.SupportsReasoning
	if types := m.Capabilities.Thinking.Types; types.Enabled.Supported && !types.Adaptive.Supported {
		s.Controls = &table.Controls{Budget: true}
	}
	return s
}

func (m listed) price() *providers.Price {
	known := true
	perMillion := func(texts ...string) float64 {
		usd, err := strconv.ParseFloat(cmp.Or(texts...), 64)
		known = known && err == nil && usd >= 0 && usd < 1 // a router that picks the model says -1
		return usd * 1e6
	}
	p := m.Pricing
	price := providers.Price{Input: perMillion(p.Prompt, p.Input), Output: perMillion(p.Completion, p.Output),
		CacheRead: perMillion(p.CacheRead, p.Prompt, p.Input), CacheWrite: perMillion(p.CacheWrite, p.Prompt, p.Input)}
	if !known {
		return nil
	}
	return &price
}
