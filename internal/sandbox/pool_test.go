//go:build linux && (amd64 || arm64)

package sandbox

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"github.com/sayso/sayso/internal/child"
)

func say(t *testing.T, pool *Pool, program Program) (string, Outcome) {
	t.Helper()
	var out strings.Builder
	program.Output, program.Errors = &out, &out
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	outcome, err := pool.Run(ctx, program)
	if err != nil {
		t.Fatalf("%v: %s", err, &out)
	}
	return strings.TrimSpace(out.String()), outcome
}

func TestSupervisorIsReusedAndKeepsNothing(t *testing.T) {
	pool, dir := newPool(t), plant(t)
	program := shellProgram(dir, `echo $PPID; touch first`)
	program.Env = append(program.Env, "TOKEN=planted")
	first, _ := say(t, pool, program)
	program = shellProgram(dir,
		`echo $PPID$TOKEN; touch second 2>/dev/null; cat /proc/self/oom_score_adj; ls /proc/self/fd | wc -l`)
	program.Limits = &Limits{Read: []string{"/proc"}}
	if got, _ := say(t, pool, program); got != first+"\n1000\n4" {
		t.Errorf("got %q after %q", got, first)
	}
	if _, err := os.Stat(dir + "/second"); err == nil {
		t.Error("the second program had the first one's rights")
	}

	supervisor := pool.idle[0].cmd.Process
	must(0, supervisor.Kill())
	for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
		err = unix.Waitid(unix.P_PID, supervisor.Pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil)
	}
	if got, _ := say(t, pool, shellProgram(dir, "echo $PPID")); got == first || got == "" {
		t.Errorf("after the idle supervisor was killed: %q", got)
	}
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestStreams(t *testing.T) {
	pool, dir := newPool(t), plant(t, "file")
	file := must(os.Open(dir + "/file"))
	defer file.Close()
	long := strings.Repeat("x", 300<<10)
	for want, input := range map[string]io.Reader{"": nil, "content": file, long: strings.NewReader(long)} {
		var out, errs strings.Builder
		program := shellProgram(dir, "cat; echo remark >&2")
		program.Input, program.Output, program.Errors = input, &out, &errs
		if _, err := pool.Run(t.Context(), program); err != nil || out.String() != want || errs.String() != "remark\n" {
			t.Errorf("%T: %v, %d bytes, errors %q", input, err, out.Len(), &errs)
		}
	}
	program := shellProgram(dir, "echo x; sleep 60")
	program.Output = failingWriter{}
	if _, err := pool.Run(t.Context(), program); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("with a writer that fails: %v", err)
	}
}

func TestBareProgramSeesOnlyItself(t *testing.T) {
	dir := plant(t)
	got, _ := say(t, newPool(t), Program{Limits: &Limits{Bare: true},
		Argv: []string{must(child.Self()), "probe", "read", "/etc/passwd", "write", dir + "/new", "signal-self", ""}})
	if got != "permission denied\npermission denied\n<nil>" {
		t.Errorf("got %q", got)
	}
}

// Each script uses a fixed amount, a little over its budget or under it.
func TestBudget(t *testing.T) {
	const hold = `(head -c 12M /dev/zero; sleep 20) | tail -n 1 & `
	for name, c := range map[string]struct {
		script string
		want   Resource
	}{
		"within it": {`head -c 4M /dev/zero | tail -n 1 >/dev/null; ` +
			`head -c 1M /dev/zero > $TMPDIR/f; sleep 0.2`, ""},
		"memory together":         {hold + hold + hold + `wait`, Memory},
		"processes":               {`for i in $(seq 22); do sleep 20 & done; wait`, Processes},
		"in other sessions":       {`for i in $(seq 22); do (setsid sleep 20 &); done; sleep 20`, Processes},
		"threads":                 {`exec "$0" probe threads 22`, Processes},
		"temp":                    {`head -c 3M /dev/zero > $TMPDIR/f; sleep 20`, Temp},
		"temp in a short program": {`head -c 3M /dev/zero > $TMPDIR/f`, Temp},
		"temp in a shut place": {`mkdir $TMPDIR/d; exec 3>$TMPDIR/d/f; chmod 0 $TMPDIR/d; ` +
			`head -c 3M /dev/zero >&3; sleep 20`, Temp},
		"temp without a name": {`exec 3>$TMPDIR/f; rm $TMPDIR/f; head -c 3M /dev/zero >&3; sleep 20`, Temp},
		"cache":               {`head -c 3M /dev/zero > f; sleep 20`, Cache},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program, self := shellProgram(plant(t), c.script), must(os.Executable())
			program.Argv, program.Limits.Read = append(program.Argv, self), []string{self}
			program.Budget = Budget{Memory: 30 << 20, Processes: 20, Temp: 2 << 20, Cache: 2 << 20,
				CacheDir: program.Dir}
			if name == "threads" {
				program.Budget.Memory = 0 // the race detector needs more
			}
			if out, outcome := say(t, newPool(t), program); outcome.Exceeded != c.want {
				t.Errorf("%+v: %s", outcome, out)
			}
		})
	}
}

func TestLeftProcessesAreReported(t *testing.T) {
	pool, dir := newPool(t), plant(t)
	for script, want := range map[string]bool{"sleep 20 &": true, "true & wait": false, "echo a | cat": false} {
		if _, outcome := say(t, pool, shellProgram(dir, script)); outcome.Left != want {
			t.Errorf("%s: %+v", script, outcome)
		}
	}
}

func TestContainerKeepsAReserve(t *testing.T) {
	mount := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(mount, name)
		must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text+"\n"), 0o600)))
	}
	for dir, groups := range map[string][]procfs.Cgroup{
		"slice": {{Path: "/slice/unit"}},
		"pids": {
			{Controllers: []string{"pids"}, Path: "/docker/unseen"}, {Controllers: []string{"memory"}, Path: "/"},
		},
	} {
		write("slice/unit/pids.max", "max")
		write(dir+"/pids.max", "512")
		h := host{ceilings: findCeilings(mount, groups)}
		for current, want := range map[int]bool{448: false, 449: true} {
			if write(dir+"/pids.current", strconv.Itoa(current)); h.nearlyFull() != want {
				t.Errorf("%q with %d of 512: full is %v", dir, current, !want)
			}
		}
	}
}

func TestProgramGetsFewerProcessesThanSayso(t *testing.T) {
	var own unix.Rlimit
	must(0, unix.Getrlimit(unix.RLIMIT_NPROC, &own))
	if own.Cur == unix.RLIM_INFINITY {
		unlimited := own
		own.Cur = 1 << 20
		must(0, unix.Setrlimit(unix.RLIMIT_NPROC, &own))
		defer func() { must(0, unix.Setrlimit(unix.RLIMIT_NPROC, &unlimited)) }()
	}
	// The limit is lowered just after the start, so the program looks until it sees that.
	program := shellProgram(plant(t), `until [ "$(ulimit -u)" -lt "$0" ]; do sleep 0.01; done`)
	program.Argv = []string{"/bin/bash", "-c", program.Argv[2], strconv.FormatUint(own.Cur, 10)}
	if got, outcome := say(t, newPool(t), program); outcome.Status != 0 {
		t.Errorf("%+v: %s", outcome, got)
	}
}

func TestSweepSparesTheLiving(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	living, killed := newTemp(), newTemp()
	defer living.remove()
	must(0, errors.Join(syscall.Mkdir(killed.path+"/shut", 0o500), killed.lock.Close()))
	Sweep()
	if !isDir(living.path) || isDir(filepath.Dir(killed.path)) {
		t.Errorf("living: %v, killed: %v", isDir(living.path), isDir(killed.path))
	}
}

func BenchmarkRun(b *testing.B) {
	pool, program := newPool(b), shellProgram(b.TempDir(), "echo hi")
	if Check() != nil {
		program.Limits = nil
	}
	for b.Loop() {
		must(pool.Run(b.Context(), program))
	}
}

func TestProgramEndsWithItsSupervisor(t *testing.T) {
	dir := t.TempDir()
	pool, program := newPool(t), shellProgram(dir, "true")
	program.Limits = nil
	say(t, pool, program)
	supervisor := pool.idle[0].cmd.Process
	must(0, syscall.Mkfifo(dir+"/pipe", 0o600))
	rest := make(chan []byte)
	go func() {
		pipe := must(os.Open(dir + "/pipe"))
		defer pipe.Close()
		must(0, supervisor.Kill())
		rest <- must(io.ReadAll(pipe))
	}()
	program.Argv[2] = "sleep 0.3; exec >pipe; sleep 20; echo survived"
	if _, err := pool.Run(t.Context(), program); err == nil {
		t.Error("no error")
	}
	if got := <-rest; len(got) > 0 {
		t.Errorf("the program went on to say %q", got)
	}
}
