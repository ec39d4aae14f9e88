package wire

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/providers"
)

func TestClassify(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		want   providers.Kind
	}{
		{400, `[{"error":{"code":400,"message":"API key not valid. Please pass a valid API key."}}]`, providers.Auth},
		{403, `<html>Forbidden</html>`, providers.Auth},
		{403, `{"error":{"message":"Your input was flagged"}}`, providers.Refusal},
		{429, `{"error":{"message":"You exceeded your current quota","code":"insufficient_quota"}}`, providers.Quota},
		{400, `{"error":{"message":"Your credit balance is too low"}}`, providers.Quota},
		{402, ``, providers.Quota},
		{429, `{"error":{"message":"Rate limit reached on tokens per minute (TPM): Limit 6000, Used 5800"}}`,
			providers.RateLimit},
		{400, `{"error":{"message":"Failed to call a function.",` +
			`"type":"invalid_request_error","code":"tool_use_failed"}}`, providers.Overload},
		{400, `{"error":"The number of tokens to keep from the initial prompt is greater than the context length."}`,
			providers.Overflow},
		{404, `{"error":{"type":"not_found_error","message":"model: claude-2"}}`, providers.NotFound},
		{400, `{"error":{"message":"The model x has been decommissioned","code":"model_decommissioned"}}`,
			providers.NotFound},
		{403, `{"error":{"message":"Project p does not have access to model x","code":"model_not_found"}}`,
			providers.NotFound},
		{400, `{"error":{"message":"a/b is not a valid model ID"}}`, providers.NotFound},
		{404, `{"error":{"message":"No endpoints found that support image input"}}`, providers.BadRequest},
		{0, `{"code":"invalid_image","message":"no"}`, providers.BadRequest},
		{503, `{"error":{"message":"The moderation service is down"}}`, providers.Overload},
		{413, ``, providers.Overflow},
		{400, `[{"error":{"message":"The input token count (5) exceeds the maximum number"}}]`, providers.Overflow},
		{400, `{"error":"This model's maximum prompt length is 5"}`, providers.Overflow},
		{400, `{"error":{"message":"Range of input length should be [1, 5]"}}`, providers.Overflow},
		{400, `{"error":{"message":"Provider returned error",` +
			`"metadata":{"raw":"{\"message\":\"prompt is too long\"}"}}}`, providers.Overflow},
		{0, `{"base_resp":{"status_code":2013,"status_msg":"invalid params, context window exceeds limit"}}`,
			providers.Overflow},
		{529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, providers.Overload},
		{0, `{"type":"error","error":{"type":"invalid_request_error","message":"no"}}`, providers.BadRequest},
		{422, `{"message":{"detail":[{"type":"extra_forbidden"}]}}`, providers.BadRequest},
	} {
		if got := new(Endpoint).Classify(c.status, nil, []byte(c.body)); got.Kind != c.want || got.Message == "" {
			t.Errorf("%d %s: got %v, want %s", c.status, c.body, got, c.want)
		}
	}
}

func TestAnOverflowNamesItsLimit(t *testing.T) {
	for message, want := range map[string]int{
		"Request too large for model `m` on tokens per minute (TPM): " +
			"Limit 8000, Requested 42136 rate_limit_exceeded": 8000,
		"This model's maximum context length is 16,385 tokens. " +
			"However, your messages resulted in 20000 tokens.": 16385,
		"prompt is too long: 210000 tokens > 200000 maximum":                                   200000,
		"request (9000 tokens) exceeds the available context size (8192 tokens)":               8192,
		"the initial prompt is greater than the context length (n_keep: 5000 >= n_ctx: 4096)":  4096,
		"the model is loaded with context length of only 4096 tokens":                          4096,
		"Please reduce the length of the messages. Current length is 9000 while limit is 8192": 8192,
		"Range of input length should be [1, 5]":                                               0,
	} {
		got := new(Endpoint).Classify(400, nil, []byte(message))
		if got.Kind != providers.Overflow || got.Limit != want {
			t.Errorf("%s: got %+v, want %d", message, *got, want)
		}
	}
}

func TestBlame(t *testing.T) {
	for message, want := range map[string]providers.Blame{
		"The image is damaged.": providers.BlamePicture,
		"Your input image may contain content that is not allowed by our safety system.": providers.BlamePicture,
		"Content Exists Risk": providers.BlameText,
		"The request body is not valid JSON: no low surrogate in string": providers.BlameText,
		"Invalid schema for function 'resize_image'":                     "",
	} {
		if got := new(Endpoint).Classify(400, nil, []byte(message)); got.Blame != want {
			t.Errorf("%s: got %+v, want %q", message, *got, want)
		}
	}
}

func TestRetryWaitsAsLongAsTheProviderAsks(t *testing.T) {
	for _, c := range []struct{ header, value, body string }{
		{"Retry-After", "7", ""},
		{"Retry-After-Ms", "7000", ""},
		{"Retry-After", "Sat, 01 Jan 2000 00:00:07 GMT", ""},
		{"", "", `[{"error":{"details":[{},{"retryDelay":"7s"}]}}]`},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			err := providers.Retry(t.Context(), 2, func() error {
				return new(Endpoint).Classify(429, http.Header{c.header: {c.value}}, []byte(c.body))
			})
			if providers.KindOf(err) != providers.RateLimit || time.Since(began) != 7*time.Second {
				t.Errorf("%+v: %v after %v", c, err, time.Since(began))
			}
		})
	}
}

func FuzzClassify(f *testing.F) {
	const key = "sk-0123456789"
	f.Add(401, `{"error":{"message":"`+strings.Repeat("x", 292)+key+`","metadata":{"raw":"[{}]"}}}`)
	f.Fuzz(func(t *testing.T, status int, body string) {
		got := (&Endpoint{Key: key}).Classify(status, nil, []byte(body))
		if got.Kind == "" || strings.Contains(got.Message, key) || strings.Contains(got.Message, "\n") ||
			len([]rune(got.Message)) > longestMessage {
			t.Errorf("%+v", got)
		}
	})
}
