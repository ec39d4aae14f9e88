package intake

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/wait"
)

const downloadAttempts = 3

var errTooLarge = errors.New("too large")

// download streams an attachment to use. If the stream breaks, it starts again.
func (d *draft) download(ctx context.Context, file bridge.Attachment, use func(io.Reader) error) error {
	limit := d.place.Platform.Traits().MaxDownload
	tooLarge := fmt.Errorf("it is over the %s that I can fetch here; send it in parts", human.Size(limit))
	if file.Size > limit {
		return tooLarge
	}
	retry := wait.Retry{First: time.Second, Ceiling: time.Minute, Attempts: downloadAttempts,
		Again: func(err error) (time.Duration, bool) {
			return 0, !errors.Is(err, errTooLarge) && !errors.Is(err, bridge.ErrRefused)
		}}
	var used error
	broken := retry.Do(ctx, func() error {
		body, err := d.place.Platform.Download(ctx, file.Ref)
		if err != nil {
			return err
		}
		defer body.Close()
		content := &bounded{from: body, left: limit}
		used = use(content)
		return content.err
	})
	switch {
	case broken == nil:
		return used
	case errors.Is(broken, errTooLarge):
		return tooLarge
	case errors.Is(broken, bridge.ErrRefused):
		d.reader.Log.Warn("a download was refused", "error", broken)
		return errors.New("the chat service will not hand it over; Sayso's log has the reason")
	}
	d.reader.Log.Warn("a download failed", "error", broken)
	return errors.New("the download failed; please send it again")
}

// A bounded reader fails past a size. It keeps its error, so that a broken
// download can be told from a failure of the code that was reading it.
type bounded struct {
	from io.Reader
	left int64
	err  error
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.from.Read(p)
	b.left -= int64(n)
	if b.left < 0 {
		err = errTooLarge
	}
	if err != nil && !errors.Is(err, io.EOF) {
		b.err = err
	}
	return n, err
}
