package confine

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/child"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/sandbox"
	"github.com/sayso/sayso/internal/textfile"
)

const (
	maxPrograms = 200      // that one server's installation is followed through
	maxScript   = 16 << 10 // bytes that are read of a script or a settings file

	scriptExtensions = ".js .mjs .cjs .ts .mts .py .pyz .rb .php .pl .sh .jar .dll"
	projectFiles     = "package.json pyproject.toml setup.py requirements.txt Gemfile composer.json deno.json"
)

// companions lists, for a folder of programs in the operator's home, what else those programs need there.
func companions() map[string]string {
	return map[string]string{
		".local/bin":        ".local/lib",
		".cargo/bin":        ".rustup",
		".asdf":             ".asdf .tool-versions",
		".volta":            ".volta",
		".bun":              ".bun/install/global",
		".local/share/mise": ".local/share/mise .config/mise .tool-versions",
	}
}

// openInstallation lets the server read its program, and those that it may start by name.
func (p *plan) openInstallation() {
	for _, dir := range filepath.SplitList(child.Getenv(p.environ, "PATH")) {
		if filepath.IsAbs(dir) && isDir(dir) && !sandbox.InSystem(dir) && !p.broad(dir) {
			p.openPrograms(dir)
			p.openPrograms(fspath.FollowLinks(dir))
		}
	}
	p.openProgram(p.Program)
	for _, word := range slices.Clone(p.words) {
		p.openProgram(p.lookPath(word))
	}
}

// lookPath finds a program by its name alone, on the server's PATH. It returns "" if there is none.
func (p *plan) lookPath(name string) string {
	for _, dir := range filepath.SplitList(child.Getenv(p.environ, "PATH")) {
		if path := filepath.Join(dir, name); filepath.IsAbs(dir) && filepath.Base(name) == name && isProgram(path) {
			return path
		}
	}
	return ""
}

// isProgram reports whether path is a file of code. Some disks mark every file as executable, so its content counts.
func isProgram(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	start := readStart(path, 4)
	return slices.Contains(strings.Fields(scriptExtensions), filepath.Ext(path)) ||
		strings.HasPrefix(start, "#!") || start == "\x7fELF"
}

// readStart returns at most n bytes of a plain file, or "".
func readStart(path string, n int64) string {
	file, _, err := textfile.Open(os.OpenFile, path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, n))
	return string(start)
}

// openProgram opens a program with all that was installed along with it, and follows it to its interpreter.
func (p *plan) openProgram(path string) {
	if p.examined[path] || len(p.examined) >= maxPrograms || !isProgram(path) || p.own.Holds(path) {
		return
	}
	p.examined[path] = true
	dir := fspath.FollowLinks(filepath.Dir(path))
	target, err := os.Readlink(path)
	if isBin(dir) {
		p.openPrograms(dir)
	} else if err != nil {
		p.openProject(dir)
	}
	if err == nil {
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		p.openProgram(target)
		return
	}
	p.read = append(p.read, path)
	// Node.js looks for packages in every folder above a script.
	for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		p.openExisting(filepath.Join(above, "node_modules"), filepath.Join(above, "package.json"))
	}
	p.followScript(path)
}

// followScript opens a script's interpreter. A shell script is mostly a wrapper, so it also opens what that runs.
func (p *plan) followScript(path string) {
	text := readStart(path, maxScript)
	line, _, _ := strings.Cut(text, "\n")
	line, isScript := strings.CutPrefix(line, "#!")
	switch {
	case filepath.Ext(path) == ".sh", isScript && strings.Contains(line+" ", "sh "):
		line = strings.TrimPrefix(text, "#!")
	case !isScript:
		return
	}
	for _, word := range p.shellWords(line) {
		if !filepath.IsAbs(word) {
			word = p.lookPath(word)
		}
		if isProgram(word) {
			p.words = append(p.words, word)
			// The system's programs are open anyway, and a script names many.
			if !sandbox.InSystem(word) {
				p.openProgram(word)
			}
		}
	}
}

func isBin(dir string) bool {
	return slices.Contains([]string{"bin", "sbin", "shims", ".bin"}, filepath.Base(dir))
}

// openPrograms opens a folder of programs, and the installation that it belongs to, such as nvm's or a virtualenv.
func (p *plan) openPrograms(dir string) {
	if p.broad(dir) {
		return
	}
	p.read = append(p.read, dir)
	prefix := filepath.Dir(dir)
	if isBin(dir) && !p.broad(prefix) && holdsAny(prefix, "lib", "libexec", "versions", "pyvenv.cfg", "package.json") {
		p.read = append(p.read, prefix)
		p.openEnvironment(prefix)
	}
	for folder, names := range companions() {
		if fspath.Inside(dir, p.inHome(folder)) {
			for name := range strings.FieldsSeq(names) {
				p.openExisting(p.inHome(name))
			}
		}
	}
}

// openProject opens the project that a script in dir belongs to, or else that folder alone.
func (p *plan) openProject(dir string) {
	if p.broad(dir) {
		return
	}
	for above := dir; !p.broad(above); above = filepath.Dir(above) {
		if holdsAny(above, strings.Fields(projectFiles)...) {
			dir = above
			break
		}
	}
	p.read = append(p.read, dir)
	p.openEnvironment(filepath.Join(dir, ".venv"))
}

// openEnvironment follows a virtualenv, if dir is one, to its Python and to the projects installed in it as editable.
func (p *plan) openEnvironment(dir string) {
	if p.examined[dir] || !holdsAny(dir, "pyvenv.cfg") {
		return
	}
	p.examined[dir] = true
	p.openProgram(filepath.Join(dir, "bin", "python"))
	for line := range strings.Lines(readStart(filepath.Join(dir, "pyvenv.cfg"), maxScript)) {
		if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(name) == "home" {
			p.openProgram(filepath.Join(strings.TrimSpace(value), "python3"))
		}
	}
	for _, version := range entries(filepath.Join(dir, "lib"), "python*") {
		packages := filepath.Join(version, "site-packages")
		for _, pointer := range slices.Concat(entries(packages, "*.pth"), entries(packages, "__editable__*.py")) {
			for word := range strings.SplitSeq(strings.ReplaceAll(readStart(pointer, maxScript), "'", "\n"), "\n") {
				if filepath.IsAbs(word) && holdsPython(word) {
					p.openProject(word)
				}
			}
		}
	}
}

// holdsPython reports whether dir holds a module or a package.
func holdsPython(dir string) bool {
	isPackage := func(path string) bool { return holdsAny(path, "__init__.py") }
	return len(entries(dir, "*.py")) > 0 || slices.ContainsFunc(entries(dir, "*"), isPackage)
}

func (p *plan) openExisting(paths ...string) {
	for _, path := range paths {
		if exists(path) {
			p.read = append(p.read, path)
		}
	}
}
