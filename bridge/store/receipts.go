package store

import (
	"time"

	"github.com/sayso/sayso/agent/journal"
)

// Receipts lists the receipts of the runs and sub-agents that have ended since a time, oldest first.
func (s *Store) Receipts(since time.Time) ([]journal.Receipt, error) {
	return rows(s, func(r *journal.Receipt) []any { return []any{fromJSON{r}} },
		`SELECT data -> 'receipt' FROM journal
			WHERE kind = 'ended' AND time >= ? AND data -> 'receipt' IS NOT NULL ORDER BY id`, since.UnixMilli())
}
