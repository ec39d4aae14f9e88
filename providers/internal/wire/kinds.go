package wire

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/sayso/sayso/providers"
)

// wording is a complaint's message, code and type, in lower case.
type wording string

func (w wording) says(fragments ...string) bool { return containsAny(string(w), fragments...) }

// kindOf reads the wording as well as the status, because providers agree on few statuses:
// a spent account may be a 400, a 403 or a 429. Inside a stream, status is zero.
func kindOf(status int, w wording) providers.Kind {
	switch {
	case status == http.StatusUnauthorized:
		return providers.Auth
	case status == http.StatusPaymentRequired, w.outOfCredit():
		return providers.Quota
	case w.says("output tokens per minute"):
		return providers.RateLimit
	case status == http.StatusRequestEntityTooLarge, w.says("request too large"):
		return providers.Overflow // larger than a minute's allowance, so no wait can help
	case status == http.StatusTooManyRequests, w.says("rate limit", "rate_limit", "too many requests"):
		return providers.RateLimit
	case w.overflows():
		return providers.Overflow
	case w.says("tool_use_failed"):
		return providers.Overload // Groq could not read the model's call, and the next may be sound
	case status < http.StatusInternalServerError && w.againstPolicy():
		return providers.Refusal
	case w.lacksModel():
		return providers.NotFound
	case status == http.StatusForbidden,
		w.says("api key not valid", "pass a valid api key", "api key expired", "invalid api key",
			"invalid_api_key", "incorrect api key", "authentication_error", "login fail"):
		return providers.Auth
	case w.says("jinja", "system message must be", "requires more system memory",
		"image input", "image: unknown format", "failed to load image", "does not support image"):
		return providers.BadRequest // some servers answer 404 or 500 to these, but no repeat can help
	case status == http.StatusNotFound, status == http.StatusGone:
		return providers.NotFound
	case status >= 498, status == http.StatusRequestTimeout, status == http.StatusConflict:
		return providers.Overload
	case status == 0 && !w.says("invalid_request", "invalid_prompt", "invalid params", "_image", "image_"):
		return providers.Overload
	}
	return providers.BadRequest
}

func (w wording) outOfCredit() bool {
	return w.says("insufficient_quota", "exceeded_current_quota", "credit balance", "insufficient balance",
		"insufficient credits", "spending limit", "api usage limits", "billing_hard_limit", "arrearage", "余额不足")
}

func (w wording) overflows() bool {
	return w.says("input token count") && w.says("exceeds the maximum") ||
		w.says("context_length_exceeded", "context_window_exceeded", "exceeds the context window",
			"prompt is too long", "prompt too long",
			"exceed context limit", "maximum prompt length is", "maximum context length", "maximum model length",
			"reduce the length of the messages", "longer than the model's context length",
			"range of input length should be",
			"exceeded model token limit", "input token length too long", "exceeds the model specification",
			"context window exceeds limit",
			"prompt exceeds max length", "exceeds the available context size",
			"context size has been exceeded", "than the context length",
			"exceeds the context length", "context length of only", "reached context length")
}

func (w wording) againstPolicy() bool {
	return w.says("cyber_policy", "bio_policy", "policy_violation", "usage policy", "usage policies",
		"content policy", "content management policy",
		"content_filter", "content filtering", "flagged", "moderation",
		"safety reasons", "safety system", "prohibited_content",
		"data_inspection_failed", "content exists risk", "sensitive content", "敏感内容")
}

func (w wording) lacksModel() bool {
	return w.says("model_not_found", "model_not_available", "model_decommissioned", "deploymentnotfound",
		"invalid_model", "invalid model",
		"not a valid model", "unknown model", "model not exist", "模型不存在") ||
		w.says("model") && !w.says("tool", "image", "parameter") &&
			w.says("does not exist", "not found", "decommissioned", "retired", "no longer available")
}

// blame says what a refused request should lose, where the wording tells.
func blame(kind providers.Kind, status int, w wording) providers.Blame {
	switch {
	case kind != providers.BadRequest && kind != providers.Refusal:
	case w.says("image") && !w.says("schema", "tools"):
		return providers.BlamePicture
	case kind == providers.Refusal && status != 0, // a filter inside a stream may object to the reply instead
		w.says("surrogate", "invalid utf-8", "string_above_max_length", "special token", "null byte"):
		return providers.BlameText
	}
	return ""
}

var (
	tokenLimit = regexp.MustCompile(`(?:\): limit|token limit:|while limit is|maximum \w+ length (?:is|of)|` +
		`context length of only|n_ctx:|context size \(|allowed \() ?([\d,]+)|> (\d+) maximum`)
	affordableTokens = regexp.MustCompile(`can only afford ([\d,]+)`)
)

// limitIn returns the number of tokens that an overflow names as its limit, or zero.
func limitIn(w wording) int { return numberIn(string(w), tokenLimit) }

// Affordable returns the number of output tokens that OpenRouter says an
// account's remaining credit covers, or zero.
func Affordable(failure *providers.Error) int {
	if failure.Kind != providers.Quota {
		return 0
	}
	return numberIn(failure.Message, affordableTokens)
}

// numberIn returns the number that a pattern captures, or zero.
func numberIn(text string, pattern *regexp.Regexp) int {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	n, err := strconv.ParseInt(strings.ReplaceAll(strings.Join(match[1:], ""), ",", ""), 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}
