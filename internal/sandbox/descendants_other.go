//go:build unix && !linux

package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/child"
)

// These systems cannot follow a process that leaves its group.

// censusInterval is long, because each census runs ps.
const censusInterval = 500 * time.Millisecond

func adoptDescendants(Budget) error { return nil }

// endDescendants kills the program's group, and reports whether anything was left in it.
func endDescendants(leader *os.Process) (left, gone bool) { return child.Kill(leader) == nil, true }

// A census measures the program's process group.
type census struct{ group int }

func (*host) newCensus(leader int) *census { return &census{leader} }

// exceeds names what the program uses more of than it may, if anything. Threads are not counted.
func (c *census) exceeds(b Budget) Resource {
	// The supervisor may reap ps before this call can, which is an error that leaves the output whole.
	table, _ := exec.Command("/bin/ps", "-A", "-o", "pgid=", "-o", "rss=").Output()
	var processes int
	var resident int64
	for line := range strings.Lines(string(table)) {
		var group int
		var kilobytes int64
		if _, err := fmt.Sscan(line, &group, &kilobytes); err == nil && group == c.group {
			processes, resident = processes+1, resident+kilobytes<<10
		}
	}
	switch {
	case b.Processes > 0 && processes > b.Processes:
		return Processes
	case b.Memory > 0 && resident > b.Memory:
		return Memory
	}
	return ""
}

func (*census) namelessBytes() int64 { return 0 }
