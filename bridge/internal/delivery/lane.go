package delivery

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/pool"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/tools"
)

const (
	// sendGrace lets a send finish during a shutdown, since one that is cut off may be repeated.
	sendGrace        = 3 * time.Second
	longestResend    = time.Minute
	longestFloodWait = time.Hour // then the platform is asked again
	// unreachableScope holds the lanes whose last message found nobody.
	unreachableScope = "unreachable"
)

// A lane sends one chat's posts in order, and shows previews between them.
type lane struct {
	cfg    *Config
	key    string
	out    *outlet
	posted atomic.Bool // the outbox may hold posts

	// Only the lane's goroutine uses these.
	pace         *rate.Limiter
	failures     int       // in a row
	resume       time.Time // no call goes out before it
	previewsFrom time.Time // no preview goes out before it

	mu       sync.Mutex
	previews []*preview
	sending  string // the tag of the post under way
	cancel   context.CancelFunc
	// stale says that posts were withdrawn since the lane read the outbox, so the one that it read may be gone.
	stale bool
}

func (*lane) Calls() <-chan func()  { return nil }
func (*lane) Close(context.Context) {}

// Step sends what the outbox holds, and then updates the previews.
func (l *lane) Step(ctx context.Context) (pause time.Duration, busy bool) {
	for ctx.Err() == nil {
		if left := time.Until(l.resume); left > 0 {
			return left, true
		}
		if !l.posted.Swap(false) {
			break
		}
		l.mu.Lock()
		l.stale = false
		l.mu.Unlock()
		var p *record.Post
		_ = l.cfg.Store.Retry(ctx, func() (err error) {
			p, err = l.cfg.Store.NextPost(l.key)
			return err
		})
		if p != nil {
			l.posted.Store(true)
			l.deliver(ctx, *p)
		}
	}
	pause, showing := l.updatePreviews(ctx)
	if !showing && l.pace != nil {
		pause = pool.Refill(l.pace)
	}
	return pause, showing || l.posted.Load()
}

func (l *lane) limiter(to bridge.Address) *rate.Limiter {
	if l.pace == nil {
		pace := l.out.traits.Shared
		if to.Private {
			pace = l.out.traits.Private
		}
		l.pace = limiter(pace)
	}
	return l.pace
}

// deliver makes one attempt at a post. It leaves the outbox only when it is sent, or refused for good.
func (l *lane) deliver(ctx context.Context, p record.Post) {
	withdrawable, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	l.mu.Lock()
	l.sending, l.cancel = p.Tag, cancel
	stale := l.stale
	l.mu.Unlock()
	if stale {
		return
	}

	var done record.Change
	switch id, err := l.perform(ctx, withdrawable, p); {
	case errors.Is(err, bridge.ErrRefused):
		l.cfg.Log.Warn("a message was refused for good, and dropped", "chat", l.key, "error", err)
		l.cfg.SendFailed(l.out.traits.Name)
		done = refused(p, err)
	case err == nil:
		done = sent(p, id)
	case ctx.Err() != nil || withdrawable.Err() != nil:
		return
	default:
		l.failures++
		l.resume = time.Now().Add(wait.Backoff(l.failures, 500*time.Millisecond, longestResend))
		if until, flooded := floodEnd(err); flooded {
			l.resume = until
		}
		pause := time.Until(l.resume).Round(time.Millisecond)
		l.cfg.Log.Warn("a message will be sent again", "chat", l.key, "in", pause, "error", err)
		l.cfg.SendFailed(l.out.traits.Name)
		return
	}
	l.failures = 0
	l.persist(ctx, done)
}

func (l *lane) persist(ctx context.Context, c record.Change) {
	// After a shutdown, the next start repeats the send.
	_ = l.cfg.Store.Retry(ctx, func() error { return l.cfg.Store.Commit(c) })
}

func (l *lane) breakOff(tag string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stale = true
	if l.sending == tag {
		l.cancel()
	}
}

// floodEnd returns the end of the pause that an error asks for, if it does.
func floodEnd(err error) (time.Time, bool) {
	flood, ok := errors.AsType[*bridge.FloodError](err)
	if !ok {
		return time.Time{}, false
	}
	return time.Now().Add(min(max(flood.Wait, 100*time.Millisecond), longestFloodWait)), true
}

// refuseOnPanic turns a platform's panic into a refusal. Otherwise the post that caused it would end every start.
func (l *lane) refuseOnPanic(err *error) {
	if cause := recover(); cause != nil {
		l.cfg.Log.Error("sending panicked", "chat", l.key, "cause", cause, "stack", string(debug.Stack()))
		*err = bridge.ErrRefused
	}
}

// perform sends, edits or deletes a message. It returns a sent message's id, to be stored under the post's tag.
// When withdrawable ends, it breaks off at once. When ctx ends, a call that is under way gets sendGrace.
func (l *lane) perform(ctx, withdrawable context.Context, p record.Post) (id string, err error) {
	defer l.refuseOnPanic(&err)
	target := p.Target
	if p.Op != record.Send && target == "" {
		if target, err = l.cfg.Store.Tagged(p.Tag); err != nil || target == "" && p.Op == record.Delete {
			return "", err
		}
	}
	if err := checkFile(p.Message.File); err != nil {
		return "", err
	}
	if err := errors.Join(l.limiter(p.To).Wait(ctx), l.out.pace.Wait(ctx), withdrawable.Err()); err != nil {
		return "", err
	}
	ctx, cancel := wait.Linger(ctx, sendGrace)
	defer cancel()
	defer context.AfterFunc(withdrawable, cancel)()
	switch {
	case p.Op == record.Send:
		return l.out.platform.Send(ctx, p.To, p.Message)
	case p.Op == record.Delete:
		if err = l.out.platform.Delete(ctx, p.To, target); errors.Is(err, bridge.ErrGone) {
			err = nil
		}
		return "", err
	case target != "":
		if err = l.out.platform.Edit(ctx, p.To, target, p.Message); !errors.Is(err, bridge.ErrGone) {
			return "", err
		}
	}
	if p.Op == record.Amend {
		return "", nil
	}
	_, err = l.out.platform.Send(ctx, p.To, p.Message)
	return "", err
}

// checkFile refuses a file that has been lost, since that can never be sent.
func checkFile(f *tools.File) error {
	if f == nil || f.Path == "" {
		return nil
	}
	if _, err := os.Stat(f.Path); err != nil {
		return fmt.Errorf("%w: %w", bridge.ErrRefused, err)
	}
	return nil
}
