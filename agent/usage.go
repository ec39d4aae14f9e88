package agent

import (
	"fmt"
	"time"

	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/providers"
)

// A Purpose is why a model was called.
type Purpose string

// The purposes.
const (
	ForAgent      Purpose = "agent"
	forSubAgent   Purpose = "sub-agent"
	forSummary    Purpose = "summary"
	ForClassifier Purpose = "classifier"
	ForSpeech     Purpose = "voice note"
	forTool       Purpose = "tool"
)

// Usage records one attempt at a model call, or one use of another service that charges.
type Usage struct {
	Time    time.Time `json:"time"`
	Run     string    `json:"-"`
	Chat    string    `json:"-"`
	User    string    `json:"user,omitempty"`
	Model   string    `json:"model"`
	Purpose Purpose   `json:"purpose"`
	// SubAgent is the conversation of the sub-agent that made the call, if one did.
	SubAgent string `json:"sub_agent,omitempty"`
	providers.Usage
	Cost *float64 `json:"cost_usd,omitempty"` // nil when unknown
	// Assumed is what a call of unknown cost counts as towards the limits.
	Assumed float64 `json:"assumed_usd,omitempty"`
	// Payer is whose allowance the call came out of: a member's User, or Guests. It is "" for an owner.
	Payer  string `json:"allowance,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	// Estimated says that the provider reported no tokens for work that it did.
	Estimated bool          `json:"estimated,omitempty"`
	Took      time.Duration `json:"-"`
}

// Counted is what the call counts as towards the limits.
func (u Usage) Counted() float64 {
	if u.Cost != nil {
		return *u.Cost
	}
	return u.Assumed
}

// A Total sums model calls.
type Total struct {
	Calls int `json:"calls"`
	providers.Usage
	// Cost sums the priced calls, and is nil without any. Unpriced counts the others that did work.
	Cost     *float64 `json:"cost_usd,omitempty"`
	Unpriced int      `json:"unpriced_calls,omitempty"`
	// Assumed is what the unpriced calls count as towards the limits.
	Assumed float64 `json:"assumed_usd,omitempty"`
}

// Add counts one more call.
func (t *Total) Add(u Usage) {
	t.Calls++
	t.Assumed += u.Assumed
	t.Input, t.Output, t.Reasoning = t.Input+u.Input, t.Output+u.Output, t.Reasoning+u.Reasoning
	t.CacheRead, t.CacheWrite = t.CacheRead+u.CacheRead, t.CacheWrite+u.CacheWrite
	switch {
	case u.Cost != nil && t.Cost != nil:
		t.Cost = new(*t.Cost + *u.Cost)
	case u.Cost != nil:
		t.Cost = u.Cost
	case u.Input+u.Output > 0 || u.Assumed > 0:
		t.Unpriced++
	}
}

// String gives tokens and, where it is known, cost: "12.3k tokens · $0.041".
func (t Total) String() string {
	text := human.Count(t.Input+t.Output) + " tokens"
	if t.Cost == nil {
		return text
	}
	text += " · " + human.Dollars(*t.Cost)
	if t.Unpriced > 0 {
		text += fmt.Sprintf(" + %d unpriced", t.Unpriced)
	}
	return text
}
