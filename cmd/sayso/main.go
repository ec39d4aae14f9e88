// Command sayso puts a tool-using AI agent in chat apps and the terminal.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"
	_ "time/tzdata" // /tz must work where the host has no zone files

	"golang.org/x/term"

	"github.com/sayso/sayso/cmd/sayso/service"
	"github.com/sayso/sayso/cmd/sayso/settings"
	"github.com/sayso/sayso/internal/secret"
)

// dotEnv is the settings file in the current folder.
const dotEnv = ".env"

// stopTime is the longest that a signal waits for an orderly end.
// After a disorderly one, the next start resumes as after a crash.
const stopTime = 9 * time.Second

// A process is the program's surroundings.
type process struct {
	environ        []string
	stdin          io.Reader
	stdout, stderr io.Writer
	// secrets gains each one that is loaded, so that the last error is printed without them too.
	secrets    secret.Set
	skipDotEnv bool
}

// A usageError is a wrong argument or setting, which exits with 2.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported is a failure that has been explained already.
var errReported = errors.New("failed")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop() // a second signal ends the process at once
		time.Sleep(stopTime)
		os.Exit(1) // Nothing is printed, since standard error may be what hangs.
	})
	p := process{environ: os.Environ(), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, secrets: secret.NewSet()}
	os.Exit(p.main(ctx, os.Args[1:]))
}

func (p process) main(ctx context.Context, args []string) (exitCode int) {
	err := p.dispatch(ctx, args)
	switch {
	case err == nil:
		return 0
	case !errors.Is(err, errReported):
		fmt.Fprintln(p.stderr, p.secrets.Hide(err.Error()))
	}
	if _, untrusted := errors.AsType[*settings.UntrustedError](err); untrusted {
		if running, _ := service.Current(p.getenv); running.Loops {
			return 0 // Only a clean exit is sure to leave the service stopped.
		}
	}
	if _, wrong := errors.AsType[usageError](err); wrong {
		return 2
	}
	return 1
}

// settings reads the environment and the settings files, for a command that uses no platform and no feature.
func (p process) settings() (settings.Settings, error) { return p.configure(newPlugins()) }

// configure reads the environment and the settings files, and gives each plugin its settings.
func (p process) configure(plugins plugins) (settings.Settings, error) {
	if p.skipDotEnv {
		return settings.Load(p.environ, "", plugins.declared()...)
	}
	s, err := settings.Load(p.environ, dotEnv, plugins.declared()...)
	if s.Untrusted != nil {
		err = p.withTrustCommand(s.Untrusted)
	}
	return s, err
}

// hasPlatform reports whether the settings, whatever their faults, give a platform its token.
func (p process) hasPlatform() bool {
	plugins := newPlugins()
	_, _ = p.configure(plugins)
	return plugins.hasPlatform()
}

func (p process) getenv(name string) string {
	for _, variable := range p.environ {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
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

type versionCommand struct{}

func (versionCommand) Help() string {
	return "Prints the versions of Sayso and Go, and the system that it was built for."
}

func (versionCommand) Run(p process) error {
	version := release
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	_, err := fmt.Fprintf(p.stdout, "sayso %s %s %s/%s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
