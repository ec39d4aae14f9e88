package command

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

// Files keeps a file until it is sent.
type Files interface {
	Keep(ctx context.Context, to bridge.Address, name string, content io.Reader, size int64) (tools.File, error)
	MaxFile(to bridge.Address) int64
}

const maxText = 8 << 20 // bytes of a diff or an export

// ErrTextFull is the error of a write past the limit of a Text.
var ErrTextFull = errors.New("the text has reached its limit")

// A Text is the content of a file for the chat. It takes no more than the chat can be sent.
type Text struct {
	content bytes.Buffer
	limit   int
}

// NewText returns an empty Text.
func (c Call) NewText() *Text {
	const noteRoom = 100
	return &Text{limit: int(min(maxText, c.set.files.MaxFile(c.Chat.At))) - noteRoom}
}

func (t *Text) Write(p []byte) (int, error) {
	room := t.limit - t.content.Len()
	if len(p) <= room {
		return t.content.Write(p)
	}
	if t.limit > 0 {
		t.content.WriteString(clip.Head(string(p), room) + "\n\n[The file ends here, at its size limit.]\n")
	}
	t.limit = 0
	return 0, ErrTextFull
}

// Len is the number of bytes written.
func (t *Text) Len() int { return t.content.Len() }

// SendText returns a reply that is a Text as a file.
func (c Call) SendText(ctx context.Context, name string, t *Text) (Reply, error) {
	return c.SendFile(ctx, tools.File{Name: name, Data: []byte(strings.ToValidUTF8(t.content.String(), "\uFFFD"))})
}

// SendFile returns a reply that is a file.
func (c Call) SendFile(ctx context.Context, f tools.File) (Reply, error) {
	kept, err := c.set.files.Keep(ctx, c.Chat.At, f.Name, bytes.NewReader(f.Data), int64(len(f.Data)))
	return Reply{Message: bridge.Message{File: &kept}}, err
}
