package providers

import (
	"slices"
	"strings"
)

// Info is what is known about one model.
type Info struct {
	Name   string // provider/model
	Window int    // tokens that a request may hold; never zero
	// Tools, Vision and Reasons say what the model can do.
	Tools, Vision, Reasons bool
	// Listed is false when no source knows the model, so that all else is a guess.
	Listed bool
	Price  *Price // nil when unknown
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
	usd := float64(fresh)*p.Input + float64(u.CacheRead)*p.CacheRead + float64(u.CacheWrite)*p.CacheWrite + float64(u.Output)*p.Output
	if p.Reasoning != 0 {
		usd += float64(u.Reasoning) * (p.Reasoning - p.Output)
	}
	usd /= 1e6
	return &usd
}

// A Spec is Info and what else an adapter must know to call the model.
type Spec struct {
	Info
	MaxOutput int       // tokens that a reply may hold; zero when unknown
	Controls  *Controls // nil when unknown
	Released  string    // such as 2026-04-23
	// Template is the chat template of a local model.
	Template string
	// ServerParses says that the server itself parts reasoning from text.
	ServerParses bool
}

// ID is the model's name at its provider.
func (s Spec) ID() string {
	_, id, _ := strings.Cut(s.Name, "/")
	return id
}

// Is reports whether the model's name contains one of the lower-case words.
// Some habits belong to a family of models, whoever serves it.
func (s Spec) Is(families ...string) bool { return containsAny(strings.ToLower(s.ID()), families...) }

// longestReply bounds the tokens, and so the cost, of one reply.
const longestReply = 32_000

// OutputLimit is the token limit to ask for. Many providers count it against
// the window, so it takes an eighth of that at most.
func (s Spec) OutputLimit() int {
	limit := min(longestReply, s.Window/8)
	if s.MaxOutput > 0 {
		return min(limit, s.MaxOutput)
	}
	return limit
}

// Controls are the ways to steer a model's reasoning. The zero value has none.
type Controls struct {
	Efforts []string // the named efforts that it takes
	Toggle  bool     // it can be switched on and off
	Budget  bool     // it takes a number of tokens
}

// Effort is the named effort nearest to level, or "" if none fits. Disable
// gets the lowest; no other level gets "none".
func (c Controls) Effort(level Reasoning) string {
	scale := []string{"none", "minimal", "low", "medium", "default", "high", "xhigh", "max"}
	if level == Disable {
		level = "none"
	} else {
		scale = scale[1:]
	}
	at := slices.Index(scale, string(level))
	for distance := 0; at >= 0 && distance < len(scale); distance++ {
		for _, i := range []int{at + distance, at - distance} {
			if i >= 0 && i < len(scale) && slices.Contains(c.Efforts, scale[i]) {
				return scale[i]
			}
		}
	}
	return ""
}

// Budget is the number of reasoning tokens that a level stands for.
func (r Reasoning) Budget() int {
	switch r {
	case Low:
		return 2048
	case Medium:
		return 8192
	case High:
		return 16_384
	}
	return 0
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
