package chat

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/sayso/sayso/agent"
)

// How long the loop waits for a routine that was told to end, before it goes on without it.
const (
	stopGrace     = 2 * time.Second
	shutdownGrace = 7 * time.Second // longer than the agent lets a tool finish
)

// The names of the routines that are not a run's.
const (
	commandRoutine = "command"
	replyRoutine   = "reply"
)

var errAbandoned = errors.New("the chat has gone on without this work")

// A routine is a goroutine that does slow work for a loop. It reads and changes the chat only through call.
type routine struct {
	calls     chan<- func()
	cancel    context.CancelCauseFunc
	abandoned chan struct{}

	// Only the loop uses these.
	stopped time.Time
	done    func(error)
}

// start runs work as a routine, whose context ends when it returns. Done is then called on the loop, exactly once.
func (l *loop) start(ctx context.Context, name string, work func(context.Context, *routine) error, done func(error)) {
	ctx, cancel := context.WithCancelCause(ctx)
	r := &routine{calls: l.calls, cancel: cancel, abandoned: make(chan struct{})}
	r.done = func(err error) {
		delete(l.routines, name)
		done(err)
	}
	l.routines[name] = r
	go func() {
		failure := catchPanic(func() error { return work(ctx, r) })
		cancel(nil)
		// If the loop has abandoned this routine, it called done then, and this call does nothing.
		if err := r.call(func() error { r.done(failure); return nil }); err != nil && !errors.Is(err, errAbandoned) {
			l.cfg.Log.Error("the end of a routine panicked", "chat", l.key, "error", err)
		}
	}()
}

// call runs f on the loop's goroutine, and waits for it.
func (r *routine) call(f func() error) error {
	result := make(chan error, 1)
	onLoop := func() {
		select {
		case <-r.abandoned:
			result <- errAbandoned
		default:
			result <- catchPanic(f)
		}
	}
	select {
	case r.calls <- onLoop:
		return <-result
	case <-r.abandoned:
		return errAbandoned
	}
}

func catchPanic(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return f()
}

// stopRoutine cancels a routine, if there is one of that name, without waiting for it.
func (l *loop) stopRoutine(name string) {
	if r := l.routines[name]; r != nil && r.stopped.IsZero() {
		r.stopped = time.Now()
		r.cancel(agent.ErrStopped)
	}
}

// abandonOverdue gives up the routines that have ignored being stopped, so that a stuck tool cannot hold its chat.
func (l *loop) abandonOverdue() {
	for _, r := range l.routines {
		if !r.stopped.IsZero() && time.Since(r.stopped) >= stopGrace {
			l.abandon(r)
		}
	}
}

// watchStopped asks for a Step when a stopped routine will be overdue.
func (l *loop) watchStopped() {
	for _, r := range l.routines {
		if !r.stopped.IsZero() {
			l.wakeIn(stopGrace - time.Since(r.stopped))
		}
	}
}

// awaitRoutines serves the routines until they have ended, or have had their time. Their context must have ended.
func (l *loop) awaitRoutines() {
	for overdue := time.After(shutdownGrace); len(l.routines) > 0; {
		select {
		case call := <-l.calls:
			call()
		case <-overdue:
			for _, r := range l.routines {
				l.abandon(r)
			}
		}
	}
}

func (l *loop) abandon(r *routine) {
	l.cfg.Log.Warn("a run did not end when it was told to, and was left behind", "chat", l.key)
	close(r.abandoned)
	r.done(errAbandoned)
}
