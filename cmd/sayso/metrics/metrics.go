// Package metrics counts what Sayso does, and serves it to Prometheus.
package metrics

import (
	"net/http"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/sayso/sayso/agent"
)

// maxModels bounds the series, since a chat can name any model. Further ones count as "other".
const maxModels = 100

// Metrics is a hub.Meter. It counts from the first call of Handler, so a process that serves no metrics keeps none.
type Metrics struct {
	series atomic.Pointer[series]
}

type series struct {
	runs, tokens, cost, approvals, sendFailures *prometheus.CounterVec
	latency                                     *prometheus.HistogramVec

	mu     sync.Mutex
	models map[string]bool
}

// New returns Metrics at zero.
func New() *Metrics { return new(Metrics) }

func newSeries() *series {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &series{
		runs: counter("sayso_runs_total", "Runs that have ended.", "outcome"),
		tokens: counter("sayso_tokens_total", "Tokens used. Input includes the cache's.",
			"model", "purpose", "kind"),
		cost:         counter("sayso_cost_usd_total", "Cost of the priced model calls.", "model", "purpose"),
		approvals:    counter("sayso_approvals_total", "Cards that have been settled.", "outcome"),
		sendFailures: counter("sayso_send_failures_total", "Failed attempts to send a message.", "platform"),
		latency: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "sayso_model_call_seconds", Help: "Duration of model calls.",
			Buckets: prometheus.ExponentialBuckets(0.25, 2, 12)}, []string{"model", "outcome"}),
		models: map[string]bool{},
	}
}

// label is the name under which a model is counted.
func (s *series) label(model string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	model = strings.ToValidUTF8(model, "?") // the library panics on anything else
	if !s.models[model] && len(s.models) >= maxModels {
		return "other"
	}
	s.models[model] = true
	return model
}

// ModelCalled counts one attempt at a model call.
func (m *Metrics) ModelCalled(u agent.Usage) {
	s := m.series.Load()
	if s == nil {
		return
	}
	model, purpose, outcome := s.label(u.Model), string(u.Purpose), "ok"
	tokens := map[string]int{
		"input": u.Input, "output": u.Output, "cache_read": u.CacheRead, "cache_write": u.CacheWrite,
	}
	for kind, n := range tokens {
		s.tokens.WithLabelValues(model, purpose, kind).Add(float64(max(n, 0)))
	}
	if u.Cost != nil {
		s.cost.WithLabelValues(model, purpose).Add(max(*u.Cost, 0))
	}
	if u.Failed {
		outcome = "failed"
	}
	s.latency.WithLabelValues(model, outcome).Observe(u.Took.Seconds())
}

// RunEnded counts a run.
func (m *Metrics) RunEnded(outcome string) {
	if s := m.series.Load(); s != nil {
		s.runs.WithLabelValues(outcome).Inc()
	}
}

// CardSettled counts a card.
func (m *Metrics) CardSettled(outcome string) {
	if s := m.series.Load(); s != nil {
		s.approvals.WithLabelValues(outcome).Inc()
	}
}

// SendFailed counts a failed send.
func (m *Metrics) SendFailed(platform string) {
	if s := m.series.Load(); s != nil {
		s.sendFailures.WithLabelValues(platform).Inc()
	}
}

// A Load is how much is under way right now.
type Load struct{ Working, Queued, Inbox, Outbox, Cards int }

// Handler serves the counters along with the load of the moment.
func (m *Metrics) Handler(load func() (Load, error)) http.Handler {
	m.series.CompareAndSwap(nil, newSeries())
	s := m.series.Load()
	working := prometheus.NewGauge(prometheus.GaugeOpts{Name: "sayso_runs_working", Help: "Runs at work."})
	goroutines := prometheus.NewGauge(prometheus.GaugeOpts{Name: "sayso_goroutines", Help: "Goroutines that exist."})
	depth := prometheus.NewGaugeVec(
		prometheus.GaugeOpts{Name: "sayso_queue_depth", Help: "What waits in each queue."}, []string{"queue"})
	registry := prometheus.NewRegistry()
	registry.MustRegister(working, goroutines, depth, s.runs, s.tokens, s.cost, s.approvals, s.sendFailures, s.latency)
	// A compressor is larger than the page.
	page := promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l, err := load()
		if err != nil {
			http.Error(w, "the store is failing", http.StatusServiceUnavailable)
			return
		}
		working.Set(float64(l.Working))
		goroutines.Set(float64(runtime.NumGoroutine()))
		for queue, n := range map[string]int{"runs": l.Queued, "inbox": l.Inbox, "outbox": l.Outbox, "cards": l.Cards} {
			depth.WithLabelValues(queue).Set(float64(n))
		}
		page.ServeHTTP(w, r)
	})
}
