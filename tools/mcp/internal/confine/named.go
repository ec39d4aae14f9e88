package confine

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/sandbox"
)

// expandHome spells out each ~ that starts a path, since the server would take it for its own home.
func (p *plan) expandHome() {
	expand := func(texts []string) (all []string) {
		for _, text := range texts {
			name, value, assigns := strings.Cut(text, "=")
			if assigns && !strings.HasPrefix(text, "~") {
				all = append(all, name+"="+p.fromHome(value, "~"))
			} else {
				all = append(all, p.fromHome(text, "~"))
			}
		}
		return all
	}
	p.Args, p.Env = expand(p.Args), expand(p.Env)
}

// fromHome replaces one of these spellings of the operator's home at the start of a path.
func (p *plan) fromHome(path string, spellings ...string) string {
	if first, _, _ := strings.Cut(path, "/"); p.operatorHome != "" && slices.Contains(spellings, first) {
		return p.operatorHome + path[len(first):]
	}
	return path
}

// chooseDir opens the server's folder. One that is not to be opened would fail a program that merely looks
// round in it, so the server then starts in its home, unless an argument leads on from that folder.
func (p *plan) chooseDir(home string) {
	if !p.own.Holds(p.Dir) && (!p.DefaultDir || !p.broad(p.Dir)) {
		p.openPath(p.Dir)
		return
	}
	leadsOn := func(word string) bool {
		path := filepath.Join(p.Dir, word)
		return !filepath.IsAbs(word) && exists(path) && !p.own.Holds(path)
	}
	if !slices.ContainsFunc(p.arguments(), leadsOn) {
		p.Dir = home
	}
}

// arguments returns all that may be a path among the arguments, including the words of a shell's command.
func (p *plan) arguments() (all []string) {
	for i, arg := range p.Args {
		words := []string{arg}
		// The command follows -c, or a run of options such as -lc.
		isCommand := i > 0 && strings.HasPrefix(p.Args[i-1], "-") && strings.HasSuffix(p.Args[i-1], "c")
		if isCommand && slices.ContainsFunc(append([]string{p.Program}, p.Args[:i]...), isShell) {
			words = append(words, p.shellWords(arg)...)
		}
		for _, word := range words {
			all = append(all, pathsIn(word)...)
		}
	}
	return all
}

func isShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "zsh", "fish"}, filepath.Base(program))
}

// shellWords splits a shell's command roughly, which is enough to find the paths in it.
func (p *plan) shellWords(command string) (words []string) {
	separates := func(r rune) bool { return strings.ContainsRune(" \t\n;&|<>()'\"`", r) }
	for word := range strings.FieldsFuncSeq(command, separates) {
		if word != "/" { // This is as likely to divide two numbers.
			words = append(words, p.fromHome(word, "~", "$HOME", "${HOME}"))
		}
	}
	return words
}

// pathsIn returns the readings of a word as paths: itself, the value of --flag=value, a list, or a URL of a file.
func pathsIn(word string) []string {
	_, value, assigns := strings.Cut(word, "=")
	if assigns && !filepath.IsAbs(word) && !strings.Contains(word, "://") ||
		strings.HasPrefix(word, "-") {
		word = value
	}
	switch address, err := url.Parse(word); {
	case word == "":
		return nil
	case err == nil && address.Scheme != "" && address.Host == "" && len(address.Path) > 1:
		// In sqlite:///a.db the path is relative, and in file:///a.db it is not.
		return []string{filepath.Clean(address.Path), address.Path[1:]}
	case strings.Contains(word, "://"):
		return nil
	case strings.Contains(word, ",/") && !exists(word):
		return strings.Split(word, ",")
	}
	return []string{word}
}

// openNamed opens the paths that the entry names, outright or in its arguments and variables.
func (p *plan) openNamed() {
	p.read = append(p.read, p.ReadPaths...)
	for _, path := range p.Paths {
		p.openPath(path)
	}
	p.words = append([]string{p.Program}, p.arguments()...)
	for _, word := range p.words[1:] {
		p.openWord(word)
	}
	for _, variable := range p.Env {
		name, value, _ := strings.Cut(variable, "=")
		switch name {
		case "PATH": // This is opened with the installation.
		case "PYTHONPATH", "NODE_PATH", "CLASSPATH", "LD_LIBRARY_PATH":
			for _, dir := range filepath.SplitList(value) {
				p.read = append(p.read, p.absolute(dir))
			}
		default:
			for _, path := range pathsIn(value) {
				// Few variables are paths, and "/" is more often a URL's.
				if filepath.IsAbs(path) && path != "/" || strings.HasPrefix(path, "./") {
					p.openWord(path)
				}
			}
		}
	}
}

// openWord opens what a word names, if it is a path.
func (p *plan) openWord(word string) {
	path := p.absolute(word)
	spelledAsPath := filepath.IsAbs(word) || strings.HasPrefix(word, ".")
	switch {
	case isProgram(path):
		p.openProgram(path)
	case slices.ContainsFunc(p.ReadPaths, func(dir string) bool { return fspath.LeadsInto(path, dir) }):
		// The entry has said that this is only to be read.
	case exists(path), spelledAsPath:
		p.openPath(path)
	}
}

// openPath lets the server change a folder, a file, or something that it has yet to make.
func (p *plan) openPath(path string) {
	// An argument such as /etc/ssl is there to be read. What the operator keeps in /opt may well be written.
	system := sandbox.InSystem(path) && !fspath.Inside(path, "/opt") && !slices.Contains(p.Paths, path)
	switch info, err := os.Stat(path); {
	case p.own.Holds(path):
	case system || fspath.LeadsInto(path, p.own.Skills, "/proc", "/sys"):
		p.read = append(p.read, path)
	case err == nil && !info.Mode().IsRegular():
		p.write = append(p.write, path)
		p.openEnvironment(filepath.Join(path, ".venv"))
	default:
		// The server may have to make the folders above a file as well.
		for !exists(filepath.Dir(path)) {
			path = filepath.Dir(path)
		}
		p.files = append(p.files, path)
	}
}

func (p *plan) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(p.Dir, path)
}
