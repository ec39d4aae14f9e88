// Command sayso puts a tool-using AI agent in Telegram, Discord and the terminal.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"
	_ "time/tzdata" // /tz must work where the host has no zone files

	"golang.org/x/term"

	"github.com/sayso/sayso/internal/settings"
	"github.com/sayso/sayso/tools/shell"
)

const help = `Sayso puts a tool-using AI agent in Telegram, Discord and the terminal.

  sayso init           ask for a bot token and a model, and write .env
  sayso serve          run every platform that has a token
  sayso chat           talk to the agent in this terminal
  sayso run PROMPT     do one thing and print the answer; - reads standard input
  sayso doctor         check the set-up, and name each fix
  sayso usage          show tokens and cost
  sayso backup FILE    copy the database, also while serving
  sayso healthcheck    ask a running server whether it is well
  sayso version

Settings come from the environment, then from .env in the current folder.
`

// dotEnv is the settings file, in the current folder.
const dotEnv = ".env"

// stopTime is the longest that a signal waits for an orderly end. After a disorderly one, the next start resumes as after a crash.
const stopTime = 9 * time.Second

// A process is the program's surroundings.
type process struct {
	environ        []string
	stdin          io.Reader
	stdout, stderr io.Writer
}

// A usageError is a wrong argument or setting, which exits with 2.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported is a failure that has been explained already.
var errReported = errors.New("failed")

func main() {
	shell.Child()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop() // a second signal ends the process at once
		time.Sleep(stopTime)
		os.Exit(1) // without a word, as standard error may be what hangs
	})
	os.Exit(process{os.Environ(), os.Stdin, os.Stdout, os.Stderr}.main(ctx, os.Args[1:]))
}

func (p process) main(ctx context.Context, args []string) (exitCode int) {
	err := p.dispatch(ctx, args)
	switch {
	case err == nil || errors.Is(err, flag.ErrHelp):
		return 0
	case !errors.Is(err, errReported):
		fmt.Fprintln(p.stderr, err)
	}
	if _, wrong := errors.AsType[usageError](err); wrong {
		return 2
	}
	return 1
}

func (p process) dispatch(ctx context.Context, args []string) error {
	if len(args) == 0 {
		args = []string{"serve"}
		if s, _ := settings.Load(p.environ, dotEnv); p.terminal() != nil && s.Telegram.Token+s.Discord.Token == "" {
			args[0] = "chat"
		}
	}
	name, args := args[0], args[1:]
	switch name {
	case "run":
		return p.run(ctx, args)
	case "usage":
		return p.usage(args)
	case "backup":
		return p.backup(ctx, args)
	case "help", "-h", "-help", "--help":
		_, err := fmt.Fprint(p.stdout, help)
		return err
	}
	plain, known := map[string]func(context.Context) error{"serve": p.serve, "chat": p.chat, "init": p.setUp,
		"doctor": p.doctor, "healthcheck": p.healthcheck, "version": p.version, "--version": p.version}[name]
	if !known {
		return usagef("sayso has no command %q.\n\n%s", name, help)
	}
	if rest, err := p.parse(flag.NewFlagSet("sayso "+name, flag.ContinueOnError), args); err != nil {
		return err
	} else if len(rest) > 0 {
		return usagef("sayso %s takes no arguments; its settings come from the environment and .env", name)
	}
	return plain(ctx)
}

// parse reads flags from anywhere before "--", and returns the other arguments.
func (p process) parse(flags *flag.FlagSet, args []string) (rest []string, err error) {
	flags.SetOutput(p.stderr)
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			return nil, usageError{errors.Join(errReported, err)}
		}
		left := flags.Args()
		if read := len(args) - len(left); len(left) == 0 || read > 0 && args[read-1] == "--" {
			return append(rest, left...), nil
		}
		rest, args = append(rest, left[0]), left[1:]
	}
	return rest, nil
}

// terminal returns standard input if a person types it.
func (p process) terminal() *os.File {
	if f, ok := p.stdin.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return f
	}
	return nil
}

// leaveOnInterrupt ends the process when ctx ends, which a read of standard input would outlast.
// A terminal is left as it is now, with its echo on.
func (p process) leaveOnInterrupt(ctx context.Context) (stop func() bool) {
	restore := func() {}
	if tty := p.terminal(); tty != nil {
		if state, err := term.GetState(int(tty.Fd())); err == nil {
			restore = func() { _ = term.Restore(int(tty.Fd()), state); fmt.Fprintln(tty) }
		}
	}
	return context.AfterFunc(ctx, func() { restore(); os.Exit(1) })
}

// release is set by the linker in release archives.
var release string

func (p process) version(context.Context) error {
	version := release
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	_, err := fmt.Fprintf(p.stdout, "sayso %s %s %s/%s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
