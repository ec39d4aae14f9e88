package shell

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/child"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/sandbox"
	"github.com/sayso/sayso/tools"
)

// cacheFactor times the limit on temporary files is the most that a workspace's caches may hold.
const cacheFactor = 4

// A launch is a program ready to run.
type launch struct {
	argv       []string
	stdin      []byte
	files      []string // that it needs to read, wherever they are
	secrets    []string // the names of those that it gets
	timeout    int      // seconds; 0 is none
	background bool
	custom     bool // it is a custom tool, whose time, secrets and background the model cannot choose
	access     access
	// plainReader says that it is known to write nothing, so a failure is seldom the confinement's doing.
	plainReader bool
	// toApprove completes "If that is why it failed, …" with the way to a run with approval.
	toApprove string
}

// An ending is how a launch ended.
type ending struct {
	sandbox.Outcome
	timedOut bool
	home     home
}

// failed reports whether the program did not end well by itself.
func (e ending) failed() bool { return e.Status != 0 || e.timedOut || e.Exceeded != "" }

// execute runs a launch in the foreground, and gives the result that the model reads.
func (r *Runner) execute(ctx context.Context, env tools.Env, l launch) (tools.Result, error) {
	text, end, err := r.capture(ctx, env, l)
	if err != nil {
		return tools.Result{}, err
	}
	lines := []string{cmp.Or(text, "(no output)")}
	if end.failed() {
		lines = append(lines, "["+r.status(l, end)+"]")
	}
	result := tools.Result{Text: strings.Join(append(lines, r.advise(env, l, end, text)...), "\n")}
	if end.Exceeded == sandbox.Disk {
		result.Notice = "I stopped a command that was filling the disk. Ask me to delete what you do not need."
	}
	return result, nil
}

// capture waits for a launch's turn, runs it, and returns its output.
func (r *Runner) capture(ctx context.Context, env tools.Env, l launch) (string, ending, error) {
	progress := env.Progress
	if progress == nil {
		progress = func(string) {}
	}
	if err := r.takeSlot(ctx, progress); err != nil {
		return "", ending{}, err
	}
	defer func() { <-r.slots }()
	var out output
	var shown string
	text := newTranscript(&out, env.Secrets, screenHeight)
	end, err := r.run(ctx, env, l, text, func() {
		if line := text.latest(); line != shown {
			shown = line
			progress(line)
		}
	})
	return out.String(), end, err
}

func (r *Runner) takeSlot(ctx context.Context, progress func(string)) error {
	select {
	case r.slots <- struct{}{}:
		return nil
	default:
	}
	progress("Waiting for another command to end")
	select {
	case r.slots <- struct{}{}:
		progress("Running")
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// startJob starts a launch as a background job. It takes no slot, or a few servers would hold up every other command.
func (r *Runner) startJob(env tools.Env, l launch, command string) (tools.Result, error) {
	run := func(ctx context.Context, to io.Writer) (string, error) {
		var out output
		// With one row, each line is passed on as soon as it ends.
		text := newTranscript(io.MultiWriter(to, &out), env.Secrets, 1)
		end, err := r.run(ctx, env, l, text, text.peek)
		if err != nil {
			return "", err
		}
		for _, line := range r.advise(env, l, end, out.String()) {
			fmt.Fprint(to, "\n"+line)
		}
		return r.status(l, end), nil
	}
	id, err := env.Background(tools.Job{Command: command, Origin: env.Run, Run: run})
	if err != nil {
		return tools.Result{}, err
	}
	text := fmt.Sprintf("Started job %s. You will be told when it ends, so do not wait for it. "+
		"read_job shows its output so far.", id)
	if l.access != approved {
		text += " It has no network, not even localhost, and cannot change the workspace. " +
			"If it needs either, " + l.toApprove
	}
	return tools.Result{Text: text}, nil
}

// run runs a launch to its end, for commands, jobs and checks alike. It calls poll at intervals meanwhile.
func (r *Runner) run(ctx context.Context, env tools.Env, l launch, text *transcript, poll func()) (ending, error) {
	program, h, err := r.prepare(env, l)
	if err != nil {
		return ending{}, err
	}
	program.Output, program.Errors = text, text
	timeUp := errors.New("time is up")
	if l.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(l.timeout)*time.Second, timeUp)
		defer cancel()
	}
	stop := startPolling(ctx, poll)
	end := ending{home: h}
	end.Outcome, err = r.pool.Run(ctx, program)
	stop()
	if errors.Is(err, timeUp) {
		end.timedOut, err = true, nil
	}
	if end.Exceeded == sandbox.Cache {
		h.emptyCache()
	}
	return end, cmp.Or(err, text.close())
}

// prepare turns a launch into a program for the sandbox. The caller adds where its output goes.
func (r *Runner) prepare(env tools.Env, l launch) (sandbox.Program, home, error) {
	dir, err := workingDir(env)
	if err != nil {
		return sandbox.Program{}, home{}, err
	}
	program := sandbox.Program{
		Argv: l.argv, Dir: dir,
		// Python holds back its output in a pipe, which would hide a script's progress.
		Env: slices.Concat(r.config.Environ, []string{"GIT_TERMINAL_PROMPT=0", "PYTHONUNBUFFERED=1"}),
		Budget: sandbox.Budget{Memory: int64(r.config.MemoryMB) << 20, Temp: int64(r.config.TempMB) << 20,
			Processes: r.config.Processes, DataDir: r.config.DataDir()},
	}
	if len(l.stdin) > 0 {
		program.Input = bytes.NewReader(l.stdin)
	}
	if l.access == approved {
		for _, name := range l.secrets {
			program.Env = append(program.Env, name+"="+r.config.Secrets[name])
		}
	}
	if why := r.Confinement(); why != nil {
		if l.access != approved {
			return sandbox.Program{}, home{}, fmt.Errorf("the command needs approval, since %w", why)
		}
		return program, home{}, nil
	}

	h, err := r.homes.open(env.Workspace, slices.Concat(r.config.Paths, env.ReadPaths))
	if err != nil {
		return sandbox.Program{}, home{}, err
	}
	program.Limits = r.limits(env, l, h)
	if l.access != approved {
		program.Budget.CacheDir, program.Budget.Cache = h.cache, cacheFactor*program.Budget.Temp
	}
	// An operator who has opened their whole home means approved commands to use it.
	ownHome := l.access == approved && fspath.Inside(child.Getenv(r.config.Environ, "HOME"), r.config.Paths...)
	if !ownHome {
		program.Env = append(program.Env, h.variables(l.access, child.Getenv(r.config.Environ, "PATH"))...)
	}
	return program, h, nil
}

// status words an ending, such as "exit status 1".
func (r *Runner) status(l launch, end ending) string {
	switch end.Exceeded {
	case sandbox.Memory:
		return fmt.Sprintf("killed at its memory limit of %d MB. "+
			"Work in smaller pieces, or the operator can raise SAYSO_COMMAND_MEMORY_MB", r.config.MemoryMB)
	case sandbox.Processes:
		return fmt.Sprintf("killed at its limit of %d processes and threads. "+
			"Run fewer at once, or the operator can raise SAYSO_COMMAND_PROCESSES", r.config.Processes)
	case sandbox.SharedProcesses:
		return "killed, as Sayso's container or service was nearly out of processes and threads. " +
			"Run fewer at once, or the operator can raise its pids_limit or TasksMax"
	case sandbox.Temp:
		return fmt.Sprintf("stopped at its limit of %d MB of temporary files. "+
			"Write less to $TMPDIR, or the operator can raise SAYSO_COMMAND_TEMP_MB", r.config.TempMB)
	case sandbox.Cache:
		return fmt.Sprintf("stopped, as the build caches passed their limit of %d MB. "+
			"They are empty now, so it can run again", cacheFactor*r.config.TempMB)
	case sandbox.Disk:
		return "stopped, as it was filling the disk. What it wrote is still there"
	}
	if end.timedOut {
		return fmt.Sprintf("killed at its timeout of %d s", l.timeout)
	}
	return fmt.Sprintf("exit status %d", end.Status)
}
