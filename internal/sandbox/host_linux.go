package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"github.com/sayso/sayso/internal/fspath"
)

// spareThreads is how many a supervisor starts ahead of need. A program may use up
// all that the container allows, and Go ends a program that cannot make one.
const spareThreads = 5

// A host is what a supervisor knows of the limits that its programs share with Sayso.
type host struct {
	oomScore *os.File // this process's oom_score_adj, or nil
	ownScore []byte
	ceilings []ceiling
}

// A ceiling is a cgroup's limit on processes and threads.
type ceiling struct {
	dir string
	max int
}

func newHost() *host {
	h := &host{}
	if self, err := procfs.Self(); err == nil {
		groups, _ := self.Cgroups()
		h.ceilings = findCeilings("/sys/fs/cgroup", groups)
	}
	h.ownScore, _ = os.ReadFile("/proc/self/oom_score_adj")
	h.oomScore, _ = os.OpenFile("/proc/self/oom_score_adj", os.O_WRONLY, 0)
	// This process's memory holds the secrets of earlier programs, so no later one may read it. Landlock
	// alone would allow that for a moment, as the thread that starts a program shares its confinement.
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	startSpareThreads()
	return h
}

// startSpareThreads holds several threads at once, which makes Go create them. It keeps them afterwards.
func startSpareThreads() {
	var locked, released sync.WaitGroup
	locked.Add(spareThreads)
	for range spareThreads {
		released.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			locked.Done()
			locked.Wait()
		})
	}
	released.Wait()
}

// launch starts a program so that it, and not Sayso, is the one to suffer from a shortage.
func (h *host) launch(cmd *exec.Cmd, start func(*exec.Cmd) error) error {
	// The program inherits this score, which makes it the kernel's first choice when memory runs out.
	_, _ = h.oomScore.WriteString("1000")
	err := start(cmd)
	_, _ = h.oomScore.Write(h.ownScore)
	if err != nil {
		return err
	}
	// All of a user's processes count against one limit, so the program's is set lower than Sayso's.
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NPROC, &limit) == nil && limit.Cur != unix.RLIM_INFINITY {
		most := forPrograms(limit.Cur)
		_ = unix.Prlimit(cmd.Process.Pid, unix.RLIMIT_NPROC, &unix.Rlimit{Cur: most, Max: most}, nil)
	}
	return nil
}

// forPrograms is the part of a shared limit on processes that programs may use.
// An eighth, up to 256, is kept for Sayso.
func forPrograms[N int | uint64](limit N) N { return limit - min(limit/8, 256) }

// nearlyFull reports whether the container or service has begun to use the processes that are kept for Sayso.
func (h *host) nearlyFull() bool {
	for _, c := range h.ceilings {
		if readNumber(filepath.Join(c.dir, "pids.current")) > forPrograms(c.max) {
			return true
		}
	}
	return false
}

// findCeilings looks at this process's cgroup and those above it, in either version of the hierarchy.
func findCeilings(mount string, groups []procfs.Cgroup) (all []ceiling) {
	for _, group := range groups {
		controllers := strings.Join(group.Controllers, ",")
		if controllers != "" && controllers != "pids" {
			continue
		}
		top := filepath.Join(mount, controllers)
		for dir := filepath.Join(top, group.Path); fspath.Inside(dir, top); dir = filepath.Dir(dir) {
			if most := readNumber(filepath.Join(dir, "pids.max")); most > 0 {
				all = append(all, ceiling{dir, most})
			}
		}
	}
	return all
}

// readNumber returns 0 for a file that is missing or holds a word.
func readNumber(path string) int {
	text, _ := os.ReadFile(path)
	n, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return n
}
