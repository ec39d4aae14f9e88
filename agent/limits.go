package agent

import (
	"fmt"
	"math"
	"time"

	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/wait"
)

// othersShare is the part of the daily cap that members and guests together may use.
const othersShare = 0.5

// A budget is what the operator lets be spent in a day, as in Config.
type budget struct {
	dailyCap  *float64
	allowance func(Assignment) float64
}

// A limit is what some payers together may spend in a day.
type limit struct {
	usd    float64
	covers func(payer string) bool
	// name and mend word the refusal.
	name, mend string
}

func isOthers(payer string) bool { return payer != "" }

// limits lists all that bounds a member's or a guest's calls.
func (b budget) limits(assignment Assignment) []limit {
	own := limit{usd: b.allowance(assignment), covers: func(payer string) bool { return payer == assignment.payer() }}
	own.name = "Your daily allowance of " + human.Dollars(own.usd)
	own.mend = "An owner can raise it with /people."
	if assignment.Guest {
		own.name = "The guests' daily allowance of " + human.Dollars(own.usd)
		own.mend = "An owner can /invite you, or raise SAYSO_GUESTS_DAILY_USD."
	}
	limits := []limit{own}
	if b.dailyCap != nil {
		const mend = "An owner can raise SAYSO_DAILY_COST_CAP_USD."
		limits = append(limits,
			limit{*b.dailyCap * othersShare, isOthers, "The members' and guests' half of today's cost cap", mend},
			limit{*b.dailyCap, func(string) bool { return true }, "Today's cost cap", mend})
	}
	return limits
}

// refusal tells a member or a guest that a call does not fit in what is left.
func (l limit) refusal(spent float64, q quote) error {
	const worthTrying = 0.10 // So many dollars pay for a short conversation with any model.
	switch left := l.usd - spent; {
	case l.usd == 0:
		return failf("%s allows nothing that costs money. %s", l.name, l.mend)
	case left >= worthTrying && q.perToken > 0:
		return failf("%s has too little left for a conversation this long. A /new one costs less. It resets %s. %s",
			l.name, atMidnight(), l.mend)
	case left >= worthTrying || spent == 0:
		return failf("%s has too little left for this. It resets %s. %s", l.name, atMidnight(), l.mend)
	}
	return failf("%s is used up. It resets %s. %s", l.name, atMidnight(), l.mend)
}

// capReached is the refusal that an owner gets.
func capReached(limit, spent float64) error {
	return failf("Today's cost cap of %s is reached (%s spent). It resets %s. Until then, pick a local /model "+
		"or raise SAYSO_DAILY_COST_CAP_USD.", human.Dollars(limit), human.Dollars(spent), atMidnight())
}

// atMidnight also says how far off that is, since few know the server's zone.
func atMidnight() string {
	hours := time.Until(wait.LastMidnight().AddDate(0, 0, 1)).Hours()
	if hours <= 1 {
		return "at the server's midnight, within an hour"
	}
	return fmt.Sprintf("at the server's midnight, within %.0f hours", math.Ceil(hours))
}
