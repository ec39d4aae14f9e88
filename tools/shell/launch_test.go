//go:build linux && (amd64 || arm64)

package shell

import (
	"bufio"
	"context"
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

// Each command uses a fixed amount, a little over a low limit.
func TestResultNamesTheLimit(t *testing.T) {
	r, env := confined(t, Config{MemoryMB: 16, TempMB: 1, Processes: 10}), tools.Env{Workspace: t.TempDir()}
	for command, want := range map[string]string{
		"(head -c 24M /dev/zero; sleep 20) | tail -n 1":    "memory limit of 16 MB",
		"for i in $(seq 12); do sleep 20 & done; wait":     "limit of 10 processes",
		"head -c 2M /dev/zero > $TMPDIR/f":                 "1 MB of temporary files",
		"head -c 5M /dev/zero > $XDG_CACHE_HOME/f;sleep 9": "caches passed their limit of 4 MB",
		"sleep 20 &": "left a process running, which was ended",
	} {
		if got := runAs(t, r, env, unasked, command); !strings.Contains(got, want) {
			t.Errorf("%s: %s", command, got)
		}
	}
	if got := runAs(t, r, env, unasked, "ls $XDG_CACHE_HOME"); got != "(no output)" {
		t.Errorf("the cache still holds %q", got)
	}
}

func TestCommandsQueueAndJobsDoNot(t *testing.T) {
	r, workspace := confined(t, Config{MaxCommands: 1}), t.TempDir()
	// start runs a command until its first line of progress.
	start := func(command string) (line string, cancel func() error) {
		lines, ended := make(chan string, 10), make(chan error)
		ctx, stop := context.WithCancel(t.Context())
		env := tools.Env{Workspace: workspace, Progress: func(line string) { lines <- line }}
		p := propose(t, r, env, commandArgs{Command: command})
		go func() {
			_, err := p.Execute(ctx, approval.Reach{})
			ended <- err
		}()
		return <-lines, func() error { stop(); return <-ended }
	}
	running, stopRunning := start(`printf 'one\n\033[1mtwo\033[0m\n'; sleep 60`)
	waiting, stopWaiting := start("true")
	if running != "two" || !strings.HasPrefix(waiting, "Waiting") {
		t.Errorf("progress was %q and %q", running, waiting)
	}

	var job tools.Job
	env := tools.Env{Workspace: workspace, Background: func(j tools.Job) (string, error) { job = j; return "7", nil }}
	args := commandArgs{Command: "echo up; until [ -e go ]; do sleep 0.01; done; exit 3", Background: true}
	p := propose(t, r, env, args)
	if got := execute(t, p, true); p.Action != "Run (in the background)" || !strings.HasPrefix(got, "Started job 7.") {
		t.Errorf("%s: %s", p.Action, got)
	}
	out, in := io.Pipe()
	go func() {
		if line, _ := bufio.NewReader(out).ReadString('\n'); line == "up\n" {
			plant(t, workspace, map[string]string{"go": ""})
		}
	}()
	if status, err := job.Run(t.Context(), in); status != "exit status 3" || err != nil {
		t.Errorf("the job ended with %q, %v", status, err)
	}

	for _, stop := range []func() error{stopWaiting, stopRunning} {
		if err := stop(); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled with %v", err)
		}
	}
	if got := runAs(t, r, env, unasked, "echo free"); got != "free" {
		t.Errorf("got %q", got)
	}
}

func TestNoJobsHere(t *testing.T) {
	arguments := []byte(`{"command":"make","background":true}`)
	_, err := New(Config{}).Tool().Propose(t.Context(), tools.Env{Workspace: t.TempDir()}, arguments)
	if err == nil || !strings.Contains(err.Error(), "no background jobs") {
		t.Errorf("got %v", err)
	}
}

func TestCheck(t *testing.T) {
	r := confined(t, Config{Processes: 5, Secrets: map[string]string{"TOKEN": token}})
	env := tools.Env{Workspace: t.TempDir()}
	for _, c := range []struct {
		command, output string
		status          int
	}{
		{`touch checked && test -n "$TOKEN"`, "", 0},
		{"echo full; exit 2", "full", 2},
		{"for i in 1 2 3 4 5 6; do sleep 20 & done; wait", "[killed at its limit of 5 processes", 137},
	} {
		output, status, err := r.Check(t.Context(), env, c.command)
		if err != nil || status != c.status || !strings.HasPrefix(output, c.output) || c.output == "" && output != "" {
			t.Errorf("%s: %q, %d, %v", c.command, output, status, err)
		}
	}
	unconfined := New(Config{Off: true, Secrets: r.config.Secrets})
	remarks, err := unconfined.DescribeCheck(env, "echo $TOKEN")
	if remarks != "with the secret TOKEN, not confined" || err != nil {
		t.Errorf("%q, %v", remarks, err)
	}
}

func BenchmarkCommand(b *testing.B) {
	r := New(Config{DataDir: storedIn(b.TempDir()), Off: runtime.GOOS != "linux"})
	env := tools.Env{Workspace: b.TempDir()}
	defer r.Close()
	for b.Loop() {
		if output, _, err := r.Check(b.Context(), env, "echo hi"); output != "hi" || err != nil {
			b.Fatal(output, err)
		}
	}
}
