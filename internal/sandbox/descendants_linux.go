package sandbox

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sayso/sayso/internal/child"
)

// adoptDescendants makes orphans children of this process, so that leaving the
// process group is no escape.
func adoptDescendants(Budget) error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// endDescendants kills what is left of a program whose leader has exited. It reports
// whether anything was, and whether all is gone now. It gives up after two
// seconds, on a process that is stuck in the kernel or became another user's.
func endDescendants(leader *os.Process) (left, gone bool) {
	var c census
	for deadline := time.Now().Add(2 * time.Second); time.Now().Before(deadline); {
		pid, err := unix.Wait4(-1, nil, unix.WNOHANG, nil)
		if errors.Is(err, unix.ECHILD) {
			return left, true
		}
		if pid > 0 {
			continue
		}
		if !left {
			left = true
			_ = child.Kill(leader)
		}
		// A whole group is killed in one step, however fast its members multiply.
		for p := range c.processes() {
			_ = unix.Kill(-p.group, unix.SIGKILL)
			_ = unix.Kill(p.pid, unix.SIGKILL)
		}
		time.Sleep(time.Millisecond)
	}
	return left, false
}
