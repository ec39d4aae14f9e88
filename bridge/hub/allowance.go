package hub

import (
	"strings"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge/internal/access"
)

// Allowances are what each member, and all guests together, may spend in a day, in US dollars.
type Allowances = access.Allowances

// Allowance is what the member who asked for a job, or else all guests, may spend in a day.
// It is for the agent's Config.
func (h *Hub) Allowance(job agent.Assignment) float64 {
	if job.Guest {
		return h.cfg.Allowances.Guests
	}
	platform, id, _ := strings.Cut(job.User, ":")
	return h.cfg.Allowances.Of(h.people[platform].Person(id))
}
