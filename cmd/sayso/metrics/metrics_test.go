package metrics

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/providers"
)

func scrape(m *Metrics) *httptest.ResponseRecorder {
	page := httptest.NewRecorder()
	load := func() (Load, error) { return Load{Working: 2, Cards: 3}, nil }
	m.Handler(load).ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/", nil))
	return page
}

func served() *Metrics {
	m := New()
	m.RunEnded("not counted")
	scrape(m)
	return m
}

func TestPrometheusReadsThePage(t *testing.T) {
	const odd = "ollama/a\"b\\c\nd"
	m := served()
	for _, took := range []time.Duration{time.Second / 10, 3 * time.Second} {
		used := providers.Usage{Input: 10}
		m.ModelCalled(agent.Usage{Model: odd, Purpose: agent.ForAgent, Usage: used, Cost: new(0.25), Took: took})
	}
	m.RunEnded("answered")
	m.CardSettled("denied")
	m.SendFailed("telegram")

	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(scrape(m).Body)
	if err != nil || len(families) != 9 {
		t.Fatalf("%d families, %v", len(families), err)
	}
	if runs := families["sayso_runs_total"].GetMetric(); len(runs) != 1 {
		t.Errorf("runs are %v", runs)
	}
	cost := families["sayso_cost_usd_total"].GetMetric()[0]
	if cost.GetCounter().GetValue() != 0.5 || cost.GetLabel()[0].GetValue() != odd {
		t.Errorf("cost is %v", cost)
	}
	h := families["sayso_model_call_seconds"].GetMetric()[0].GetHistogram()
	b := h.GetBucket()
	if h.GetSampleCount() != 2 || b[3].GetCumulativeCount() != 1 ||
		b[4].GetUpperBound() != 4 || b[4].GetCumulativeCount() != 2 {
		t.Errorf("latency is %v", h)
	}
}

func TestModelNamesCannotGrowItWithoutEnd(t *testing.T) {
	m := served()
	for i := range 3 * maxModels {
		m.ModelCalled(agent.Usage{Model: fmt.Sprint("openai/\xff", i)})
	}
	if n := strings.Count(scrape(m).Body.String(), "sayso_model_call_seconds_count"); n != maxModels+1 {
		t.Errorf("%d series", n)
	}
}
