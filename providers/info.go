package providers

import "time"

// Info is what is known about one model.
type Info struct {
	Name   string // provider/model
	Window int    // tokens that a request may hold; never zero
	// Tools, Vision and Reasons say what the model can do.
	Tools, Vision, Reasons bool
	// Listed is false when no source knows the model, so that all else is a guess.
	Listed bool
	Price  *Price // nil when unknown
	// Unpriced says that the model is hosted, and its price is not known.
	// A model with neither this nor a Price runs on the user's own machines.
	Unpriced bool
	// CacheLife is how long after a call the provider may still hold its prompt
	// in a cache. It is zero when that is not known.
	CacheLife time.Duration
}

// GuessedWindow is the Window of a model whose own is not known.
const GuessedWindow = 128_000

// A Price is US dollars for a million tokens.
type Price struct {
	Input, Output         float64
	CacheRead, CacheWrite float64
	// Reasoning replaces Output for reasoning tokens, unless it is zero.
	Reasoning float64
	// Tiers replace this price for long prompts. They are in rising order.
	Tiers []Tier
}

// A Tier is the price of a whole call whose prompt has more than Above tokens.
type Tier struct {
	Above int
	Price Price
}

// CautiousPrice is what an Unpriced model counts at towards a limit. Few models cost more.
func CautiousPrice() Price { return Price{Input: 10, Output: 50, CacheRead: 1, CacheWrite: 12.5} }

// Local reports whether the model runs on the user's own machines, and so costs nothing.
func (i Info) Local() bool { return i.Price == nil && !i.Unpriced }

// Counted is what u counts as towards a limit: its cost or, for an Unpriced model, that at the CautiousPrice.
func (i Info) Counted(u Usage) float64 {
	if i.Unpriced {
		i.Price = new(CautiousPrice())
	}
	if usd := i.Cost(u); usd != nil {
		return *usd
	}
	return 0
}

// Cost is what u cost in US dollars, or nil when that is not known.
func (i Info) Cost(u Usage) *float64 {
	if u.Billed != nil || i.Price == nil {
		return u.Billed
	}
	p := *i.Price
	for _, tier := range i.Price.Tiers {
		if u.Input > tier.Above {
			p = tier.Price
		}
	}
	fresh := max(u.Input-u.CacheRead-u.CacheWrite, 0)
	usd := float64(fresh)*p.Input + float64(u.CacheRead)*p.CacheRead +
		float64(u.CacheWrite)*p.CacheWrite + float64(u.Output)*p.Output
	if p.Reasoning != 0 {
		usd += float64(u.Reasoning) * (p.Reasoning - p.Output)
	}
	usd /= 1e6
	return &usd
}
