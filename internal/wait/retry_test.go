package wait

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestRetry(t *testing.T) {
	failure, cause := errors.New("failure"), errors.New("cause")
	answer := func(asked time.Duration, again bool) func(error) (time.Duration, bool) {
		return func(error) (time.Duration, bool) { return asked, again }
	}
	for name, c := range map[string]struct {
		retry           Retry
		failures, calls int
		want            error
		least           time.Duration
	}{
		"outlasts a long outage": {Retry{}, 100, 101, nil, time.Hour},
		"gives up":               {Retry{Attempts: 3}, 100, 3, failure, 2 * time.Second},
		"leaves a lost cause":    {Retry{Attempts: 1, Again: answer(0, false)}, 100, 1, failure, 0},
		"waits as asked":         {Retry{Again: answer(time.Hour, true)}, 2, 3, nil, 2 * time.Hour},
		"still doubles":          {Retry{Again: answer(time.Second, true)}, 5, 6, nil, 23 * time.Second},
		"ends with its context":  {Retry{Again: answer(48*time.Hour, true)}, 100, 1, cause, 24 * time.Hour},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeoutCause(t.Context(), 24*time.Hour, cause)
			defer cancel()
			c.retry.First, c.retry.Ceiling = time.Second, time.Minute
			calls, began := 0, time.Now()
			err := c.retry.Do(ctx, func() error {
				if calls++; calls <= c.failures {
					return failure
				}
				return nil
			})
			//nolint:errorlint // The error must come back as it was, in no wrapper.
			if took := time.Since(began); err != c.want || calls != c.calls || took < c.least || took > 2*c.least {
				t.Errorf("%s: got %v after %d calls and %v", name, err, calls, took)
			}
		})
	}
}
