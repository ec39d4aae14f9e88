package web

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sayso/sayso/tools"
)

func searchOf(t *testing.T, config Config, handler http.HandlerFunc) tools.Tool {
	s, _ := chooseService(config)
	s.endpoint = strings.Replace(s.endpoint, "https:", "http:", 1)
	return stand(t, handler).searchTool(s)
}

func TestSearchNamesTheRealCause(t *testing.T) {
	brave, tavily, searxng := Config{BraveKey: "key"}, Config{TavilyKey: "key"}, Config{SearxngURL: "http://inner"}
	const blocked = `"unresponsive_engines":[["google","Suspended: CAPTCHA"],["brave","timeout"]]`
	for _, c := range []struct {
		config     Config
		status     int
		body, want string
	}{
		{searxng, 200, `{"results":[],` + blocked + `}`, "(google: Suspended: CAPTCHA; brave: timeout)"},
		{searxng, 200, `{"results":[{"title":"Found","url":"https://a.test"}],` + blocked + `}`, "Found"},
		{searxng, 200, `{"results":[],"unresponsive_engines":[]}`, "No results."},
		{searxng, 429, "Too Many Requests", "server.limiter"},
		{tavily, 432, `{"detail":{"error":"plan"}}`, "plan are used up"},
		{tavily, 433, `{"detail":{"error":"paygo"}}`, "pay-as-you-go limit"},
		{tavily, 429, `{}`, "too many searches"},
		{brave, 429, `{"error":{"code":"QUOTA_LIMITED"}}`, "plan are used up"},
		{brave, 422, `{"error":{"code":"SUBSCRIPTION_TOKEN_INVALID"}}`, "BRAVE_API_KEY"},
	} {
		var calls atomic.Int32
		got, err := call(t, searchOf(t, c.config, func(w http.ResponseWriter, _ *http.Request) {
			calls.Add(1)
			w.Header().Set("Retry-After", "60")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}), searchArgs{"q"})
		if !strings.Contains(got+fmt.Sprint(err), c.want) || calls.Load() != 1 {
			t.Errorf("%d %s: %q, %v, after %d calls", c.status, c.body, got, err, calls.Load())
		}
	}
}

func TestBraveIsAskedAgainAfterItsLimitForASecond(t *testing.T) {
	var calls atomic.Int32
	tool := searchOf(t, Config{BraveKey: "key"}, func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			http.Error(w, `{"error":{"code":"RATE_LIMITED"}}`, http.StatusTooManyRequests)
			return
		}
		fmt.Fprint(w, `{"web":{"results":[{"title":"Found","url":"https://a.test"}]}}`)
	})
	if got, err := call(t, tool, searchArgs{"q"}); !strings.HasPrefix(got, "Found") {
		t.Errorf("got %q, %v", got, err)
	}
	tooLong := searchArgs{strings.Repeat("a ", 51)}
	if _, err := call(t, tool, tooLong); err == nil || !strings.Contains(err.Error(), "at most 50") ||
		calls.Load() != 2 {
		t.Errorf("got %v, after %d calls", err, calls.Load())
	}
}
