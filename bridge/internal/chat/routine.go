package chat

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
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

// routines is the routines of one loop, by their run's id or by one of the names above. Only the loop uses it.
type routines struct {
	byName map[string]*routine
	calls  chan func() // what they want done on the loop
	log    *slog.Logger
}

func (rs routines) has(name string) bool { return rs.byName[name] != nil }

// start runs work as a routine, whose context ends when it returns. Done is then called on the loop, exactly once.
func (rs routines) start(
	ctx context.Context, name string, work func(context.Context, *routine) error, done func(error),
) {
	ctx, cancel := context.WithCancelCause(ctx)
	r := &routine{calls: rs.calls, cancel: cancel, abandoned: make(chan struct{})}
	r.done = func(err error) {
		delete(rs.byName, name)
		done(err)
	}
	rs.byName[name] = r
	go func() {
		failure := catchPanic(func() error { return work(ctx, r) })
		cancel(nil)
		// If the loop has abandoned this routine, it called done then, and this call does nothing.
		if err := r.call(func() error { r.done(failure); return nil }); err != nil && !errors.Is(err, errAbandoned) {
			rs.log.Error("the end of a routine panicked", "error", err)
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

// stop cancels a routine, if there is one of that name, without waiting for it.
func (rs routines) stop(name string) {
	if r := rs.byName[name]; r != nil && r.stopped.IsZero() {
		r.stopped = time.Now()
		r.cancel(agent.ErrStopped)
	}
}

// abandonOverdue gives up the routines that have ignored being stopped, so that a stuck tool cannot hold its chat.
func (rs routines) abandonOverdue() {
	for _, r := range rs.byName {
		if !r.stopped.IsZero() && time.Since(r.stopped) >= stopGrace {
			rs.abandon(r)
		}
	}
}

// watchStopped says when each stopped routine will be overdue.
func (rs routines) watchStopped(wakeIn func(time.Duration)) {
	for _, r := range rs.byName {
		if !r.stopped.IsZero() {
			wakeIn(stopGrace - time.Since(r.stopped))
		}
	}
}

// await serves the routines until they have ended, or have had their time. Their context must have ended.
func (rs routines) await() {
	for overdue := time.After(shutdownGrace); len(rs.byName) > 0; {
		select {
		case call := <-rs.calls:
			call()
		case <-overdue:
			for _, r := range rs.byName {
				rs.abandon(r)
			}
		}
	}
}

func (rs routines) abandon(r *routine) {
	rs.log.Warn("a run did not end when it was told to, and was left behind")
	close(r.abandoned)
	r.done(errAbandoned)
}
