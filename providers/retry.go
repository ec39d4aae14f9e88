package providers

import (
	"context"
	"errors"
	"time"

	"github.com/sayso/sayso/internal/wait"
)

const (
	firstPause   = 500 * time.Millisecond
	longestPause = 30 * time.Second
	// longestRetryAfter is the most that a person is kept waiting on a provider's word.
	longestRetryAfter = 2 * time.Minute
)

// Retry calls attempt up to attempts times, for as long as it fails with a
// rate limit or an overload. It is the only place where model calls are repeated.
func Retry(ctx context.Context, attempts int, attempt func() error) error {
	again := func(err error) (time.Duration, bool) {
		failure, ok := errors.AsType[*Error](err)
		if !ok || failure.Kind != RateLimit && failure.Kind != Overload {
			return 0, false
		}
		return failure.RetryAfter, failure.RetryAfter <= longestRetryAfter
	}
	retry := wait.Retry{First: firstPause, Ceiling: longestPause, Attempts: max(attempts, 1), Again: again}
	return retry.Do(ctx, attempt)
}
