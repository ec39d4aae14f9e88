package openai

import (
	"cmp"
	"encoding/json"
	"strconv"

	"github.com/sayso/sayso/providers"
)

// chatUsage has the fields in which any provider counts a call's tokens.
type chatUsage struct {
	Prompt        int `json:"prompt_tokens"`
	Completion    int `json:"completion_tokens"`
	Total         int `json:"total_tokens"`
	PromptDetails struct {
		Cached  int `json:"cached_tokens"`
		Written int `json:"cache_write_tokens"`
		Created int `json:"cache_creation_input_tokens"` // Alibaba
	} `json:"prompt_tokens_details"`
	CompletionDetails struct {
		Reasoning int `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
	Hits   int             `json:"prompt_cache_hit_tokens"` // DeepSeek
	Cached int             `json:"cached_tokens"`           // Moonshot
	Cost   json.RawMessage // dollars from a gateway, other things from others
	// With the user's own key behind a gateway, Cost is only the gateway's fee.
	OwnKey      bool `json:"is_byok"`
	CostDetails struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
}

func (u *chatUsage) neutral(reasoningApart bool) providers.Usage {
	usage := providers.Usage{
		Input:      u.Prompt,
		CacheRead:  cmp.Or(u.PromptDetails.Cached, u.Hits, u.Cached),
		CacheWrite: cmp.Or(u.PromptDetails.Written, u.PromptDetails.Created),
		Output:     u.Completion,
		Reasoning:  u.CompletionDetails.Reasoning,
	}
	if hidden := u.Total - u.Prompt - u.Completion; hidden > 0 { // xAI and Google count reasoning only in the total
		usage.Output, usage.Reasoning = u.Completion+hidden, cmp.Or(usage.Reasoning, hidden)
	} else if reasoningApart {
		usage.Output += usage.Reasoning
	}
	if usd, err := strconv.ParseFloat(string(u.Cost), 64); err == nil && usd >= 0 {
		if u.OwnKey {
			usd += u.CostDetails.Upstream
		}
		usage.Billed = &usd
	}
	return usage
}
