package agent

import (
	"context"
	"sync"
	"time"

	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/providers"
)

// Guests is the payer of all guests' calls, since they share one allowance.
const Guests = "guests"

// payer names the allowance that a run's calls come out of. Owners have none.
func (a Assignment) payer() string {
	switch {
	case a.Guest:
		return Guests
	case a.Member:
		return a.User
	}
	return ""
}

// Spending is what some recorded calls count as, in US dollars.
type Spending struct {
	ByPayer map[string]float64
	// Through is the id of the last of those calls.
	Through int64
}

// A ledger keeps the day's calls within the cap and the allowances. It reads each recorded
// call once, and from the store, since other processes may spend from the same cap.
type ledger struct {
	store  Store
	budget budget
	// billers has the names of models that seemed local, until a gateway reported a cost for them.
	billers sync.Map

	mu    sync.Mutex
	day   time.Time
	spent Spending
	holds map[*hold]bool
	// freed is closed, and replaced, when a hold ends.
	freed chan struct{}
}

func newLedger(store Store, b budget) *ledger {
	return &ledger{store: store, budget: b, holds: map[*hold]bool{}, freed: make(chan struct{})}
}

// noteBiller takes note that a gateway has reported a cost for a model that seemed local.
func (l *ledger) noteBiller(model string) { l.billers.Store(model, true) }

// charging corrects what is known of a model by what its calls have cost.
func (l *ledger) charging(model providers.Info) providers.Info {
	if _, bills := l.billers.Load(model.Name); bills && model.Local() {
		model.Unpriced = true
	}
	return model
}

// A quote is what a call will cost at its start, and for each token that it writes.
type quote struct{ upFront, perToken float64 }

func (q quote) at(tokens int) float64 { return q.upFront + q.perToken*float64(tokens) }

// A hold is money set aside for a call under way, so that calls at the same time cannot each spend it.
// The nil hold is that of a call that needs none.
type hold struct {
	ledger     *ledger
	assignment Assignment
	quote      quote
	usd        float64
}

// reserve fails if a limit leaves too little for a call to start. For a member or a guest it sets
// money aside, and waits while the calls under way may need what is left.
func (l *ledger) reserve(ctx context.Context, assignment Assignment, q quote) (*hold, error) {
	if assignment.owner() {
		return nil, l.admitOwner()
	}
	h := &hold{ledger: l, assignment: assignment, quote: q}
	for {
		freed, err := h.take()
		if err != nil {
			return nil, err
		} else if freed == nil {
			return h, nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// admitOwner counts no more than their half against the owners, whatever the others' calls were billed at.
func (l *ledger) admitOwner() error {
	if l.budget.dailyCap == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.catchUp(); err != nil {
		return err
	}
	limit := *l.budget.dailyCap
	others, _ := l.drawn(isOthers)
	if own := l.spent.ByPayer[""]; own+min(others, limit*othersShare) >= limit {
		return capReached(limit, own+others)
	}
	return nil
}

// take sets the money aside, or else returns a channel that says when to try again.
func (h *hold) take() (<-chan struct{}, error) {
	l := h.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.catchUp(); err != nil {
		return nil, err
	}
	wanted, contested := h.quote.at(likelyReply), false
	h.usd = wanted
	for _, limit := range l.budget.limits(h.assignment) {
		spent, held := l.drawn(limit.covers)
		if spent+h.quote.upFront > limit.usd {
			return nil, limit.refusal(spent, h.quote)
		}
		contested = contested || held > 0 && spent+held+wanted > limit.usd
		h.usd = min(h.usd, limit.usd-spent-held)
	}
	if contested {
		return l.freed, nil
	}
	l.holds[h] = true
	return nil, nil
}

// cover enlarges the hold for a reply that has so many tokens by now, and fails if no money is left for that.
func (h *hold) cover(tokens int) error {
	if h == nil || h.quote.at(tokens) <= h.usd {
		return nil
	}
	l, needed := h.ledger, h.quote.at(tokens)
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, limit := range l.budget.limits(h.assignment) {
		if spent, held := l.drawn(limit.covers); spent+held-h.usd+needed > limit.usd {
			return limit.refusal(limit.usd, h.quote)
		}
	}
	h.usd = needed
	return nil
}

// release ends the hold. What the call cost must be in the store.
func (h *hold) release() {
	if h == nil {
		return
	}
	l := h.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.catchUp() // The next call meets this error too, and is refused.
	delete(l.holds, h)
	close(l.freed)
	l.freed = make(chan struct{})
}

// catchUp adds the calls that have been recorded since it last ran. The caller holds l.mu.
func (l *ledger) catchUp() error {
	if today := wait.LastMidnight(); !today.Equal(l.day) {
		l.day, l.spent = today, Spending{ByPayer: map[string]float64{}}
	}
	more, err := l.store.Spending(l.day, l.spent.Through)
	if err != nil {
		return err
	}
	for payer, usd := range more.ByPayer {
		l.spent.ByPayer[payer] += usd
	}
	l.spent.Through = max(l.spent.Through, more.Through)
	return nil
}

// drawn sums what some payers have spent today, and what is set aside for them. The caller holds l.mu.
func (l *ledger) drawn(by func(payer string) bool) (spent, held float64) {
	for payer, usd := range l.spent.ByPayer {
		if by(payer) {
			spent += usd
		}
	}
	for h := range l.holds {
		if by(h.assignment.payer()) {
			held += h.usd
		}
	}
	return spent, held
}
