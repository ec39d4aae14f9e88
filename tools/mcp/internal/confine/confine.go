// Package confine works out what a local server may touch. An entry seldom says
// so outright, so this reads it from the program and the paths that it names.
package confine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/sayso/sayso/internal/child"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/sandbox"
)

// A Server is a program as its entry describes it.
type Server struct {
	Program string // absolute
	Args    []string
	Env     []string // the entry's own variables, as NAME=value
	Dir     string   // absolute
	// DefaultDir says that the entry names no folder, so Dir is only where its file lies.
	DefaultDir       bool
	Paths, ReadPaths []string // absolute
}

// A plan is the limits of one server, while they are being worked out.
type plan struct {
	Server
	own          Own
	environ      []string // what the program will get
	operatorHome string

	read, write, files []string
	examined           map[string]bool // programs whose installation has been opened
	words              []string        // of its command line, and of the scripts that this runs
}

// Program returns the server as a confined program, and prepares the folder home to be its home.
// Environ is the harmless part of the operator's environment.
func Program(s Server, own Own, home string, environ []string) (sandbox.Program, error) {
	p := &plan{Server: s, own: own, environ: slices.Concat(environ, s.Env),
		operatorHome: child.Getenv(environ, "HOME"), examined: map[string]bool{}}
	p.expandHome()
	p.chooseDir(home)
	p.openNamed()
	p.openInstallation()
	p.read, p.write, p.files = p.permitted(p.read), p.permitted(p.write), p.permitted(p.files)
	p.dropNested()

	// A server that was given the operator's whole home is meant to use it.
	if !fspath.Inside(p.operatorHome, p.write...) {
		if err := p.furnish(home); err != nil {
			return sandbox.Program{}, fmt.Errorf("its home cannot be prepared: %w", err)
		}
		environ = append(slices.Clone(environ), "HOME="+home)
	}
	return sandbox.Program{
		Argv: append([]string{p.Program}, p.Args...), Dir: p.Dir, Env: slices.Concat(environ, p.Env),
		Limits: &sandbox.Limits{
			// The kernel still keeps the environment, memory and files of other processes from a confined one.
			Read:  append(p.read, "/proc"),
			Write: append(p.write, home), Files: p.files, Seamless: true, Network: true,
			Hidden: own.hidden(slices.Concat(p.read, p.write)), Frozen: own.frozen(),
		},
	}, nil
}

// permitted drops the paths that are Sayso's.
func (p *plan) permitted(paths []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(paths))), p.own.Holds)
}

// dropNested drops the paths that the server could replace, with a link to a place that it is then given.
// They lie in a folder that it may write, so they are open already, unless they were cut out of that.
// One that may write the operator's home has nothing to gain, so links in such a folder are still followed.
func (p *plan) dropNested() {
	folders, hidden := slices.Clone(p.write), p.own.hidden(nil)
	nested := func(path string) bool {
		return !fspath.Inside(path, hidden...) && slices.ContainsFunc(folders, func(folder string) bool {
			return path != folder && fspath.Inside(path, folder) && !p.broad(folder)
		})
	}
	p.write, p.files = slices.DeleteFunc(p.write, nested), slices.DeleteFunc(p.files, nested)
}

// furnish gives the home what was installed for the server, and links to the parts of the operator's that are open.
func (p *plan) furnish(home string) error {
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	defer root.Close()
	missing := func(path string) bool { return !exists(path) }
	opened := slices.DeleteFunc(slices.Concat(p.read, p.write, p.files), missing)
	if p.runs("npx", "npm") {
		p.bringNpx(root)
	}
	if p.runs("uvx", "uv") {
		p.bringUv(root)
	}
	if err := sandbox.Link(home, p.operatorHome, sandbox.LinkNames(p.operatorHome, opened)); err != nil {
		return err
	}
	if _, err := root.Lstat(".gitconfig"); err == nil {
		return nil
	}
	return root.WriteFile(".gitconfig", []byte(sandbox.GitIdentity(p.environ)), 0o600)
}

// runs reports whether the server's command line holds one of these programs.
func (p *plan) runs(programs ...string) bool {
	return slices.ContainsFunc(p.words, func(word string) bool {
		return slices.Contains(programs, filepath.Base(word))
	})
}

// broad reports whether a folder holds too much else to be opened on a guess.
func (p *plan) broad(dir string) bool {
	shared := []string{p.operatorHome, os.TempDir(), "/tmp", "/var/tmp", "/var/lib", "/home", "/srv", "/mnt"}
	for _, name := range []string{".config", ".cache", ".local/share", ".cargo", "Desktop", "Documents", "Downloads"} {
		shared = append(shared, p.inHome(name))
	}
	inDir := func(path string) bool { return path != "" && fspath.LeadsInto(path, dir) }
	return p.own.Holds(dir) || slices.ContainsFunc(shared, inDir)
}

// inHome returns a path in the operator's home, or "" if there is no such home.
func (p *plan) inHome(name string) string {
	if p.operatorHome == "" {
		return ""
	}
	return filepath.Join(p.operatorHome, name)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// holdsAny reports whether one of the names exists in dir.
func holdsAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return exists(filepath.Join(dir, name)) })
}

// entries returns the paths in dir whose names match a pattern.
func entries(dir, pattern string) (paths []string) {
	all, _ := os.ReadDir(dir)
	for _, entry := range all {
		if matched, _ := filepath.Match(pattern, entry.Name()); matched {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
