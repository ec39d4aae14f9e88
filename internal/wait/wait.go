// Package wait holds the one way to retry, the waits that end with a context,
// and the times that several parts must agree on.
package wait

import (
	"context"
	"io"
	"time"
)

// Sleep pauses for d. It returns the context's cause if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		timer := time.NewTimer(d)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

// Linger returns a context that ends grace after ctx does, for work that is
// better finished than cut off.
func Linger(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		_ = Sleep(lingering, grace)
		cancel()
	})
	return lingering, func() { stop(); cancel() }
}

// Reader returns a reader that fails once ctx has ended, so that a long copy can be cancelled.
func Reader(ctx context.Context, r io.Reader) io.Reader { return reader{ctx, r} }

type reader struct {
	ctx  context.Context
	from io.Reader
}

func (r reader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.from.Read(p)
}
