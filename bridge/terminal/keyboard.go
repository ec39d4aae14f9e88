package terminal

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/textfile"
)

const (
	// maxInline is the most bytes of a pasted line that go into the editor. A label stands in for a longer one.
	maxInline = 1000

	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	ctrlC, escape        = "\x03", "\x1b"
	// interruptKey stands for Ctrl-C, which term.Terminal would take for the end of the input.
	interruptKey = '\a'
)

// A keyboard is the editor's input. The editor holds one short line, so the
// keyboard keeps a long paste itself, and types a label in its place.
type keyboard struct {
	in     *bufio.Reader
	warn   func(string)
	keys   strings.Reader // not yet read
	pastes []string       // each label, and then its text
}

func newKeyboard(in io.Reader, warn func(string)) *keyboard {
	return &keyboard{in: bufio.NewReader(in), warn: warn}
}

func (k *keyboard) Read(p []byte) (int, error) {
	for k.keys.Len() == 0 {
		key, _, err := k.in.ReadRune()
		if err != nil {
			return 0, err
		}
		k.keys.Reset(k.translate(key))
	}
	return k.keys.Read(p)
}

// translate returns what the editor gets for a key, or for the paste that the key begins.
func (k *keyboard) translate(key rune) string {
	switch string(key) {
	case ctrlC:
		return string(interruptKey)
	case string(interruptKey):
		return ""
	case string(utf8.RuneError): // The editor would wait for the rest of the character.
		return "?"
	case escape:
		alone := k.in.Buffered() == 0
		if rest := pasteStart[len(escape):]; k.comes(rest) {
			_, _ = k.in.Discard(len(rest))
			return k.paste(k.readPaste())
		}
		if alone && !k.comes("[") { // The editor would take the next key for a part of this one.
			return ""
		}
	}
	return string(key)
}

// comes reports whether the input goes on with text. It waits for no byte after the first that differs.
func (k *keyboard) comes(text string) bool {
	for n := 1; n <= len(text); n++ {
		if next, _ := k.in.Peek(n); string(next) != text[:n] {
			return false
		}
	}
	return true
}

// readPaste takes all of a paste, but keeps little more than maxLine bytes.
// Ctrl-C gives it up, or a terminal that never ends a paste would leave no way out.
func (k *keyboard) readPaste() string {
	var text []byte
	for !k.comes(pasteEnd) {
		next, err := k.in.ReadByte()
		if err != nil || next == ctrlC[0] && k.in.Buffered() == 0 {
			return ""
		}
		if len(text) <= maxLine {
			text = append(text, next)
		}
	}
	_, _ = k.in.Discard(len(pasteEnd))
	return string(text)
}

// paste returns the keys that stand for pasted text: the text itself if it is one plain line, or else a label.
func (k *keyboard) paste(text string) string {
	if len(text) > maxLine {
		k.warn("That paste is over " + human.Size(maxLine) + ", so it was left out. " +
			"Put long text in a file in the workspace.")
		return ""
	}
	text = textfile.UnixLineEnds(strings.ToValidUTF8(text, "\uFFFD"))
	unfit := func(r rune) bool { return unicode.IsControl(r) || r == utf8.RuneError }
	if line := strings.TrimSuffix(text, "\n"); len(line) <= maxInline && !strings.ContainsFunc(line, unfit) {
		return line
	}
	start := clip.Line(strings.Map(printable, text[:min(len(text), 100)]), 24)
	label := fmt.Sprintf("[paste %d: %s, %s]", len(k.pastes)/2+1, start, human.Size(int64(len(text))))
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
