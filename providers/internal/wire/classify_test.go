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
		{403, `{"error":{"message":"Your input was flagged"}}`, providers.BadRequest},
		{429, `{"error":{"message":"You exceeded your current quota","code":"insufficient_quota"}}`, providers.Quota},
		{400, `{"error":{"message":"Your credit balance is too low"}}`, providers.Quota},
		{402, ``, providers.Quota},
		{413, `{"error":{"message":"Please reduce the length of the messages","code":"rate_limit_exceeded"}}`, providers.RateLimit},
		{413, ``, providers.Overflow},
		{400, `[{"error":{"message":"The input token count (5) exceeds the maximum number"}}]`, providers.Overflow},
		{400, `{"error":"This model's maximum prompt length is 5"}`, providers.Overflow},
		{400, `{"error":{"message":"Range of input length should be [1, 5]"}}`, providers.Overflow},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"message\":\"prompt is too long\"}"}}}`, providers.Overflow},
		{0, `{"base_resp":{"status_code":2013,"status_msg":"invalid params, context window exceeds limit"}}`, providers.Overflow},
		{529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, providers.Overload},
		{0, `{"type":"error","error":{"type":"invalid_request_error","message":"no"}}`, providers.BadRequest},
		{422, `{"message":{"detail":[{"type":"extra_forbidden"}]}}`, providers.BadRequest},
	} {
		if got := new(Endpoint).Classify(c.status, nil, []byte(c.body)); got.Kind != c.want || got.Message == "" {
			t.Errorf("%d %s: got %v, want %s", c.status, c.body, got, c.want)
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
			err := providers.Retry(t.Context(), 2, func() error { return new(Endpoint).Classify(429, http.Header{c.header: {c.value}}, []byte(c.body)) })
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
		if got.Kind == "" || strings.Contains(got.Message, key) || strings.Contains(got.Message, "\n") || len([]rune(got.Message)) > longestMessage {
			t.Errorf("%+v", got)
		}
	})
}
