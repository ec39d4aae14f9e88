// Package shell runs commands for the model: execute_command, and the custom
// tools that an operator defines in a file. Both are confined in the same way.
package shell

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/child"
	"github.com/sayso/sayso/internal/sandbox"
	"github.com/sayso/sayso/tools"
)

// How long a command may run, in seconds.
const (
	defaultTimeout = 120
	maxTimeout     = 3600
)

// Config says how commands are confined.
type Config struct {
	// Off lifts confinement. Every command is then high-risk.
	Off bool
	// Paths may be read and written by approved commands. "~" is the home folder.
	Paths []string
	// Readable may be read and executed by every command, and written by none.
	// So may a folder that is linked directly into one of these.
	Readable []string
	// Hidden stays closed even inside a folder that is open. Only a workspace,
	// or one of the paths above, that lies strictly inside it is exempt.
	Hidden []string
	// Environ is Sayso's environment, from which commands get an allow-listed part.
	Environ []string
	// Secrets holds values by name. An approved command gets those that it writes as $NAME.
	Secrets map[string]string
	// DataDir returns the folder that keeps each workspace's home and caches.
	// If it is nil or returns "", they last only until Close.
	DataDir func() string

	// MemoryMB and TempMB limit each command, with all its processes together. The default is 1024.
	MemoryMB, TempMB int
	// Processes limits each command's processes and threads. The default is 512.
	Processes int
	// MaxCommands run at once, not counting background jobs, and the rest wait. The default is 8.
	MaxCommands int
}

// A Runner makes the tools that run commands.
type Runner struct {
	config      Config
	confinement func() error
	classifier  approval.Classifier
	pool        sandbox.Pool
	homes       *homes
	slots       chan struct{} // one is filled for each command that runs
}

// New returns a Runner. It touches neither the kernel nor the disk until that matters.
func New(config Config) *Runner {
	operator := config.Environ
	config.Environ = withLocale(child.Environ(operator))
	config.Paths, config.Readable = absolute(config.Paths), absolute(config.Readable)
	config.Hidden = absolute(config.Hidden)
	config.MemoryMB, config.TempMB = cmp.Or(config.MemoryMB, 1024), cmp.Or(config.TempMB, 1024)
	config.Processes, config.MaxCommands = cmp.Or(config.Processes, 512), cmp.Or(config.MaxCommands, 8)
	if config.DataDir == nil {
		config.DataDir = func() string { return "" }
	}
	return &Runner{
		config: config,
		slots:  make(chan struct{}, max(config.MaxCommands, 1)), // The caller reports a negative setting later.
		homes: &homes{dataDir: config.DataDir, environ: config.Environ, links: map[string][]string{},
			identity: sync.OnceValue(func() string { return sandbox.GitIdentity(operator) })},
		confinement: sync.OnceValue(func() error {
			if config.Off {
				return errors.New("SAYSO_SANDBOX is off")
			}
			return sandbox.Check()
		}),
	}
}

// withLocale adds a UTF-8 locale if none is set, as in most containers and services.
// Without one, Java refuses source files that are not ASCII, and other programs garble them.
func withLocale(environ []string) []string {
	locale := cmp.Or(child.Getenv(environ, "LC_ALL"), child.Getenv(environ, "LC_CTYPE"), child.Getenv(environ, "LANG"))
	if runtime.GOOS != "linux" || locale != "" {
		return environ
	}
	return append(environ, "LANG=C.UTF-8")
}

// Confinement returns nil if the kernel confines commands, and else the reason, as a phrase.
func (r *Runner) Confinement() error { return r.confinement() }

// Close frees what the Runner keeps between commands. Call it once none is running.
func (r *Runner) Close() {
	r.pool.Close()
	r.homes.close()
}

// workingDir is where a command starts. It is checked before the card, so that nobody approves what cannot run.
func workingDir(env tools.Env) (string, error) {
	if _, err := os.Stat(env.Workspace); err != nil || !filepath.IsAbs(env.Workspace) {
		return "", errors.New("there is no workspace; the operator can set SAYSO_WORKSPACE to a folder that exists")
	}
	dir := filepath.Join(env.Workspace, filepath.FromSlash(env.Folder))
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("this chat's folder, %s, is gone; the user can choose another with /cd", env.Folder)
	}
	return dir, nil
}

// timeout checks a number of seconds, where 0 means the default.
func timeout(seconds int) (int, error) {
	if seconds < 0 || seconds > maxTimeout {
		return 0, fmt.Errorf(`"timeout" is in seconds, from 1 to %d`, maxTimeout)
	}
	return cmp.Or(seconds, defaultTimeout), nil
}

// remarks is what a card must say of a launch besides the command, such as "not confined".
func (r *Runner) remarks(env tools.Env, l launch) string {
	var all []string
	if env.Folder != "" {
		all = append(all, "in "+env.Folder)
	}
	if l.background {
		all = append(all, "in the background")
	}
	for _, name := range l.secrets {
		all = append(all, "with the secret "+name)
	}
	if r.Confinement() != nil {
		all = append(all, "not confined")
	}
	if l.timeout > defaultTimeout {
		all = append(all, fmt.Sprintf("for up to %d s", l.timeout))
	}
	return strings.Join(all, ", ")
}

// action gives the first words of a card, such as "Run (in site)".
func (r *Runner) action(env tools.Env, l launch) string {
	if remarks := r.remarks(env, l); remarks != "" {
		return "Run (" + remarks + ")"
	}
	return "Run"
}
