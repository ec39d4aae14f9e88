package approval

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"testing/synctest"
	"time"
)

func TestClassifierRemembersOnlyClearAnswers(t *testing.T) {
	for _, c := range []struct {
		answer string
		err    error
		want   Tier
		asked  int
	}{
		{"read-only", nil, ReadOnly, 1},
		{" **Low-Risk**.\n", nil, LowRisk, 1},
		{"high-risk", nil, HighRisk, 1},
		{"not read-only", nil, HighRisk, 2},
		{"read-only or low-risk", nil, HighRisk, 2},
		{"", nil, HighRisk, 2},
		{"read-only", errors.New("cut"), HighRisk, 2},
	} {
		var classifier Classifier
		asked := 0
		for range 2 {
			got := classifier.Tier(t.Context(), "split a b", func(_ context.Context, _, prompt string) (string, error) {
				if asked++; prompt != "split a b" {
					t.Errorf("the prompt is %q, not the command alone", prompt)
				}
				return c.answer, c.err
			})
			if got != c.want {
				t.Errorf("%q: got %s, want %s", c.answer, got, c.want)
			}
		}
		if asked != c.asked {
			t.Errorf("%q: asked %d times, want %d", c.answer, asked, c.asked)
		}
	}
}

func TestClassifierGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var classifier Classifier
		start := time.Now()
		got := classifier.Tier(t.Context(), "x", func(ctx context.Context, _, _ string) (string, error) {
			<-ctx.Done()
			return "read-only", nil
		})
		if got != HighRisk || time.Since(start) != 8*time.Second {
			t.Errorf("got %s after %s", got, time.Since(start))
		}
		if classifier.Tier(t.Context(), "x", nil) != HighRisk {
			t.Error("no model must mean high-risk")
		}
	})
}

func TestClassifierMemoryIsBounded(t *testing.T) {
	var classifier Classifier
	for i := range 3 * remembered {
		ask := func(context.Context, string, string) (string, error) { return "low-risk", nil }
		classifier.Tier(t.Context(), strconv.Itoa(i), ask)
	}
	if len(classifier.tiers) > remembered {
		t.Errorf("%d answers kept", len(classifier.tiers))
	}
}
