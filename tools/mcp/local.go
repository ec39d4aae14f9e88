package mcp

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/child"
	"github.com/sayso/sayso/internal/sandbox"
	"github.com/sayso/sayso/tools/mcp/internal/confine"
)

// Own says where Sayso's own files are, which no local server may touch.
type Own = confine.Own

var errOptedOut = errors.New(`its entry has "sandbox": false`)

// confinement returns nil if the kernel confines this local server, and else the reason, as a phrase.
func (s *server) confinement() error {
	if s.entry.Sandbox.off {
		return errOptedOut
	}
	return s.config.Confinement()
}

// Unconfined says, by name, why each local server that is not confined is not.
func (s *Servers) Unconfined() map[string]string {
	reasons := map[string]string{}
	for _, one := range s.servers() {
		if why := one.whyUnconfined(); why != "" {
			reasons[one.name] = why
		}
	}
	return reasons
}

func (s *server) whyUnconfined() string {
	if s.entry.program == "" || s.confinement() == nil {
		return ""
	}
	return s.confinement().Error()
}

// program describes the server's process to the sandbox. Call release once it has ended.
func (s *server) program() (program sandbox.Program, release func(), err error) {
	server, err := s.entry.local()
	if err != nil {
		return program, nil, err
	}
	environ, dataDir := child.Environ(s.config.Environ), s.config.DataDir
	program = sandbox.Program{Argv: append([]string{server.Program}, server.Args...), Dir: server.Dir}
	program.Env = slices.Concat(environ, server.Env)
	release = func() {}
	if s.confinement() == nil {
		home := filepath.Join(dataDir, "homes", "mcp-"+s.id())
		if dataDir == "" {
			if home, release = sandbox.TempFolder(); home == "" {
				return program, nil, errors.New("it needs a home, and no folder can be written; " +
					"the operator can set TMPDIR")
			}
		}
		if err = os.MkdirAll(home, 0o700); err == nil {
			program, err = confine.Program(server, s.config.Own, home, environ)
		}
		if err != nil {
			release()
			return program, nil, err
		}
	}
	program.Budget.DataDir = dataDir
	return program, release, nil
}

// local finds the entry's program and folder.
func (e *entry) local() (confine.Server, error) {
	server := confine.Server{Program: e.program, Dir: e.Cwd, DefaultDir: e.defaultCwd,
		Paths: e.Paths, ReadPaths: e.ReadPaths}
	for _, arg := range e.Args {
		server.Args = append(server.Args, string(arg))
	}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		server.Env = append(server.Env, name+"="+string(e.Env[name]))
	}
	if info, err := os.Stat(e.Cwd); err != nil || !info.IsDir() {
		return server, fmt.Errorf(`its "cwd", %s, is not a folder`, e.Cwd)
	}
	if filepath.Base(e.program) != e.program && !filepath.IsAbs(e.program) {
		server.Program = filepath.Join(e.Cwd, e.program)
	}
	var err error
	server.Program, err = exec.LookPath(server.Program)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf(`%w; install it, and keep its arguments in "args"`, err)
	}
	return server, err
}

// advice names the fields that would let a confined server do more, or is "" for any other.
// The kernel does not say what it refused, so this cannot know that confinement was the cause.
func (s *server) advice() string {
	switch {
	case s.entry.program == "" || s.confinement() != nil:
		return ""
	case slices.Contains([]string{"docker", "podman", "nerdctl"}, filepath.Base(s.entry.program)):
		return `A confined server cannot run containers. Add "sandbox": false to its entry in mcp.json, and restart.`
	}
	return `It is confined. If it needs more files, name them in its entry in mcp.json under "readPaths", ` +
		`or "paths" to change them, and restart. "sandbox": false lifts the confinement.`
}

// mentionsRefusal reports whether a program's text holds one of the system's words for a refused call.
func mentionsRefusal(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{"eacces", "eperm", "permission denied", "operation not permitted"},
		func(words string) bool { return strings.Contains(text, words) })
}
