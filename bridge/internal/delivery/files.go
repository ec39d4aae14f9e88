package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/tools"
)

const maxFile = 50 << 20 // bytes, where the platform sets no lower limit

// Keep copies a file for a post, so that later changes to the original do not
// alter what is sent. A file is sent as it is or not at all, so one with a secret in it is refused.
func (s *Sender) Keep(
	ctx context.Context, to bridge.Address, name string, content io.Reader, size int64,
) (tools.File, error) {
	limit := s.MaxFile(to)
	switch {
	case size == 0:
		return tools.File{}, errors.New("the file is empty, so it cannot be sent")
	case size > limit:
		return tools.File{}, fmt.Errorf("the file has %s, and this chat takes %s; send it in parts",
			human.Size(size), human.Size(limit))
	}
	name = s.cfg.Secrets.Hide(name)
	fill := func(to io.Writer) error {
		copying := io.TeeReader(wait.Reader(ctx, io.LimitReader(content, size)), to)
		found, err := s.cfg.Secrets.Scan(copying)
		if found {
			return errors.New("the file holds one of Sayso's secrets, so it cannot be sent; send a copy without that")
		}
		if err == nil {
			_, err = io.Copy(io.Discard, copying) // Without any secret to look for, Scan reads nothing.
		}
		return err
	}
	return s.cfg.Store.Spool(name, size, fill)
}

// MaxFile is the most bytes of a file that a chat can be sent.
func (s *Sender) MaxFile(to bridge.Address) int64 {
	return min(cmp.Or(s.outlets[to.Platform].traits.MaxUpload, maxFile), maxFile)
}
