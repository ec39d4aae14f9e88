package command

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const maxText = 8 << 20 // bytes of a diff or an export

var errTextFull = errors.New("the text has reached its limit")

// A text is the content of a file for the chat. It takes no more than the chat can be sent.
type text struct {
	content bytes.Buffer
	limit   int
}

func (c call) newText() *text {
	const noteRoom = 100
	return &text{limit: int(min(maxText, c.cfg.Files.MaxFile(c.Chat.At))) - noteRoom}
}

func (t *text) Write(p []byte) (int, error) {
	room := t.limit - t.content.Len()
	if len(p) <= room {
		return t.content.Write(p)
	}
	if t.limit > 0 {
		t.content.WriteString(clip.Head(string(p), room) + "\n\n[The file ends here, at its size limit.]\n")
	}
	t.limit = 0
	return 0, errTextFull
}

func (c call) sendText(ctx context.Context, name string, t *text) (Reply, error) {
	return c.sendFile(ctx, tools.File{Name: name, Data: []byte(strings.ToValidUTF8(t.content.String(), "\uFFFD"))})
}

func (c call) sendFile(ctx context.Context, f tools.File) (Reply, error) {
	kept, err := c.cfg.Files.Keep(ctx, c.Chat.At, f.Name, bytes.NewReader(f.Data), int64(len(f.Data)))
	return Reply{Message: bridge.Message{File: &kept}}, err
}
