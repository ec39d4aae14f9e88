package terminal

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/human"
)

// An input is one thing that came from the keyboard or the script.
type input struct {
	line      string
	interrupt bool  // Ctrl-C, which threw line away
	err       error // io.EOF at the end
}

func (t *Terminal) converse(ctx context.Context, in bridge.Inbox) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	inputs, closeInput := t.openInput(ctx, in)
	defer closeInput()
	for warned := false; ; {
		var next input
		select {
		case <-ctx.Done():
			return nil
		case next = <-inputs:
		}
		line := strings.TrimSpace(strings.ToValidUTF8(strings.TrimPrefix(next.line, "\uFEFF"), "\uFFFD"))
		switch {
		case next.err != nil:
			closeInput()
			return t.finish(ctx, next.err)
		case next.interrupt && t.busy(ctx):
			line = "/stop"
		case next.interrupt && line != "":
			warned = false
			continue
		case next.interrupt && warned, t.isFarewell(line):
			return nil
		case next.interrupt:
			t.hint("Nothing is running. To leave, press Ctrl-C again, or type exit.")
		}
		warned = next.interrupt && line == ""
		if err := t.take(ctx, in, line); err != nil {
			return err
		}
	}
}

// openInput starts reading: through a line editor for a person, and line by line otherwise.
// A read cannot be interrupted, so the last may outlive ctx until the input or the process ends.
func (t *Terminal) openInput(ctx context.Context, in bridge.Inbox) (inputs <-chan input, closeInput func()) {
	received := make(chan input)
	send := func(next input) bool {
		select {
		case received <- next:
			return next.err == nil
		case <-ctx.Done():
			return false
		}
	}
	e := t.newEditor(in.Commands(), send)
	if e == nil {
		t.hint("Type a message, or /help. /stop interrupts the agent, and Ctrl-D leaves.\n")
		go t.readLines(send)
		return received, func() {}
	}
	t.mu.Lock()
	screen := t.out
	t.out, t.editor = e, e
	t.mu.Unlock()
	t.hint("Type a message, or /help. Ctrl-C stops the agent, and exit leaves.\n")
	go e.run()
	return received, sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		e.close()
		t.out, t.editor = screen, nil
	})
}

// readLines serves a script, or a terminal that cannot have the editor.
func (t *Terminal) readLines(send func(input) bool) {
	scanner := bufio.NewScanner(t.in)
	scanner.Buffer(nil, maxLine)
	for scanner.Scan() {
		if !send(input{line: scanner.Text()}) {
			return
		}
	}
	send(input{err: cmp.Or(scanner.Err(), io.EOF)})
}

// finish waits for the answers to all that was said before the input ended with cause.
func (t *Terminal) finish(ctx context.Context, cause error) error {
	if working, _ := t.unfinished(); working {
		t.hint("Waiting for the answer. Ctrl-C leaves at once.")
	}
	switch {
	case errors.Is(cause, io.EOF):
		cause = nil
	case errors.Is(cause, bufio.ErrTooLong):
		cause = fmt.Errorf("a line is over %s; put long text in a file in the workspace", human.Size(maxLine))
	}
	return errors.Join(cause, t.idle(ctx))
}

// busy reports whether there is a run to stop, which may be waiting at a card.
func (t *Terminal) busy(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, idleTime)
	defer cancel()
	_, waiting := t.unfinished()
	return waiting || t.idle(ctx) != nil
}

// isFarewell knows the words for leaving, unless one of them is on offer as a choice.
func (t *Terminal) isFarewell(line string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	offered := len(t.menus) > 0 && t.menus[len(t.menus)-1].find(line) >= 0
	return !offered && slices.Contains([]string{"exit", "quit", "/exit", "/quit"}, strings.ToLower(line))
}

func (t *Terminal) take(ctx context.Context, in bridge.Inbox, line string) error {
	if line == "" {
		return nil
	}
	if t.tooSoon(line) {
		t.hint("Another card has just arrived. Read it, and choose again.")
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
