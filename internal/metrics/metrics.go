// Package metrics counts what Sayso does, and serves it in Prometheus's text
// format. It writes that itself: the client library brings protobuf, which
// would take a tenth of the idle memory.
package metrics

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/sayso/sayso/agent"
)

// maxModels bounds the series, since a chat can name any model. Further ones count as "other".
const maxModels = 100

// A family is one metric: its series, by what follows the name on each one's line.
type family struct {
	name, kind, help string
	series           map[string]float64
}

func newFamily(name, kind, help string) family {
	return family{"sayso_" + name, kind, help, map[string]float64{}}
}

// labels writes pairs of names and values.
func labels(pairs ...string) string {
	var parts []string
	for pair := range slices.Chunk(pairs, 2) {
		value := strings.ReplaceAll(strings.ToValidUTF8(pair[1], "?"), `\`, `\\`)
		parts = append(parts, pair[0]+`="`+strings.ReplaceAll(strings.ReplaceAll(value, `"`, `\"`), "\n", `\n`)+`"`)
	}
	return "{" + strings.Join(parts, ",") + "}"
}

func (f family) writeTo(w io.Writer) {
	fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", f.name, f.help, f.kind)
	for _, key := range slices.Sorted(maps.Keys(f.series)) {
		fmt.Fprintf(w, "%s%s %v\n", f.name, key, f.series[key])
	}
}

// A histogram counts the seconds of one model's calls with one outcome.
type histogram struct {
	atMost [12]int // a quarter of a second, and then each double of that
	count  int
	sum    float64
}

func bound(bucket int) float64 { return float64(int(1)<<bucket) / 4 }

// Metrics is a bridge.Meter.
type Metrics struct {
	mu                                          sync.Mutex
	runs, tokens, cost, approvals, sendFailures family
	latency                                     map[[2]string]*histogram
	models                                      map[string]bool
}

// New returns Metrics at zero.
func New() *Metrics {
	return &Metrics{
		runs:         newFamily("runs_total", "counter", "Runs that have ended."),
		tokens:       newFamily("tokens_total", "counter", "Tokens used. Input includes the cache's."),
		cost:         newFamily("cost_usd_total", "counter", "Cost of the priced model calls."),
		approvals:    newFamily("approvals_total", "counter", "Cards that have been settled."),
		sendFailures: newFamily("send_failures_total", "counter", "Failed attempts to send a message."),
		latency:      map[[2]string]*histogram{}, models: map[string]bool{},
	}
}

// ModelCalled counts one attempt at a model call.
func (m *Metrics) ModelCalled(u agent.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	model, purpose, outcome := u.Model, string(u.Purpose), "ok"
	if !m.models[model] && len(m.models) >= maxModels {
		model = "other"
	}
	m.models[model] = true
	for kind, n := range map[string]int{"input": u.Input, "output": u.Output, "cache_read": u.CacheRead, "cache_write": u.CacheWrite} {
		m.tokens.series[labels("model", model, "purpose", purpose, "kind", kind)] += float64(max(n, 0))
	}
	if u.Cost != nil {
		m.cost.series[labels("model", model, "purpose", purpose)] += max(*u.Cost, 0)
	}
	if u.Failed {
		outcome = "failed"
	}
	h := m.latency[[2]string{model, outcome}]
	if h == nil {
		h = new(histogram)
		m.latency[[2]string{model, outcome}] = h
	}
	h.count, h.sum = h.count+1, h.sum+u.Took.Seconds()
	for i := range h.atMost {
		if u.Took.Seconds() <= bound(i) {
			h.atMost[i]++
		}
	}
}

// RunEnded counts a run.
func (m *Metrics) RunEnded(outcome string) { m.count(m.runs, "outcome", outcome) }

// CardSettled counts a card.
func (m *Metrics) CardSettled(outcome string) { m.count(m.approvals, "outcome", outcome) }

// SendFailed counts a failed send.
func (m *Metrics) SendFailed(platform string) { m.count(m.sendFailures, "platform", platform) }

func (m *Metrics) count(f family, label, value string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f.series[labels(label, value)]++
}

// A Load is how much is under way right now.
type Load struct{ Working, Queued, Inbox, Outbox, Cards int }

// Handler serves the counters along with the load of the moment.
func (m *Metrics) Handler(load func() (Load, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		l, err := load()
		if err != nil {
			http.Error(w, "the store is failing", http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = io.WriteString(w, m.text(l))
	})
}

func (m *Metrics) text(l Load) string {
	working, depth := newFamily("runs_working", "gauge", "Runs at work."), newFamily("queue_depth", "gauge", "What waits in each queue.")
	goroutines := newFamily("goroutines", "gauge", "Goroutines that exist.")
	working.series[""], goroutines.series[""] = float64(l.Working), float64(runtime.NumGoroutine())
	for queue, n := range map[string]int{"runs": l.Queued, "inbox": l.Inbox, "outbox": l.Outbox, "cards": l.Cards} {
		depth.series[labels("queue", queue)] = float64(n)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	var b strings.Builder
	latency := newFamily("model_call_seconds", "histogram", "Duration of model calls.")
	for _, f := range []family{working, depth, goroutines, m.runs, m.tokens, m.cost, m.approvals, m.sendFailures, latency} {
		f.writeTo(&b)
	}
	for key, h := range m.latency {
		line := func(suffix string, value any, more ...string) {
			fmt.Fprintln(&b, latency.name+suffix+labels(append([]string{"model", key[0], "outcome", key[1]}, more...)...), value)
		}
		for i, n := range h.atMost {
			line("_bucket", n, "le", fmt.Sprint(bound(i)))
		}
		line("_bucket", h.count, "le", "+Inf")
		line("_sum", h.sum)
		line("_count", h.count)
	}
	return b.String()
}
