package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/sayso/sayso/internal/child"
)

// cannotStart is the status with which shells report the same.
const cannotStart = 126

// Supervise returns at once, unless Run started this process. Then it does the job and exits.
func Supervise() {
	if len(os.Args) != 2 || os.Args[1] != superviseFlag {
		return
	}
	status, err := supervise()
	if err != nil {
		fmt.Fprintln(os.Stderr, "sayso: cannot start the command:", err)
		status = cannotStart
	}
	os.Exit(status)
}

func supervise() (int, error) {
	var job Job
	if err := json.NewDecoder(os.Stdin).Decode(&job); err != nil {
		return 0, err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, orphaned := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		orphaned()
	}()
	if err := adoptDescendants(); err != nil {
		return 0, err
	}

	temp := makeTemp()
	defer removeTemp(temp)
	start := (*exec.Cmd).Start
	if job.Limits != nil {
		view := newView(*job.Limits, temp)
		view.furnish(temp)
		start = view.start
	}

	cmd := exec.Command(job.Argv[0], job.Argv[1:]...)
	cmd.Dir = job.Dir
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if len(job.Stdin) > 0 {
		cmd.Stdin = bytes.NewReader(job.Stdin)
	}
	child.Detach(cmd)
	if err := start(cmd); err != nil {
		return 0, err
	}
	context.AfterFunc(ctx, func() { _ = child.Kill(cmd.Process) })
	defer endDescendants()
	return await(cmd)
}

// makeTemp makes the job's temporary folder, or returns "" if nowhere is
// writable. A read-only container still has /dev/shm.
func makeTemp() string {
	for _, parent := range []string{os.TempDir(), "/dev/shm"} {
		if temp, err := os.MkdirTemp(parent, "sayso-command-"); err == nil {
			_ = os.Setenv("TMPDIR", temp)
			return temp
		}
	}
	return ""
}

// removeTemp also removes folders that were made read-only, as Go's module cache is.
func removeTemp(temp string) {
	if os.RemoveAll(temp) == nil {
		return
	}
	_ = filepath.WalkDir(temp, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(temp)
}
