package mcp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/sandbox"
	"github.com/sayso/sayso/internal/wait"
)

const maxLastWords = 400 // bytes

var (
	errExited     = errors.New("it exited")
	errFilledDisk = errors.New("it was stopped, as it was filling the disk. " +
		"What it wrote is still there; free some space")
)

// A process is a running stdio server.
type process struct {
	stdin  io.WriteCloser
	stdout io.Reader
	gone   chan struct{}
	exit   error // set before gone closes
}

// start runs the server until c ends, which closes its stdin and then ends all its processes.
func (s *server) start(c *connection) (*process, error) {
	program, release, err := s.program()
	if err != nil {
		return nil, err
	}
	input, stdin, err := os.Pipe()
	if err != nil {
		release()
		return nil, err
	}
	stdout, pipe := io.Pipe()
	lines, stderr := &boundedLines{to: pipe, overflow: c.end}, new(tail)
	s.stderr.Store(stderr)
	program.Input, program.Output, program.Errors = input, lines, stderr
	p := &process{stdin: stdin, stdout: stdout, gone: make(chan struct{})}
	s.workers.Go(func() {
		<-c.life.Done()
		_ = stdout.Close() // Otherwise the process could not be awaited while it has output that nobody reads.
	})
	s.workers.Go(func() {
		defer release()
		ctx, cancel := wait.Linger(c.life, grace)
		defer cancel()
		var pool sandbox.Pool
		outcome, err := pool.Run(ctx, program)
		pool.Close()
		_ = input.Close()
		switch {
		case lines.length > maxMessage:
			p.exit = errTooLong()
		case outcome.Exceeded == sandbox.Disk:
			p.exit = errFilledDisk
		case err != nil:
			p.exit = fmt.Errorf("%w (%w)", errExited, err)
		default:
			p.exit = fmt.Errorf("%w (exit status %d)", errExited, outcome.Status)
		}
		close(p.gone)
		_ = pipe.Close()
	})
	return p, nil
}

// lastWords returns the end of what the server's latest process has written to its stderr, on one line.
func (s *server) lastWords() string {
	stderr := s.stderr.Load()
	if stderr == nil {
		return ""
	}
	var kept []string
	for line := range strings.Lines(ansi.Strip(s.config.Secrets.Hide(stderr.String()))) {
		// Node.js and Java print their stack after the error, and it would crowd that out.
		if !strings.HasPrefix(strings.TrimSpace(line), "at ") {
			kept = append(kept, line)
		}
	}
	words := clip.OneLine(strings.Join(kept, " "))
	if len(words) <= maxLastWords {
		return words
	}
	return "…" + clip.Tail(words, maxLastWords)
}

// exitError waits for the end of a process whose connection has ended.
func (p *process) exitError() error {
	<-p.gone
	return p.exit
}

func errTooLong() error { return fmt.Errorf("it sent a message of over %s", human.Size(maxMessage)) }

// boundedLines keeps an endless line from filling the memory.
type boundedLines struct {
	to       io.Writer
	overflow func()
	length   int
}

func (b *boundedLines) Write(p []byte) (int, error) {
	b.length += len(p)
	if b.length > maxMessage {
		b.overflow()
		return 0, errTooLong()
	}
	if i := bytes.LastIndexByte(p, '\n'); i >= 0 {
		b.length = len(p) - i
	}
	return b.to.Write(p)
}

// A tail keeps the end of what is written to it. It is safe for concurrent use.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(len(t.text)-4096, 0):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
