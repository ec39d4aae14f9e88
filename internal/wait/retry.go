package wait

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// A Retry says how a call that fails is repeated.
type Retry struct {
	// First and Ceiling bound the pauses, as in Backoff.
	First, Ceiling time.Duration
	// Attempts is the most calls that are made. Zero sets no limit.
	Attempts int
	// Again reports whether a failure is worth another attempt, and the least
	// pause that the other side asked for. If it is nil, every failure is.
	Again func(error) (asked time.Duration, again bool)
}

// Do calls attempt, at least once, until it succeeds. It returns the last
// failure if it gives up, and the context's cause if that ends first.
func (r Retry) Do(ctx context.Context, attempt func() error) error {
	pauses := &obliging{BackOff: doubling(r.First, r.Ceiling)}
	calls := 0
	_, err := backoff.Retry(ctx, func() (none struct{}, err error) {
		calls++
		err, again := attempt(), true
		if err != nil && r.Again != nil {
			pauses.asked, again = r.Again(err)
		}
		// WithMaxTries would hand a permanent failure of the last attempt back in its wrapper.
		if !again || calls == r.Attempts {
			return none, backoff.Permanent(err)
		}
		return none, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	return err
}

// obliging pauses at least as long as was asked. The library's RetryAfter would start
// the doubling anew, and so use up all attempts on a server that always asks for a second.
type obliging struct {
	backoff.BackOff
	asked time.Duration
}

func (o *obliging) NextBackOff() time.Duration { return max(o.asked, o.BackOff.NextBackOff()) }

// Backoff is the pause after the nth failure in a row, counted from 1, for a
// loop that does more than repeat one call. It doubles from first up to
// ceiling, less a jitter of at most a quarter.
func Backoff(n int, first, ceiling time.Duration) (pause time.Duration) {
	const enough = 64 // doublings to reach any ceiling
	pauses := doubling(first, ceiling)
	for range min(max(n, 1), enough) {
		pause = pauses.NextBackOff()
	}
	return pause
}

// doubling centres the library's jitter, which goes both ways, on the middle of the last quarter.
func doubling(first, ceiling time.Duration) backoff.BackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval: min(first, ceiling) / 8 * 7, MaxInterval: ceiling / 8 * 7,
		Multiplier: 2, RandomizationFactor: 1.0 / 7,
	}
}
