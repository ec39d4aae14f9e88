package terminal

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/textfile"
)

const (
	// pasteGap is less than a person needs for a line, so pieces that arrive within it are one paste.
	pasteGap = 30 * time.Millisecond
	// pasteWait is how long a paste that the terminal has announced may pause.
	pasteWait = 2 * time.Second
	// maxInline is the most bytes of a pasted line that go into the editor. A label stands in for a longer one.
	maxInline = 1000
	// maxKey is the most bytes that one key sends.
	maxKey = 8

	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	ctrlC                = "\x03"
	// interruptKey stands for Ctrl-C, which term.Terminal would take for the end of the input.
	interruptKey = '\a'
)

// produce sends what next returns, until that says false or ctx ends.
func produce(ctx context.Context, next func() (string, bool)) <-chan string {
	pieces := make(chan string)
	go func() {
		defer close(pieces)
		for piece, more := next(); more; piece, more = next() {
			select {
			case pieces <- piece:
			case <-ctx.Done():
				return
			}
		}
	}()
	return pieces
}

// withPaste adds to first the pieces that follow it at once, or that belong to an announced paste.
// It takes them all, but keeps little more than maxLine bytes.
func withPaste(first string, pieces <-chan string) string {
	var text strings.Builder
	open, tail := false, ""
	for piece, more := first, true; more; {
		if text.Len() <= maxLine+len(pasteStart) {
			text.WriteString(piece)
		}
		tail = tail[max(0, len(tail)-len(pasteStart)):] + piece // a mark may span two pieces
		if start, end := strings.LastIndex(tail, pasteStart), strings.LastIndex(tail, pasteEnd); start != end {
			open = start > end
		}
		gap := pasteGap
		if open {
			gap = pasteWait
		}
		select {
		case piece, more = <-pieces:
		case <-time.After(gap):
			more = false
		}
	}
	return text.String()
}

// A keyboard is the editor's input. The editor holds one short line, so the
// keyboard keeps a long paste itself, and types a label in its place.
type keyboard struct {
	pieces <-chan string
	warn   func(string)
	keys   strings.Reader // not yet read
	pastes []string       // each label, and then its text
}

func newKeyboard(ctx context.Context, in io.Reader, warn func(string)) *keyboard {
	buffer := make([]byte, 4096)
	return &keyboard{warn: warn, pieces: produce(ctx, func() (string, bool) {
		n, err := in.Read(buffer)
		return string(buffer[:n]), n > 0 || err == nil
	})}
}

func (k *keyboard) Read(p []byte) (int, error) {
	for k.keys.Len() == 0 {
		text, more := <-k.pieces
		if !more {
			return 0, io.EOF
		}
		// A single key goes through at once.
		if len(text) > maxKey || strings.HasPrefix(text, pasteStart) || text == "\x1b" || !utf8.ValidString(text) {
			text = withPaste(text, k.pieces)
		}
		k.keys.Reset(k.translate(text))
	}
	return k.keys.Read(p)
}

// translate turns what came at once into keys for the editor.
func (k *keyboard) translate(text string) (keys string) {
	isKey := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
	if len(text) > maxKey && !strings.ContainsFunc(text, isKey) {
		// The terminal did not announce this paste, so a line end after it is taken for Enter.
		pasted := strings.TrimRight(text, "\r\n")
		keys = k.paste(pasted)
		if keys != "" && pasted != text {
			keys += "\r"
		}
		return keys
	}
	for text != "" {
		typed, rest, announced := strings.Cut(text, pasteStart)
		// The editor would wait for more after a lone Escape, or a byte that is not UTF-8.
		keys += strings.NewReplacer(ctrlC, string(interruptKey), string(interruptKey), "", "\uFFFD", "?").
			Replace(strings.ToValidUTF8(strings.TrimSuffix(typed, "\x1b"), "?"))
		var pasted string
		pasted, text, _ = strings.Cut(rest, pasteEnd)
		if announced {
			keys += k.paste(pasted)
		}
	}
	return keys
}

// paste returns the keys that stand for pasted text: the text itself if it is one plain line, or else a label.
func (k *keyboard) paste(text string) string {
	text = textfile.UnixLineEnds(strings.ToValidUTF8(text, "\uFFFD"))
	if line := strings.TrimSuffix(text, "\n"); len(line) <= maxInline && !strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) || r == utf8.RuneError }) {
		return line
	}
	if len(text) > maxLine {
		k.warn(fmt.Sprintf("That paste is over %s, so it was left out. Put long text in a file in the workspace.", human.Size(maxLine)))
		return ""
	}
	label := fmt.Sprintf("[paste %d: %s, %s]", len(k.pastes)/2+1, clip.Line(strings.Map(printable, text[:min(len(text), 100)]), 24), human.Size(int64(len(text))))
	k.pastes = append(k.pastes, label, text)
	return label
}

func printable(r rune) rune {
	if !unicode.IsPrint(r) || r == utf8.RuneError {
		return ' '
	}
	return r
}

// expand puts the pastes in the place of their labels.
func (k *keyboard) expand(line string) string { return strings.NewReplacer(k.pastes...).Replace(line) }
