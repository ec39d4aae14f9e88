// Package metrics counts what Sayso does, and serves it in Prometheus format.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/sayso/sayso/agent"
)

// Metrics is a bridge.Meter.
type Metrics struct {
	registry                                  *prometheus.Registry
	runs, tokens, cost, approvals, sendErrors *prometheus.CounterVec
	latency                                   *prometheus.HistogramVec
}

// New returns Metrics at zero.
func New() *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		c := prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
		m.registry.MustRegister(c)
		return c
	}
	m.runs = counter("sayso_runs_total", "Runs that have ended.", "outcome")
	m.tokens = counter("sayso_tokens_total", "Tokens used. Input includes the cache's.", "model", "purpose", "kind")
	m.cost = counter("sayso_cost_usd_total", "Cost of the priced model calls.", "model", "purpose")
	m.approvals = counter("sayso_approvals_total", "Cards that have been settled.", "outcome")
	m.sendErrors = counter("sayso_send_failures_total", "Failed attempts to send a message.", "platform")
	m.latency = prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "sayso_model_call_seconds",
		Help: "Duration of model calls.", Buckets: prometheus.ExponentialBuckets(0.25, 2, 12)}, []string{"model", "outcome"})
	m.registry.MustRegister(m.latency)
	return m
}

// ModelCalled counts one attempt at a model call.
func (m *Metrics) ModelCalled(u agent.Usage) {
	outcome, purpose := "ok", string(u.Purpose)
	if u.Failed {
		outcome = "failed"
	}
	m.latency.WithLabelValues(u.Model, outcome).Observe(u.Took.Seconds())
	for kind, n := range map[string]int{"input": u.Input, "output": u.Output, "cache_read": u.CacheRead, "cache_write": u.CacheWrite} {
		m.tokens.WithLabelValues(u.Model, purpose, kind).Add(float64(max(n, 0)))
	}
	if u.Cost != nil {
		m.cost.WithLabelValues(u.Model, purpose).Add(max(*u.Cost, 0))
	}
}

// RunEnded counts a run.
func (m *Metrics) RunEnded(outcome string) { m.runs.WithLabelValues(outcome).Inc() }

// CardSettled counts a card.
func (m *Metrics) CardSettled(outcome string) { m.approvals.WithLabelValues(outcome).Inc() }

// SendFailed counts a failed send.
func (m *Metrics) SendFailed(platform string) { m.sendErrors.WithLabelValues(platform).Inc() }

// A Load is how much is under way right now.
type Load struct{ Working, Queued, Inbox, Outbox, Cards int }

// Handler serves the counters along with the load of the moment. Call it once.
func (m *Metrics) Handler(load func() (Load, error)) http.Handler {
	working := prometheus.NewGauge(prometheus.GaugeOpts{Name: "sayso_runs_working", Help: "Runs at work."})
	depth := prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: "sayso_queue_depth", Help: "What waits in each queue."}, []string{"queue"})
	m.registry.MustRegister(working, depth)
	serve := promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{DisableCompression: true})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l, err := load()
		if err != nil {
			http.Error(w, "the store is failing", http.StatusServiceUnavailable)
			return
		}
		working.Set(float64(l.Working))
		for queue, n := range map[string]int{"runs": l.Queued, "inbox": l.Inbox, "outbox": l.Outbox, "cards": l.Cards} {
			depth.WithLabelValues(queue).Set(float64(n))
		}
		serve.ServeHTTP(w, r)
	})
}
