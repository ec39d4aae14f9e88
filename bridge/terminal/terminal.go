// Package terminal is the bridge's platform for one person at a terminal, or
// for a script that pipes lines in.
package terminal

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"golang.org/x/term"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/clip"
)

const (
	platformName = "terminal"
	local        = "local"
	maxLine      = 1 << 20   // bytes
	maxFile      = 256 << 10 // bytes; a file can only be printed
	// pasteGap is less than a person needs for a line, so lines that close were pasted together.
	pasteGap = 30 * time.Millisecond
)

// A Terminal is a bridge.Platform and a bridge.Drafter with one private chat.
type Terminal struct {
	in   io.Reader
	idle func(context.Context) error
	// typed and watched say that a person is at the input and at the output.
	typed, watched, colour bool

	run    string // makes ids differ from those of earlier runs
	lastID atomic.Int64

	mu         sync.Mutex
	out        io.Writer
	menus      []menu // oldest first
	card       menu   // the one that waits, even if it was left behind
	draft      string // what has been printed of the answer being written
	working    string // the id of the progress message, while there is one
	progress   string // the last progress line shown
	progressAt time.Time
}

var (
	_ bridge.Platform = (*Terminal)(nil)
	_ bridge.Drafter  = (*Terminal)(nil)
)

// New returns a Terminal. idle must return once the bridge has finished all
// its work and sent everything.
func New(in io.Reader, out io.Writer, idle func(ctx context.Context) error) *Terminal {
	t := &Terminal{in: in, out: out, idle: idle, typed: isTerminal(in), watched: isTerminal(out), run: rand.Text()}
	t.colour = t.watched && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return t
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func (t *Terminal) newID() string { return fmt.Sprintf("%s-%d", t.run, t.lastID.Add(1)) }

// Run hands each line to in. At the end of the input, it waits for the answers
// and returns nil. Lines that nobody types are taken one at a time, so that a
// script can answer a card.
func (t *Terminal) Run(ctx context.Context, in bridge.Inbox) error {
	err := t.converse(ctx, in)
	if ctx.Err() != nil {
		err = nil  // it failed because it was told to end
		t.hint("") // ends the line of the ^C
	}
	if working, waiting := t.unfinished(); waiting {
		t.hint("The card stays open. Next time, /status shows it again.")
	} else if working {
		t.hint("The agent goes on with this next time. /stop ends it.")
	}
	return err
}

func (t *Terminal) converse(ctx context.Context, in bridge.Inbox) error {
	t.hint("Type a message, or /help. /stop interrupts the agent, and Ctrl-D leaves.\n")
	scanner := bufio.NewScanner(t.in)
	scanner.Buffer(nil, maxLine)
	lines := make(chan string)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// A read cannot be interrupted, so the last may outlive ctx until the input or the process ends.
	go func() {
		for scanner.Scan() {
			select {
			case lines <- scanner.Text():
			case <-ctx.Done():
				return
			}
		}
		close(lines)
	}()
	for {
		select {
		case <-ctx.Done():
			return nil
		case line, more := <-lines:
			if !more {
				if working, _ := t.unfinished(); working {
					t.hint("Waiting for the answer. Ctrl-C leaves at once.")
				}
				return errors.Join(inputError(scanner.Err()), t.idle(ctx))
			}
			if t.typed {
				line = withPaste(line, lines)
			}
			if err := t.take(ctx, in, line); err != nil {
				return err
			}
		}
	}
}

// withPaste adds to first the lines that follow it at once, up to maxLine bytes.
func withPaste(first string, lines <-chan string) string {
	text := []byte(first)
	for len(text) < maxLine {
		select {
		case line, more := <-lines:
			if !more {
				return string(text)
			}
			text = append(append(text, '\n'), line...)
		case <-time.After(pasteGap):
			return string(text)
		}
	}
	return string(text)
}

func (t *Terminal) take(ctx context.Context, in bridge.Inbox, line string) error {
	line = strings.TrimSpace(strings.ToValidUTF8(strings.TrimPrefix(line, "\uFEFF"), "\uFFFD"))
	if line == "" {
		return nil
	}
	if err := in.Accept(t.event(line, in)); err != nil {
		return fmt.Errorf("storing the message: %w", err)
	}
	if t.typed {
		return nil
	}
	return t.idle(ctx)
}

// unfinished reports whether a run is seen to be at work, and whether a card waits.
func (t *Terminal) unfinished() (working, waiting bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.working != "", t.card.id != ""
}

func inputError(err error) error {
	if errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("a line is over %s; put long text in a file in the workspace", clip.Size(maxLine))
	}
	return err
}

func (t *Terminal) event(line string, in bridge.Inbox) bridge.Event {
	e := bridge.Event{ID: t.newID(), At: bridge.Address{Platform: platformName, Chat: local, Private: true}, From: bridge.User{ID: local}}
	if name, argument, ok := command(line, in); ok {
		e.Command, e.Text = name, argument
	} else if e.Tap = t.pick(line); e.Tap == nil {
		e.Text = line
	}
	return e
}

// command reads a line as a command, unless it is a sentence such as "/tmp is full".
func command(line string, in bridge.Inbox) (name, argument string, ok bool) {
	if i := strings.IndexFunc(line, unicode.IsSpace); i >= 0 {
		line, argument = line[:i], strings.TrimSpace(line[i:])
	}
	name, ok = strings.CutPrefix(strings.ToLower(line), "/")
	if !ok || name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
		return "", "", false
	}
	known := slices.ContainsFunc(in.Commands(), func(c bridge.Command) bool { return c.Name == name })
	return name, argument, known || argument == ""
}

// Traits has no paces: a terminal takes all that it is given.
func (*Terminal) Traits() bridge.Traits {
	return bridge.Traits{Name: platformName, MaxUpload: maxFile}
}

// Health never fails.
func (*Terminal) Health() error { return nil }

// Split leaves Markdown whole, so a card shows all its details, however long.
func (*Terminal) Split(markdown string) []string {
	if strings.TrimSpace(markdown) == "" {
		return nil
	}
	return []string{markdown}
}

// Typing shows nothing.
func (*Terminal) Typing(context.Context, bridge.Address) error { return nil }

// Download fails, as no event of a terminal has a file.
func (*Terminal) Download(context.Context, string) (io.ReadCloser, error) {
	return nil, fmt.Errorf("a terminal has no attachments: %w", bridge.ErrRefused)
}
