package secret

import (
	"io"
	"strings"
)

// HideSoFar is Hide for a text that is still growing, or that was cut short. It
// leaves out an ending that could be the start of a secret.
func (s Set) HideSoFar(text string) string {
	values := s.values()
	hidden, _ := hide(values, text, 0, safeLength(values, text))
	return hidden
}

// safeLength gives the length of text without the longest ending that could grow into a secret.
func safeLength(values []string, text string) int {
	length := len(text)
	for _, v := range values {
		for i := max(len(text)-len(v)+1, 0); i < length; i++ {
			if text[i] == v[0] && strings.HasPrefix(v, text[i:]) {
				length = i
			}
		}
	}
	return length
}

// A Writer hides secrets in a stream, however its writes divide them. It is for one goroutine at a time.
type Writer struct {
	set Set
	to  io.Writer
	// held could be the start of a secret. A mark has already been written for its first marked bytes.
	held   string
	marked int
}

// Writer returns a Writer that passes the hidden text on to w. Call Flush after the last write.
func (s Set) Writer(w io.Writer) *Writer { return &Writer{set: s, to: w} }

// Write passes on all of p but an ending that could be the start of a secret.
func (w *Writer) Write(p []byte) (int, error) {
	values, text := w.set.values(), w.held+string(p)
	if err := w.pass(values, text, safeLength(values, text)); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Flush passes on what was held back.
func (w *Writer) Flush() error { return w.pass(w.set.values(), w.held, len(w.held)) }

func (w *Writer) pass(values []string, text string, length int) error {
	hidden, end := hide(values, text, w.marked, length)
	w.held, w.marked = text[length:], end-length
	if hidden == "" {
		return nil
	}
	_, err := io.WriteString(w.to, hidden)
	return err
}
