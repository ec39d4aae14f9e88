package terminal

import (
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/sayso/sayso/bridge"
)

// editorLimit is the length at which term.Terminal drops further keys.
const editorLimit = 4096

// An editor is a person's prompt, with line editing and history. What is written to it appears above the prompt.
type editor struct {
	lines    *term.Terminal
	keys     *keyboard
	history  *history
	commands []bridge.Command
	send     func(input) bool

	in, screen *os.File
	cooked     *term.State
}

// newEditor takes over the terminal. It returns nil if there is none, or one that cannot move its cursor.
func (t *Terminal) newEditor(commands []bridge.Command, send func(input) bool) *editor {
	if !isTerminal(t.in) || !isTerminal(t.out) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	e := &editor{in: t.in.(*os.File), screen: t.out.(*os.File), commands: commands, send: send,
		history: loadHistory(t.HistoryFile)}
	var err error
	if e.cooked, err = term.MakeRaw(int(e.in.Fd())); err != nil {
		return nil
	}
	e.keys = newKeyboard(e.in, t.hint)
	e.lines = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{e.keys, e.screen}, t.paint(bold, ">")+" ")
	e.lines.History, e.lines.AutoCompleteCallback = e.history, e.handleKey
	e.lines.SetBracketedPasteMode(true)
	return e
}

func (e *editor) run() {
	for {
		line, err := e.lines.ReadLine()
		text := e.keys.expand(line)
		if text == line { // A line with a paste is not saved, since its label would mean nothing next time.
			e.history.save(line)
		}
		if !e.send(input{line: text, err: err}) {
			return
		}
	}
}

// handleKey sees each key that the editor has no use of its own for. It returns the changed line, if it changes it.
func (e *editor) handleKey(line string, at int, key rune) (changed string, changedAt int, ok bool) {
	e.fit()
	switch {
	case key == interruptKey:
		e.send(input{interrupt: true, line: line})
		return "", 0, true
	case key == '\t':
		line = e.complete(line)
		return line, len(line), true
	case unicode.IsPrint(key) && utf8.RuneCountInString(line) == editorLimit:
		return line[:at] + string(key) + line[at:], at + utf8.RuneLen(key), true
	}
	return "", 0, false
}

// complete finishes the name of a command, if only one starts that way.
func (e *editor) complete(line string) string {
	var matches []string
	for _, c := range e.commands {
		if line != "" && strings.HasPrefix("/"+c.Name, line) {
			matches = append(matches, "/"+c.Name+" ")
		}
	}
	if len(matches) != 1 {
		return line
	}
	return matches[0]
}

// fit follows the window's size.
func (e *editor) fit() {
	if width, height, err := term.GetSize(int(e.screen.Fd())); err == nil && width > 0 {
		_ = e.lines.SetSize(width, height)
	}
}

func (e *editor) Write(p []byte) (int, error) {
	e.fit()
	return e.lines.Write(p)
}

// close takes the prompt away, and gives the terminal back as it was.
func (e *editor) close() {
	e.lines.SetPrompt("")
	_, _ = e.lines.Write(nil)
	e.lines.SetBracketedPasteMode(false)
	_ = term.Restore(int(e.in.Fd()), e.cooked)
}
