package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/providers"
)

const longestMessage = 300

// Fail makes an Error whose message is one short line without the key.
func (e *Endpoint) Fail(kind providers.Kind, message string) *providers.Error {
	failure := &providers.Error{Kind: kind, Message: clip.Line(secret.NewSet(e.Key).Hide(message), longestMessage)}
	if kind == providers.Auth {
		failure.Setting = e.KeyVariable
	}
	return failure
}

// Classify turns a provider's complaint into an Error. For one that arrived
// inside a stream, status is zero and header is nil.
func (e *Endpoint) Classify(status int, header http.Header, body []byte) *providers.Error {
	c := readComplaint(body)
	if code, _ := strconv.Atoi(string(c.Code)); status == 0 && code >= 400 && code < 600 {
		status = code
	}
	message := c.Message
	switch {
	case message != "":
	case status == 0:
		message = "the reply was cut off, or was not a model's"
	default:
		message = fmt.Sprintf("HTTP %d %s", status, http.StatusText(status))
	}
	failure := e.Fail(kindOf(status, strings.ToLower(c.Message+" "+string(c.Code)+" "+c.Type)), message)
	failure.RetryAfter = retryAfter(header, c)
	if e.Moved && c.Message == "" && failure.Kind == providers.BadRequest {
		failure.Setting = e.URLVariable // whatever answers there is no model server
	}
	return failure
}

// A complaint has the fields of every provider's error body.
type complaint struct {
	Error    json.RawMessage // a string, or a complaint
	Message  string
	Type     string
	Code     json.RawMessage
	Details  []struct{ RetryDelay string } // Google
	Metadata struct{ Raw string }          // OpenRouter: the words of the provider behind it
	Base     struct {                      // MiniMax
		Message string `json:"status_msg"`
	} `json:"base_resp"`
}

func readComplaint(body []byte) (c complaint) {
	body = bytes.TrimSpace(body)
	if !json.Valid(body) {
		// A proxy's HTML page says no more than its status, and half an event may hold a reply's text.
		if len(body) > 0 && body[0] != '<' && body[0] != '{' {
			c.Message = string(body)
		}
		return c
	}
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	// Fields of an unexpected type are left empty, and the others still count.
	_ = json.Unmarshal(body, &c)
	if inner := bytes.Clone(c.Error); json.Unmarshal(inner, &c.Message) != nil {
		_ = json.Unmarshal(inner, &c)
	}
	c.Message = cmp.Or(c.Message, c.Base.Message, string(body))
	if c.Metadata.Raw != "" {
		c.Message += ": " + readComplaint([]byte(c.Metadata.Raw)).Message
	}
	return c
}

// kindOf needs the wording too, because providers agree on few statuses: a
// spent account may be a 400, a 403 or a 429.
func kindOf(status int, words string) providers.Kind {
	says := func(fragments ...string) bool { return containsAny(words, fragments...) }
	switch {
	case status == http.StatusUnauthorized:
		return providers.Auth
	case status == http.StatusPaymentRequired, says("insufficient_quota", "exceeded_current_quota", "credit balance", "insufficient balance",
		"insufficient credits", "spending limit", "api usage limits", "billing_hard_limit", "arrearage", "余额不足"):
		return providers.Quota
	case status == http.StatusTooManyRequests, says("rate limit", "rate_limit", "too many requests"):
		return providers.RateLimit
	case status == http.StatusRequestEntityTooLarge, says("input token count") && says("exceeds the maximum"),
		says("context_length_exceeded", "exceeds the context window", "prompt is too long", "exceed context limit",
			"model_context_window_exceeded", "maximum prompt length is", "maximum context length", "reduce the length of the messages",
			"longer than the model's context length", "range of input length should be", "exceeded model token limit",
			"context window exceeds limit", "prompt exceeds max length", "exceeds the available context size",
			"longer than the context length", "exceeds the context length", "prompt too long"):
		return providers.Overflow
	case status == http.StatusForbidden && !says("flagged", "moderation"),
		says("api key not valid", "pass a valid api key", "api key expired", "invalid api key", "invalid_api_key", "incorrect api key", "authentication_error", "login fail"):
		return providers.Auth
	case says("jinja", "system message must be", "image input is not supported", "image: unknown format", "requires more system memory"):
		return providers.BadRequest // local servers answer 500 to these, but no repeat can help
	case status >= 498, status == http.StatusRequestTimeout, status == http.StatusConflict:
		return providers.Overload
	case status == 0 && !says("invalid_request", "invalid_prompt", "invalid params"):
		return providers.Overload
	}
	return providers.BadRequest
}

func retryAfter(header http.Header, c complaint) time.Duration {
	waits := []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"}
	for _, detail := range c.Details {
		waits = append(waits, detail.RetryDelay)
	}
	for _, text := range waits {
		if d, err := time.ParseDuration(text); err == nil {
			return max(d, 0)
		}
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}
