package discord

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sayso/sayso/bridge"
)

const (
	maxReply     = 8 << 20
	longestLimit = 24 * time.Hour
	everyRoute   = "" // the route of a global limit
)

// A limiter is a transport that honours Discord's rate limits. It never
// waits: a call that would break one fails with a FloodError, unsent.
type limiter struct {
	next http.RoundTripper

	mu     sync.Mutex
	closed map[string]time.Time // when each exhausted route opens again
}

func (l *limiter) RoundTrip(r *http.Request) (*http.Response, error) {
	route := routeOf(r)
	if left := l.left(route); left > 0 {
		if r.Body != nil {
			_ = r.Body.Close()
		}
		return nil, &bridge.FloodError{Wait: left}
	}
	resp, err := l.next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	resp.Body = http.MaxBytesReader(nil, resp.Body, maxReply)
	if resp.Header.Get("X-RateLimit-Remaining") == "0" {
		l.close(route, seconds(resp.Header.Get("X-RateLimit-Reset-After")))
	}
	switch resp.StatusCode {
	case http.StatusTooManyRequests:
		defer resp.Body.Close()
		return nil, l.flooded(route, resp)
	case http.StatusBadGateway:
		// discordgo would quote the whole page, and with it perhaps the URL.
		defer resp.Body.Close()
		return nil, &apiError{status: resp.StatusCode, message: http.StatusText(resp.StatusCode)}
	}
	return resp, nil
}

func (l *limiter) flooded(route string, resp *http.Response) error {
	var limit struct {
		RetryAfter json.Number `json:"retry_after"`
		Global     bool        `json:"global"`
	}
	// A reply that is not JSON comes from Discord's proxy, which has banned this address for a while.
	if err := json.NewDecoder(resp.Body).Decode(&limit); err != nil || limit.Global {
		route = everyRoute
	}
	wait := cmp.Or(seconds(limit.RetryAfter.String()), seconds(resp.Header.Get("Retry-After")), time.Second)
	l.close(route, wait)
	return &bridge.FloodError{Wait: wait}
}

func (l *limiter) left(route string) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	left := time.Until(l.closed[route])
	if strings.Contains(route, "/interactions/") || strings.Contains(route, "/webhooks/") {
		return left // Discord exempts these routes from its global limit.
	}
	return max(left, time.Until(l.closed[everyRoute]))
}

func (l *limiter) close(route string, d time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(l.closed, func(_ string, opens time.Time) bool { return opens.Before(now) })
	if l.closed == nil {
		l.closed = map[string]time.Time{}
	}
	if opens := now.Add(d); opens.After(l.closed[route]) {
		l.closed[route] = opens
	}
}

// routeOf names what Discord counts r against: the messages of a channel share their limits.
func routeOf(r *http.Request) string {
	parts := strings.Split(r.URL.Path, "/")
	if i := slices.Index(parts, "messages"); i >= 0 && i+1 < len(parts) {
		parts[i+1] = "*"
	}
	return r.Method + " " + strings.Join(parts, "/")
}

// seconds parses a fractional number of seconds; anything else is 0.
func seconds(s string) time.Duration {
	if n, err := strconv.ParseFloat(s, 64); err == nil && n > 0 {
		return time.Duration(min(n, longestLimit.Seconds()) * float64(time.Second))
	}
	return 0
}
