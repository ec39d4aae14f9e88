package bridge

import (
	"strings"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge/internal/access"
)

// Allowances are what each member, and all guests together, may spend in a day, in US dollars.
type Allowances = access.Allowances

// Allowance is what the member who asked for a job, or else all guests, may spend in a day.
// It is for the agent's Config.
func (b *Bridge) Allowance(job agent.Job) float64 {
	if job.Guest {
		return b.cfg.Allowances.Guests
	}
	platform, id, _ := strings.Cut(job.User, ":")
	return b.cfg.Allowances.Of(b.people[platform].Person(id))
}
