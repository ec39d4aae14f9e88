package shell

import (
	"fmt"
	"strings"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
)

// kept is how many bytes are kept at each end. Twice that is still small enough to enter a conversation whole.
const kept = 15 << 10

// An output keeps the start and the end of what is written to it.
type output struct {
	head, tail []byte
	size       int64
}

func (o *output) Write(p []byte) (int, error) {
	o.size += int64(len(p))
	n := min(len(p), kept-len(o.head))
	o.head = append(o.head, p[:n]...)
	o.tail = append(o.tail, p[n:]...)
	if len(o.tail) > 2*kept {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-kept:]...)
	}
	return len(p), nil
}

func (o *output) String() string {
	text := string(o.head) + string(o.tail)
	if o.size > 2*kept {
		omitted := human.Size(o.size - 2*kept)
		text = fmt.Sprintf("%s\n[… %s left out …]\n%s", clip.Head(text, kept-1), omitted, clip.Tail(text, kept))
	}
	return strings.TrimSuffix(text, "\n")
}
