//go:build unix

package child

import (
	"errors"
	"os"
	"syscall"
)

// Kill ends the process group of an isolated command.
func Kill(p *os.Process) error {
	err := syscall.Kill(-p.Pid, syscall.SIGKILL)
	if errors.Is(err, syscall.ESRCH) {
		return os.ErrProcessDone
	}
	return err
}
