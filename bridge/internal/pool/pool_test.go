package pool_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"github.com/sayso/sayso/bridge/internal/pool"
)

// A step is what an actor does in one call of Step.
type step func() (pause time.Duration, busy bool)

func done() (time.Duration, bool)    { return 0, false }
func waiting() (time.Duration, bool) { return 0, true }

// A stage is a pool whose actors play one list of steps, and are done after its end. It notes all that happens.
type stage struct {
	*pool.Pool[actor]
	t     *testing.T
	calls chan func()
	end   context.CancelFunc

	mu     sync.Mutex
	steps  []step
	events []string
}

type actor struct {
	stage *stage
	key   string
}

func (a actor) Step(context.Context) (time.Duration, bool) {
	a.stage.note("step " + a.key)
	return a.stage.next()()
}

func (a actor) Calls() <-chan func()  { return a.stage.calls }
func (a actor) Close(context.Context) { a.stage.note("close " + a.key) }

func newStage(t *testing.T, steps ...step) *stage {
	ctx, cancel := context.WithCancel(t.Context())
	s := &stage{t: t, calls: make(chan func()), end: cancel, steps: steps}
	s.Pool = pool.New(ctx, func(key string) actor {
		s.note("new " + key)
		return actor{s, key}
	})
	return s
}

func (s *stage) next() (next step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.steps) == 0 {
		return done
	}
	next, s.steps = s.steps[0], s.steps[1:]
	return next
}

func (s *stage) note(event string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events = append(s.events, event)
}

func (s *stage) wake(key string) { s.Wake(key, func(a actor) { s.note("tell " + a.key) }) }

// expect checks what has happened since it was last called, and whether the pool is idle now.
func (s *stage) expect(idle bool, events ...string) {
	s.t.Helper()
	synctest.Wait()
	if s.Idle() != idle {
		s.t.Errorf("idle: got %v, want %v", !idle, idle)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.events, events) {
		s.t.Errorf("got %q, want %q", s.events, events)
	}
	s.events = nil
}

const idle, busy = true, false

func TestAnActorLivesOnlyWhileItHasWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, waiting)
		s.wake("a")
		s.expect(busy, "new a", "tell a", "step a")
		s.wake("a")
		s.expect(idle, "tell a", "step a")
		s.wake("a")
		s.expect(idle, "new a", "tell a", "step a")
	})
}

func TestWakeUpsDuringAStepBringOneMoreStepAndHoldUpNoOtherKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		s := newStage(t, func() (time.Duration, bool) {
			<-release
			return done()
		})
		s.wake("a")
		s.expect(busy, "new a", "tell a", "step a")
		s.wake("a")
		s.wake("a")
		s.wake("b")
		s.expect(busy, "tell a", "tell a", "new b", "tell b", "step b")
		close(release)
		s.expect(idle, "step a")
	})
}

func TestAPauseKeepsAnActorWithoutMakingItBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, func() (time.Duration, bool) { return time.Minute, false })
		s.wake("a")
		time.Sleep(time.Minute - time.Nanosecond)
		s.expect(idle, "new a", "tell a", "step a")
		time.Sleep(time.Nanosecond)
		s.expect(idle, "step a")
	})
}

func TestACallIsFollowedByAStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, waiting)
		s.wake("a")
		s.calls <- func() { s.note("call") }
		s.expect(idle, "new a", "tell a", "step a", "call", "step a")
	})
}

func TestTheEndClosesLivingActorsAndStartsNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, done, waiting)
		s.wake("gone")
		s.expect(idle, "new gone", "tell gone", "step gone")
		s.wake("a")
		s.expect(busy, "new a", "tell a", "step a")
		s.end()
		s.wake("late")
		s.Wait()
		s.note("waited")
		s.expect(idle, "close a", "waited")
	})
}

func TestRefillIsTheTimeUntilALimiterIsFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := rate.NewLimiter(rate.Every(2*time.Second), 5)
		limiter.AllowN(time.Now(), 3)
		for _, want := range []time.Duration{6 * time.Second, 2 * time.Second, 0} {
			if got := pool.Refill(limiter); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
			time.Sleep(4 * time.Second)
		}
		if got := pool.Refill(rate.NewLimiter(rate.Inf, 1)); got != 0 {
			t.Errorf("a limiter without a limit needs %s", got)
		}
	})
}
