package mcp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strings"

	"github.com/sayso/sayso/internal/child"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/wait"
)

var errExited = errors.New("it exited")

// A process is a running stdio server.
type process struct {
	stdin  io.WriteCloser
	stdout io.Reader
	gone   chan struct{}
	exit   error // set before gone closes
}

// start runs the server until c ends, which closes its stdin and then kills its group.
func (s *server) start(c *connection) (*process, error) {
	ctx, release := wait.Linger(c.life, grace)
	cmd := exec.CommandContext(ctx, s.entry.program)
	for _, arg := range s.entry.Args {
		cmd.Args = append(cmd.Args, string(arg))
	}
	cmd.Dir, cmd.Env = s.entry.Cwd, child.Environ(s.config.Environ)
	for name, value := range s.entry.Env {
		cmd.Env = append(cmd.Env, name+"="+string(value))
	}
	stdout, pipe := io.Pipe()
	lines, stderr := &boundedLines{to: pipe, overflow: c.end}, new(tail)
	cmd.Stdout, cmd.Stderr = lines, stderr
	stdin, err := cmd.StdinPipe()
	var awaitExit func() error
	if err == nil {
		awaitExit, err = child.Start(cmd)
	}
	if err != nil {
		release()
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf(`%w; install it, and keep its arguments in "args"`, err)
		}
		return nil, err
	}
	p := &process{stdin: stdin, stdout: stdout, gone: make(chan struct{})}
	s.workers.Go(func() {
		<-c.life.Done()
		_ = stdout.Close() // Otherwise the process could not be awaited while it has output that nobody reads.
	})
	s.workers.Go(func() {
		defer release()
		_ = awaitExit()
		_ = child.Kill(cmd.Process) // This ends any process that it left behind.
		said := secret.NewSet(s.entry.secrets...).Hide(string(*stderr))
		p.exit = fmt.Errorf("%w (%s) %s", errExited, cmd.ProcessState, strings.TrimSpace(clip.Tail(said, 500)))
		if lines.length > maxMessage {
			p.exit = errTooLong()
		}
		close(p.gone)
		_ = pipe.Close()
	})
	return p, nil
}

// exitError waits for the end of a process whose connection has ended.
func (p *process) exitError() error {
	<-p.gone
	return p.exit
}

func errTooLong() error { return fmt.Errorf("it sent a message of over %s", clip.Size(maxMessage)) }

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

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(len(*t)-4096, 0):]
	return len(p), nil
}
