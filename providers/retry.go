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
	for n := 1; ; n++ {
		err := attempt()
		failure, ok := errors.AsType[*Error](err)
		if !ok || n >= attempts || failure.Kind != RateLimit && failure.Kind != Overload || failure.RetryAfter > longestRetryAfter {
			return err
		}
		if err := wait.Sleep(ctx, max(failure.RetryAfter, wait.Backoff(n, firstPause, longestPause))); err != nil {
			return err
		}
	}
}
