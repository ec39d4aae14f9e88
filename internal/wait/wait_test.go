package wait

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestBackoffDoublesUpToItsCeiling(t *testing.T) {
	for n, most := range map[int]time.Duration{
		1: time.Second, 2: 2 * time.Second, 5: 16 * time.Second, 6: 30 * time.Second, 1000: 30 * time.Second,
	} {
		seen := map[time.Duration]bool{}
		for range 50 {
			d := Backoff(n, time.Second, 30*time.Second)
			if seen[d] = true; d > most || d < most*3/4 {
				t.Errorf("pause %d is %v, want just under %v", n, d, most)
			}
		}
		if len(seen) == 1 {
			t.Errorf("pause %d has no jitter", n)
		}
	}
}

func TestSleepEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cause, began := errors.New("cause"), time.Now()
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Minute, cause)
		defer cancel()
		first, second := Sleep(ctx, time.Second), Sleep(ctx, time.Hour)
		if first != nil || !errors.Is(second, cause) || time.Since(began) != time.Minute {
			t.Errorf("%v, then %v, after %v", first, second, time.Since(began))
		}
	})
}

func TestLingerOutlivesItsParentByTheGrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		parent, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		ctx, release := Linger(parent, 5*time.Second)
		defer release()
		if <-ctx.Done(); time.Since(began) != 65*time.Second {
			t.Errorf("it ended after %v", time.Since(began))
		}
	})
}

func TestAReaderEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r, one := Reader(ctx, strings.NewReader("ab")), make([]byte, 1)
	_, before := r.Read(one)
	cancel()
	if _, after := r.Read(one); before != nil || !errors.Is(after, context.Canceled) || one[0] != 'a' {
		t.Errorf("read %q, with %v and then %v", one, before, after)
	}
}
