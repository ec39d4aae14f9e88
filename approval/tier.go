// Package approval decides what may run without asking: risk tiers, the policy,
// what a call may reach, remembered grants, and the judging of shell commands.
package approval

import (
	"fmt"
	"slices"
)

// A Tier is how much harm a call can do. As a policy, it is the highest tier
// that runs without a tap.
type Tier string

// The tiers, from harmless to harmful.
const (
	ReadOnly Tier = "read-only"
	LowRisk  Tier = "low-risk"
	HighRisk Tier = "high-risk"
)

// Tiers lists the tiers in order.
func Tiers() []Tier { return []Tier{ReadOnly, LowRisk, HighRisk} }

// UnmarshalText accepts the three names and nothing else.
func (t *Tier) UnmarshalText(text []byte) error {
	if !slices.Contains(Tiers(), Tier(text)) {
		return fmt.Errorf("%q is not one of read-only, low-risk, high-risk", text)
	}
	*t = Tier(text)
	return nil
}

// within reports whether policy lets t run. An unknown tier counts as high-risk.
func (t Tier) within(policy Tier) bool {
	return policy == HighRisk || t == ReadOnly || (t == LowRisk && policy == LowRisk)
}
