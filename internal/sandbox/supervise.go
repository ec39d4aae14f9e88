package sandbox

import (
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/sayso/sayso/internal/child"
)

// superviseFlag is the supervisor's only argument.
const superviseFlag = "-sayso-supervise"

// cannotStart is the exit status for a program that could not be started, as in shells.
const cannotStart = 126

// init turns the process into a supervisor if it was started as one, and then never returns.
// So any binary that imports this package can run programs, test binaries included.
func init() {
	if len(os.Args) == 2 && os.Args[1] == superviseFlag {
		supervise()
		syscall.Exit(0) // os.Exit would add the second that the race detector sleeps
	}
}

// supervise carries out orders until its input ends or it is told to stop.
func supervise() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, orphaned := context.WithCancel(ctx)
	defer orphaned()
	// A report to a Sayso that has died must not end this process before its program.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	orders := make(chan order, 1)
	go func() {
		defer orphaned()
		readOrders(os.Stdin, orders)
	}()
	output := gob.NewEncoder(os.Stdout)
	send := func(r report) { _ = output.Encode(r) }
	host := newHost()
	for {
		select {
		case <-ctx.Done():
			return
		case o := <-orders:
			files, err := receiveFiles(o)
			if err != nil {
				return
			}
			last, err := host.run(ctx, o, files, send)
			if err != nil {
				fmt.Fprintln(files[2], "sayso: cannot start the command:", err)
				last.Outcome.Status = cannotStart
			}
			for _, file := range files {
				_ = file.Close()
			}
			send(last)
		}
	}
}

// readOrders returns when the input ends, which means that Sayso has died or wants this supervisor to stop.
func readOrders(input io.Reader, orders chan<- order) {
	decoder := gob.NewDecoder(input)
	for {
		var o order
		if decoder.Decode(&o) != nil {
			return
		}
		orders <- o
	}
}

// run runs one program to its end, and returns its last report.
func (h *host) run(ctx context.Context, o order, files [3]*os.File, send func(report)) (last report, err error) {
	if err := adoptDescendants(o.Budget); err != nil {
		return last, err
	}
	// This process takes on the program's environment, because exec.Command looks it up in its own PATH.
	os.Clearenv()
	for _, entry := range o.Env {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
	var temp tempFolder
	if o.Limits == nil || !o.Limits.Bare {
		temp = makeTemp()
		defer temp.remove()
	}
	start := (*exec.Cmd).Start
	if o.Limits != nil {
		view := newView(*o.Limits, temp.path)
		view.trimPath()
		temp.tellJava()
		start = view.start
		defer func() { last.Outcome.TriedNetwork = view.triedNetwork.Load() }()
	}

	cmd := exec.Command(o.Argv[0], o.Argv[1:]...)
	cmd.Dir = o.Dir
	cmd.Stdin, cmd.Stdout, cmd.Stderr = files[0], files[1], files[2]
	child.Detach(cmd)
	watch := newWatch(o.Budget, temp.path, h)
	defer watch.close()
	if err := h.launch(cmd, start); err != nil {
		return last, err
	}
	defer cmd.Process.Release() //nolint:errcheck // it has been waited for
	send(report{Started: cmd.Process.Pid})

	kill := func() { _ = child.Kill(cmd.Process) }
	defer context.AfterFunc(ctx, kill)()
	watch.start(cmd.Process.Pid, kill)
	last.Outcome.Status, err = await(cmd)
	last.Outcome.Left, last.Reusable = endDescendants(cmd.Process)
	last.Outcome.Exceeded = cmp.Or(watch.stop(), watch.overflow(ctx))
	return last, err
}
