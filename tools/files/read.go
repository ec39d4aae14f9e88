package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/tools"
)

const (
	maxText = 16 << 20 // the largest file that is read or searched as text
	// maxShown leaves room for a closing note in a result that enters the conversation whole.
	maxShown = 31 << 10
)

type readArgs struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema:"first line or PDF page, from 1"`
	Limit  int    `json:"limit,omitempty" jsonschema:"how many"`
}

func (a readArgs) path() string { return a.Path }

func readFile(ctx context.Context, w workspace, name string, args readArgs) (tools.Result, error) {
	result := tools.Result{Outside: inInbox(name)}
	if args.Offset < 0 || args.Limit < 0 {
		return result, errors.New("offset and limit cannot be negative")
	}
	f, size, err := textfile.Open(w.OpenFile, name)
	if err != nil {
		return result, err
	}
	defer f.Close()
	head := make([]byte, 512)
	n, _ := f.ReadAt(head, 0)
	kind, _, _ := strings.Cut(http.DetectContentType(head[:n]), ";")
	if kind == "application/pdf" {
		result.Text, err = readPDF(ctx, f, size, max(args.Offset, 1), args.Limit)
		return result, err
	}
	if size > maxText {
		return result, fmt.Errorf("it has %s (%s), over the limit of %s; use a command such as head, tail or grep",
			clip.Size(size), kind, clip.Size(maxText))
	}
	data := make([]byte, size)
	if n, err = io.ReadFull(f, data); err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return result, err
	}
	text, err := textfile.Decode(data[:n])
	if err != nil {
		return result, fmt.Errorf("%w (%s, %s)", err, kind, clip.Size(size))
	}
	result.Text, err = excerpt(text, max(args.Offset, 1), args.Limit)
	return result, err
}

// excerpt gives whole lines from first on, and says where it stopped unless that is all of text.
func excerpt(text string, first, limit int) (string, error) {
	if text == "" {
		return "(empty file)", nil
	}
	var from, to, shown, total int
	for line := range strings.Lines(text) {
		total++
		fits := shown == 0 || to-from+len(line) <= maxShown && (limit == 0 || shown < limit)
		if total < first {
			from += len(line)
			to = from
		} else if total == first+shown && fits {
			to += len(line)
			shown++
		}
	}
	if shown == 0 {
		return "", fmt.Errorf("offset is past its last line, %d", total)
	}
	part := text[from:to]
	if most := tools.MaxResult - 1024; len(part) > most {
		part = clip.Head(part, most) + "\n[The line is cut here. Use a command for the rest of it.]"
	}
	if shown == total {
		return part, nil
	}
	return strings.TrimSuffix(part, "\n") + "\n" + position("Lines", first, first+shown-1, total), nil
}

func position(unit string, first, last, total int) string {
	if last < total {
		return fmt.Sprintf("[%s %d-%d of %d. Go on with offset=%d.]", unit, first, last, total, last+1)
	}
	return fmt.Sprintf("[%s %d-%d of %d.]", unit, first, last, total)
}
