package sandbox

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	// maxIdle supervisors are kept for idleTime, which spans a model's thinking between two commands.
	maxIdle  = 2
	idleTime = 2 * time.Minute
)

// A Pool runs programs, and keeps their supervisors for a while to run more. The
// zero value is ready for concurrent use, and starts nothing until the first program.
type Pool struct {
	mu   sync.Mutex
	idle []*supervisor
}

// Run runs the program to its end. If ctx ends first, the error is its cause.
func (p *Pool) Run(ctx context.Context, program Program) (Outcome, error) {
	if ctx.Err() != nil {
		return Outcome{}, context.Cause(ctx)
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	streams, err := openStreams(program, fail)
	if err != nil {
		return Outcome{}, fmt.Errorf("cannot start the command: %w", err)
	}
	next := order{Argv: program.Argv, Dir: program.Dir, Env: program.Env,
		Limits: program.Limits, Budget: program.Budget}
	s, err := p.assign(next, streams.files)
	streams.handedOver()
	if err != nil {
		_ = streams.finish()
		return Outcome{}, fmt.Errorf("cannot start the command: %w", err)
	}
	unwatch := context.AfterFunc(ctx, s.stop)
	last, err := s.await()
	finished := unwatch()
	if finished && last.Reusable {
		p.keep(s)
	} else {
		s.stop()
	}
	if failed := streams.finish(); failed != nil {
		return Outcome{}, failed
	}
	if !finished {
		return Outcome{}, context.Cause(ctx)
	}
	return last.Outcome, err
}

// Close ends the idle supervisors now, rather than when their time is up or Sayso exits.
func (p *Pool) Close() {
	for s := p.take(); s != nil; s = p.take() {
		s.stop()
	}
}

// assign gives the order to an idle supervisor, or else to a new one.
func (p *Pool) assign(o order, files [3]*os.File) (*supervisor, error) {
	for {
		s := p.take()
		fresh := s == nil
		if fresh {
			var err error
			if s, err = startSupervisor(); err != nil {
				return nil, err
			}
		}
		err := s.send(o, files)
		if err == nil {
			return s, nil
		}
		// An idle supervisor may have been killed, so only the failure of a fresh one is final.
		s.stop()
		if fresh {
			return nil, err
		}
	}
}

// take returns the supervisor that was idle for the shortest time, or nil.
func (p *Pool) take() *supervisor {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	s := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	s.expiry.Stop()
	return s
}

// keep lets a supervisor wait for the next program, or stops it if enough are waiting.
func (p *Pool) keep(s *supervisor) {
	p.mu.Lock()
	room := len(p.idle) < maxIdle
	if room {
		p.idle = append(p.idle, s)
		s.expiry = time.AfterFunc(idleTime, func() { p.expire(s) })
	}
	p.mu.Unlock()
	if !room {
		s.stop()
	}
}

// expire stops a supervisor, unless a program has taken it just now.
func (p *Pool) expire(s *supervisor) {
	p.mu.Lock()
	i := slices.Index(p.idle, s)
	if i >= 0 {
		p.idle = slices.Delete(p.idle, i, i+1)
	}
	p.mu.Unlock()
	if i >= 0 {
		s.stop()
	}
}
