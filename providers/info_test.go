package providers

import (
	"math"
	"testing"
)

func TestCost(t *testing.T) {
	info := Info{Price: &Price{Input: 2, Output: 10, CacheRead: 0.2, CacheWrite: 2.5, Reasoning: 20,
		Tiers: []Tier{{Above: 1000, Price: Price{Input: 4, Output: 15}}}}}
	for usage, want := range map[Usage]float64{
		{Input: 1000, CacheRead: 500, CacheWrite: 100, Output: 30, Reasoning: 10}: 800 + 100 + 250 + 200 + 200,
		{Input: 1001, Output: 10}:    4004 + 150,
		{Input: 5, Billed: new(0.5)}: 500_000,
	} {
		if got := *info.Cost(usage) * 1e6; math.Abs(got-want) > 1e-6 {
			t.Errorf("%+v costs %v millionths, want %v", usage, got, want)
		}
	}
	if (Info{}).Cost(Usage{Input: 5}) != nil {
		t.Error("a model without a price has a cost")
	}
}
