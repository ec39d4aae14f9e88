package store

import (
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge/record"
)

// Spending sums the calls since a time whose id is above after. It reads no others.
func (s *Store) Spending(since time.Time, after int64) (agent.Spending, error) {
	type sum struct {
		payer string
		usd   float64
		last  int64
	}
	const (
		sums    = `SELECT coalesce(data ->> 'allowance', ''), total(coalesce(cost, data ->> 'assumed_usd')), max(id) `
		matched = ` WHERE id > ? AND time BETWEEN ? AND ? GROUP BY 1`
	)
	query := sums + `FROM usage NOT INDEXED` + matched
	if after == 0 {
		query = sums + `FROM usage INDEXED BY usage_time` + matched
	}
	// Calls that a wrong clock has dated far ahead must not count on every day until then.
	until := time.Now().AddDate(0, 0, 1)
	all, err := rows(s, func(r *sum) []any { return []any{&r.payer, &r.usd, &r.last} },
		query, after, since.UnixMilli(), until.UnixMilli())
	spending := agent.Spending{ByPayer: map[string]float64{}}
	for _, r := range all {
		spending.ByPayer[r.payer], spending.Through = r.usd, max(spending.Through, r.last)
	}
	return spending, err
}

// SaveUsage records a use of a paid service that is no step of a run.
func (s *Store) SaveUsage(u agent.Usage) error {
	return s.Commit(record.Change{Key: u.Chat, Steps: []agent.Step{{Usage: []agent.Usage{u}}}})
}
