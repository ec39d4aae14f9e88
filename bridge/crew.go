package bridge

import (
	"context"
	"sync"
	"time"
)

// A member of a crew serves one key, from one goroutine.
type member interface {
	// step does all that can be done now. It is called again on a wake-up, and
	// after pause if that is positive. A member that is not busy and asks for no pause leaves.
	step(ctx context.Context) (pause time.Duration, busy bool)
	// shutDown is called when the crew's context ends.
	shutDown(ctx context.Context)
}

// A crew runs one goroutine for each key that has work, and none for the rest.
type crew[M member] struct {
	ctx  context.Context
	hire func(key string) M

	mu      sync.Mutex
	seats   map[string]*seat[M]
	running sync.WaitGroup
}

type seat[M member] struct {
	member M
	bell   chan struct{}
	busy   bool
}

func newCrew[M member](ctx context.Context, hire func(string) M) *crew[M] {
	return &crew[M]{ctx: ctx, hire: hire, seats: map[string]*seat[M]{}}
}

// wake makes the key's member take a step. Tell, if not nil, gets the member first, and must not block.
func (c *crew[M]) wake(key string, tell func(M)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return // the work is stored, and the next start finds it
	}
	s, seated := c.seats[key]
	if !seated {
		s = &seat[M]{member: c.hire(key), bell: make(chan struct{}, 1)}
		c.seats[key] = s
	}
	if tell != nil {
		tell(s.member)
	}
	s.busy = true
	if seated {
		ring(s.bell)
	} else {
		c.running.Go(func() { c.serve(key, s) })
	}
}

func (c *crew[M]) serve(key string, s *seat[M]) {
	for c.ctx.Err() == nil {
		pause, busy := s.member.step(c.ctx)
		c.mu.Lock()
		s.busy = busy || len(s.bell) > 0
		if !s.busy && pause <= 0 && c.ctx.Err() == nil {
			delete(c.seats, key)
			c.mu.Unlock()
			return
		}
		c.mu.Unlock()
		await(c.ctx, s.bell, pause)
	}
	s.member.shutDown(c.ctx)
}

func (c *crew[M]) idle() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.seats {
		if s.busy {
			return false
		}
	}
	return true
}

// wait returns once every member has left. The crew's context must have ended.
func (c *crew[M]) wait() {
	c.mu.Lock() // lets a wake that is under way finish
	c.seats = map[string]*seat[M]{}
	c.mu.Unlock()
	c.running.Wait()
}

// ring leaves a wake-up in bell, unless one is there.
func ring(bell chan struct{}) {
	select {
	case bell <- struct{}{}:
	default:
	}
}

// await waits for the bell, for ctx to end, or for pause if that is positive.
func await(ctx context.Context, bell chan struct{}, pause time.Duration) {
	var timeout <-chan time.Time
	if pause > 0 {
		timeout = time.After(pause)
	}
	select {
	case <-bell:
	case <-timeout:
	case <-ctx.Done():
	}
}
