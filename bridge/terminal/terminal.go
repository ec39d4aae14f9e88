// Package terminal is the platform for one person at a terminal, or
// for a script that pipes lines in.
package terminal

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/clip"
)

const (
	platformName = "terminal"
	local        = "local"
	maxLine      = 1 << 20   // bytes
	maxFile      = 256 << 10 // bytes of a file that is printed
	maxDownload  = 1 << 30   // bytes of a file that is saved
	// idleTime is how long the hub has to say that nothing is under way.
	idleTime = 100 * time.Millisecond
)

// A Terminal is a bridge.Platform and a bridge.Drafter with one private chat.
// Its exported fields may be changed before the hub is made.
type Terminal struct {
	// Name is the platform's name. Terminals with different names share no conversation.
	Name string
	// HistoryFile, if not "", keeps the lines that a person types for the next time.
	HistoryFile string
	// Downloads, if not "", is the folder for files that cannot be printed.
	Downloads string

	in   io.Reader
	idle func(context.Context) error
	// typed and watched say that a person is at the input and at the output.
	typed, watched, colour bool

	run    string // makes ids differ from those of earlier runs
	lastID atomic.Int64

	mu         sync.Mutex
	out        io.Writer
	editor     *editor           // while a person types; out is then this too
	menus      []menu            // oldest first
	cards      map[string]string // the text of each card that waits, by its id
	draft      string            // what has been printed of the answer being written
	working    string            // the id of the progress message, while there is one
	progress   string            // the last progress line shown
	progressAt time.Time
}

var (
	_ bridge.Platform = (*Terminal)(nil)
	_ bridge.Drafter  = (*Terminal)(nil)
)

// New returns a Terminal. idle must return once the hub has finished all
// its work and sent everything.
func New(in io.Reader, out io.Writer, idle func(ctx context.Context) error) *Terminal {
	t := &Terminal{Name: platformName, cards: map[string]string{}, in: in, out: out, idle: idle, typed: isTerminal(in),
		watched: isTerminal(out), run: rand.Text()}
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
		t.hint("") // This ends the line on which the terminal echoed ^C.
	}
	if working, waiting := t.unfinished(); waiting {
		t.hint("The card stays open. Next time, /status shows it again.")
	} else if working {
		t.hint("The agent goes on with this next time. /stop ends it.")
	}
	return err
}

// unfinished reports whether a run is seen to be at work, and whether a card waits.
func (t *Terminal) unfinished() (working, waiting bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.working != "", len(t.cards) > 0
}

func (t *Terminal) event(line string, in bridge.Inbox) bridge.Event {
	e := bridge.Event{ID: t.newID(), At: bridge.Address{Platform: t.Name, Chat: local, Private: true},
		From: bridge.User{ID: local}}
	if name, argument, ok := command(line, in); ok {
		e.Command, e.Text = name, argument
	} else if e.Tap = t.pick(line); e.Tap == nil {
		e.Text = line
	}
	return e
}

// command reads a line as a command, unless it is a sentence such as "/tmp is full".
func command(line string, in bridge.Inbox) (name, argument string, ok bool) {
	line, argument = clip.FirstWord(line)
	name, ok = strings.CutPrefix(strings.ToLower(line), "/")
	if !ok || name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
		return "", "", false
	}
	known := slices.ContainsFunc(in.Commands(), func(c bridge.Command) bool { return c.Name == name })
	return name, argument, known || argument == ""
}

// Traits has no paces: a terminal takes all that it is given.
func (t *Terminal) Traits() bridge.Traits {
	traits := bridge.Traits{Name: t.Name, MaxUpload: maxFile}
	if t.Downloads != "" {
		traits.MaxUpload = maxDownload
	}
	return traits
}

// Beside returns a writer to w for other output to the same screen, such as a log.
// While a person is typing, what it gets is printed above their line.
func (t *Terminal) Beside(w io.Writer) io.Writer { return beside{t, w} }

type beside struct {
	terminal *Terminal
	out      io.Writer
}

func (b beside) Write(p []byte) (int, error) {
	b.terminal.mu.Lock()
	defer b.terminal.mu.Unlock()
	if b.terminal.editor != nil && isTerminal(b.out) {
		return b.terminal.editor.Write(p)
	}
	return b.out.Write(p)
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
