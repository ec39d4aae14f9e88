// Package upload reads a file for a platform to send, without holding it in
// memory, and limits how long the transfer may stand still, not how long it may take.
package upload

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/tools"
)

// patience is how long an upload may make no progress. It also covers the time
// after the last read, in which the network's buffers drain and the platform answers.
const patience = 2 * time.Minute

const sniffed = 512 // bytes that http.DetectContentType looks at

var errStalled = errors.New("the upload made no progress for " + patience.String())

// A File is open for one attempt to send it.
type File struct {
	Name, MediaType string
	Size            int64

	content io.Reader
	source  io.Closer
	stall   *time.Timer
	cancel  context.CancelCauseFunc
}

// Open opens f and returns the context for its request, which ends if the file
// is not read for patience. A file that is gone or over limit is refused for good.
func Open(ctx context.Context, f tools.File, limit int64) (context.Context, *File, error) {
	source, size, err := f.Open()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("%w: the file no longer exists", bridge.ErrRefused)
	}
	if err != nil {
		return nil, nil, err
	}
	if size > limit {
		_ = source.Close()
		return nil, nil, fmt.Errorf("%w: the file is over %s", bridge.ErrRefused, human.Size(limit))
	}
	content := bufio.NewReader(io.LimitReader(source, size))
	start, _ := content.Peek(sniffed) // a failure comes again when the file is read
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, &File{
		Name: f.Name, MediaType: http.DetectContentType(start), Size: size,
		content: content, source: source, cancel: cancel,
		stall: time.AfterFunc(patience, func() { cancel(errStalled) }),
	}, nil
}

// Reader returns the content. It cannot be closed, so that no library closes the File while its request lasts.
func (f *File) Reader() io.Reader { return progress{f} }

type progress struct{ file *File }

func (p progress) Read(b []byte) (int, error) {
	p.file.stall.Reset(patience)
	return p.file.content.Read(b)
}

// Close closes the file and ends its context.
func (f *File) Close() {
	f.stall.Stop()
	f.cancel(nil)
	_ = f.source.Close()
}
