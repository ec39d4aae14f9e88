// Package sandbox runs a program under a supervisor, which is this binary
// executed again. The supervisor has the kernel confine the program, and ends
// everything that the program started as soon as it exits, is cancelled, or
// Sayso dies.
//
// The supervisor's standard input carries the Job and then stays open. Its end
// is the signal to stop, and the one signal that kill -9 cannot suppress.
package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"

	"github.com/sayso/sayso/internal/child"
)

// superviseFlag is the supervisor's only argument.
const superviseFlag = "-sayso-supervise"

// A Job is one run of a program.
type Job struct {
	Argv  []string
	Dir   string
	Env   []string
	Stdin []byte
	// Limits is nil for a program that is not confined.
	Limits *Limits
}

// Limits is what a confined program may reach, besides reading the system's
// folders and writing a temporary folder of its own. All paths are absolute.
type Limits struct {
	Read  []string // may be read and executed
	Write []string // may be changed too
	// Hidden paths are cut out of everything that contains them. A path in Read
	// or Write that lies strictly inside a hidden one stays usable.
	Hidden []string
	// Frozen paths are cut out of Write in the same way, but stay readable.
	Frozen  []string
	Network bool
	// MaxABI, if set, forgoes what later versions of Landlock offer.
	MaxABI int
}

// Run runs the job, writes its output and error streams to out, and returns its
// exit status. A job that cannot be started says why on out, with status 126.
func Run(ctx context.Context, job Job, out io.Writer) (status int, err error) {
	self, err := child.Self()
	if err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(ctx, self, superviseFlag)
	cmd.Env = append([]string{}, job.Env...)
	cmd.Stdout, cmd.Stderr = out, out
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	child.Detach(cmd)
	cmd.Cancel = lifeline.Close
	cmd.WaitDelay = 3 * time.Second
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("cannot start the command: %w", err)
	}
	_ = json.NewEncoder(lifeline).Encode(job) // a supervisor that got no job fails, and Wait reports it
	err = cmd.Wait()
	if ctx.Err() != nil && err != nil {
		return 0, context.Cause(ctx)
	}
	if cmd.ProcessState != nil && cmd.ProcessState.Exited() {
		return cmd.ProcessState.ExitCode(), nil
	}
	return 0, errors.Join(errors.New("the command was killed from outside"), err)
}
