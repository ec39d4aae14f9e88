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
	maxLine      = 1 << 20 // bytes
	maxUpload    = 50 << 20
)

// A Terminal is a bridge.Platform with one private chat.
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
	progress   string // the last progress line shown
	progressAt time.Time
}

var _ bridge.Platform = (*Terminal)(nil)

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
		return nil //nolint:nilerr // it failed because it was told to end
	}
	return err
}

func (t *Terminal) converse(ctx context.Context, in bridge.Inbox) error {
	if t.typed && t.watched {
		if err := t.remark("Type a message, or /help. Ctrl-C leaves."); err != nil {
			return err
		}
	}
	scanner := bufio.NewScanner(t.in)
	scanner.Buffer(nil, maxLine)
	for {
		// A read cannot be interrupted, so the last may outlive ctx until the input or the process ends.
		scanned := make(chan bool, 1)
		go func() { scanned <- scanner.Scan() }()
		select {
		case <-ctx.Done():
			return nil
		case more := <-scanned:
			if !more {
				return errors.Join(inputError(scanner.Err()), t.idle(ctx))
			}
		}
		line := strings.TrimSpace(strings.ToValidUTF8(strings.TrimPrefix(scanner.Text(), "\uFEFF"), "\uFFFD"))
		if line == "" {
			continue
		}
		if err := in.Accept(t.event(line, in)); err != nil {
			return fmt.Errorf("storing the message: %w", err)
		}
		if !t.typed {
			if err := t.idle(ctx); err != nil {
				return err
			}
		}
	}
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
	return bridge.Traits{Name: platformName, MaxUpload: maxUpload}
}

// Health never fails.
func (*Terminal) Health() error { return nil }

// Split leaves Markdown whole.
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
