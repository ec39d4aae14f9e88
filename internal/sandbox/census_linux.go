package sandbox

import (
	"bytes"
	"fmt"
	"iter"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

const (
	// censusInterval is well under the 200 ms for which Go retries when it cannot make a thread.
	censusInterval = 40 * time.Millisecond
	// A program with manyThreads gets the lowest priority, or it would starve the watch and Sayso.
	manyThreads = 128
	// A program with under fewThreads is not the reason why a container is full, and is spared.
	fewThreads = 24
)

// A process is what /proc/PID/stat says of one.
type process struct {
	proc               procfs.Proc
	pid, parent, group int
	threads            int
	resident           int64 // bytes, including those that it shares
	reaped             int   // a count that grows whenever it collects a child that has ended
}

// readProcess returns the zero process for one that is gone.
func readProcess(pid int) process {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return process{}
	}
	stat, err := proc.Stat()
	if err != nil {
		return process{}
	}
	return process{proc: proc, pid: pid, parent: stat.PPID, group: stat.PGRP, reaped: int(stat.CMinFlt),
		threads: stat.NumThreads, resident: int64(stat.RSS) * int64(os.Getpagesize())}
}

// throughLiveThread describes a process by another of its threads if the first has
// ended, since /proc then shows no memory or files under the process's own number.
func (p process) throughLiveThread() process {
	if p.resident == 0 && p.threads > 1 {
		threads, _ := procfs.AllThreads(p.pid)
		for _, thread := range threads {
			if live := readProcess(thread.PID); live.resident > 0 && live.group > 0 {
				return live
			}
		}
	}
	return p
}

// A census finds and measures the descendants of this process. It is made for being repeated.
type census struct {
	host *host
	// ours remembers which processes descend from this one. That never changes,
	// so the machine's other processes are read only once.
	ours map[int]bool
}

func (h *host) newCensus(int) *census { return &census{host: h} }

// processes yields the descendants that live now.
func (c *census) processes() iter.Seq[process] {
	return func(yield func(process) bool) {
		all, _ := procfs.AllProcs()
		// A number that is gone is forgotten, since the kernel may give it to another process.
		known := c.ours
		c.ours = make(map[int]bool, len(all))
		for _, proc := range all {
			if ours, ok := known[proc.PID]; ok {
				c.ours[proc.PID] = ours
			}
		}
		for _, proc := range all {
			if ours, ok := c.ours[proc.PID]; ok && !ours {
				continue
			}
			// A process that is being reaped has no group, and a signal to group 0 would hit this one.
			if p := readProcess(proc.PID); c.isOurs(p) && p.group > 0 && !yield(p.throughLiveThread()) {
				return
			}
		}
	}
}

// isOurs reports whether p descends from this process. If an ancestor has just exited, it decides next time.
func (c *census) isOurs(p process) bool {
	if p.pid == 0 {
		return false
	}
	ours, known := c.ours[p.parent]
	switch {
	case p.parent == os.Getpid():
		ours, known = true, true
	case p.parent <= 1:
		ours, known = false, true
	case !known:
		ours = c.isOurs(readProcess(p.parent))
		_, known = c.ours[p.parent]
	}
	if known {
		c.ours[p.pid] = ours
	}
	return ours
}

// exceeds names what the program uses more of than it may, if anything.
func (c *census) exceeds(b Budget) Resource {
	var all []process
	var threads int
	var resident int64
	for p := range c.processes() {
		all = append(all, p)
		threads += p.threads
		resident += p.resident
		if threads >= manyThreads {
			_ = unix.Setpriority(unix.PRIO_PGRP, p.group, 19)
		}
		if b.Processes > 0 && threads > b.Processes {
			return Processes
		}
	}
	if threads >= fewThreads && c.host.nearlyFull() {
		return SharedProcesses
	}
	// Resident memory counts shared pages many times over, but is cheap to read.
	// The exact figure is worked out only once this one is over the limit.
	if b.Memory == 0 || resident <= b.Memory {
		return ""
	}
	var used int64
	for _, p := range all {
		used += p.memory()
	}
	if used > b.Memory {
		return Memory
	}
	return ""
}

// memory is the process's share of the pages that no file on disk backs.
func (p process) memory() int64 {
	rollup, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", p.pid))
	if err != nil || !bytes.Contains(rollup, []byte("Pss_Anon:")) {
		return readProcess(p.pid).resident
	}
	kilobytes := func(name string) int64 { return procField(rollup, name, 10) }
	return (kilobytes("Pss_Anon") + kilobytes("Pss_Shmem") + kilobytes("SwapPss")) << 10
}

// namelessBytes adds up the program's open files that are in no folder: deleted ones, and those kept in memory.
func (c *census) namelessBytes() (total int64) {
	type identity struct{ device, inode uint64 }
	seen := map[identity]bool{}
	for p := range c.processes() {
		for _, path := range p.openFiles() {
			var file syscall.Stat_t
			if syscall.Stat(path, &file) != nil || file.Nlink > 0 {
				continue
			}
			//nolint:unconvert // The type differs between processors.
			if id := (identity{uint64(file.Dev), file.Ino}); !seen[id] {
				seen[id] = true
				total += file.Blocks * 512
			}
		}
	}
	return total
}

// openFiles gives the links in /proc that lead to the files which p has open.
func (p process) openFiles() (links []string) {
	descriptors, _ := p.proc.FileDescriptors()
	for _, fd := range descriptors {
		links = append(links, fmt.Sprintf("/proc/%d/fd/%d", p.pid, fd))
	}
	return links
}

// procField returns the number on a line such as "SwapPss: 12 kB", or 0 if there
// is no such line. It is for the fields that procfs leaves out.
func procField(text []byte, name string, base int) int64 {
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == name+":" {
			n, _ := strconv.ParseInt(fields[1], base, 64)
			return n
		}
	}
	return 0
}
