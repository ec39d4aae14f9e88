package shell

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/child"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/sandbox"
)

// programObstacle explains a program that is on Sayso's own PATH, in a folder that the command may not read.
func (d diagnosis) programObstacle() string {
	if before, _, ok := strings.Cut(lineWith(d.output, ": command not found"), ": command not found"); ok {
		name := before[strings.LastIndexByte(before, ' ')+1:]
		return d.closedProgram(name, "That program is in ")
	}
	// The system's Python runs in place of a closed one, such as pyenv's, and lacks its packages.
	if d.says("no module named") && d.end.failed() {
		return d.closedProgram("python3", "That module may belong to the Python in ")
	}
	return ""
}

// closedProgram completes a sentence with the folder that has the program, if that folder is closed.
func (d diagnosis) closedProgram(name, start string) string {
	dir := findOnPath(name, child.Getenv(d.config.Environ, "PATH"))
	switch {
	case dir == "", sandbox.InSystem(dir),
		fspath.LeadsInto(dir, d.env.ReadPaths...), fspath.LeadsInto(dir, d.env.Workspace):
		return ""
	case !fspath.LeadsInto(dir, d.config.Paths...):
		return start + dir + ", which this command may not read. " +
			"The operator can add " + installation(dir) + " to SAYSO_READ_PATHS."
	case !d.approved():
		return start + dir + ", which only an approved command may read." + d.orApprove()
	}
	return ""
}

// findOnPath returns the first folder of a PATH that has the program, or "".
func findOnPath(program, path string) string {
	for _, dir := range filepath.SplitList(path) {
		info, err := os.Stat(filepath.Join(dir, filepath.Base(program)))
		if err == nil && info.Mode().IsRegular() && filepath.IsAbs(dir) {
			return dir
		}
	}
	return ""
}

// installation names what must be readable for the programs in dir to run.
func installation(dir string) string {
	parent := filepath.Dir(dir)
	switch {
	case strings.HasSuffix(dir, "/.cargo/bin"):
		return "that and " + filepath.Join(filepath.Dir(parent), ".rustup")
	case filepath.Base(dir) == "shims", strings.Contains(dir, "/.nvm/"): // pyenv, rbenv, asdf, mise; nvm
		return parent
	}
	return "its installation"
}

// systemObstacle explains the failures whose messages name no path.
func (d diagnosis) systemObstacle() string {
	refusal := d.refusal()
	socket := !d.end.TriedNetwork && lineWith(refusal, "not permitted") != "" && d.says("socket", "listen")
	switch {
	case !d.approved() &&
		d.says("mount -t proc", "table of mounted file systems", "/proc must be mounted", "uv_resident_set_memory"):
		return "Only an approved command can read /proc." + d.orApprove()
	case !d.approved() && d.says("uv_interface_addresses"):
		return "Only an approved command can list network interfaces." + d.orApprove()
	case socket && !d.approved():
		return "Without approval a command cannot open a socket, not even a Unix one." + d.orApprove()
	case socket:
		return "Even with approval, commands cannot open raw sockets, nor Unix sockets on an older kernel. " +
			"TCP and UDP work, also on localhost."
	case refusal != "" && d.says("semlock"):
		return "Python's multiprocessing needs /dev/shm. " +
			"Use threads, or the operator can list /dev/shm in SAYSO_SANDBOX_PATHS for approved commands."
	case d.says("out of pty devices", "failed to create pseudo-terminal"):
		return "Even with approval, commands cannot open a pseudo-terminal. Run the program without one."
	}
	return ""
}

// refusedPath returns the path that the command says it could not use, or "".
func (d diagnosis) refusedPath() string {
	path := lastPath(d.refusal())
	if d.end.failed() { // Maven and Gradle give no reason.
		path = cmp.Or(path, lastPath(lineWith(d.output, "could not create")))
	}
	if path == "" {
		return ""
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(d.env.Workspace, d.env.Folder, path)
}

// pathObstacle says who may use a path that the command was refused.
func (d diagnosis) pathObstacle() string {
	path, home := d.refusedPath(), d.end.home
	if path == "" {
		return ""
	}
	// The kernel goes by where a link leads, and so must the advice.
	in := func(folders ...string) bool { return fspath.LeadsInto(path, folders...) }
	needsApproval := in(d.config.Paths...) || fspath.Inside(path, "/proc")
	switch {
	case in(d.env.Workspace, home.cache), in(home.dir) && d.approved():
		return ""
	case in(home.dir):
		return "Only an approved command can change the home folder." + d.orApprove()
	case in(d.config.Readable...):
		return path + " can be read but not changed. Work on a copy in the workspace or $TMPDIR."
	case in(d.config.Hidden...), in(home.store):
		return path + " is Sayso's own, and closed to every command."
	case needsApproval && d.approved():
		return ""
	case needsApproval:
		return "Only an approved command can use " + path + "." + d.orApprove()
	case in(d.env.ReadPaths...):
		return path + " can be read but not changed, even with approval. " +
			"The operator can list it in SAYSO_SANDBOX_PATHS."
	case path == "/": // no setting can open it
		return "Commands cannot list /. Name a folder, such as /usr, /etc or the workspace."
	case sandbox.InTemp(path):
		return ""
	case fspath.Inside(path, "/tmp", "/var/tmp"):
		return "Even with approval, commands cannot use /tmp. " +
			"Use $TMPDIR, or the operator can list " + path + " in SAYSO_READ_PATHS or SAYSO_SANDBOX_PATHS."
	}
	return "Even with approval, commands cannot do that to " + path + ". " +
		"The operator can list it in SAYSO_READ_PATHS to be read, or in SAYSO_SANDBOX_PATHS to be changed."
}

// lastPath returns the last word of an error message that leads out of the current folder.
// The first word does not count, since it names the program that speaks.
func lastPath(line string) string {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n:,()'\"‘’`", r) })
	for i, word := range slices.Backward(words) {
		if i > 0 && (strings.HasPrefix(word, "/") || strings.HasPrefix(word, "../")) {
			return word
		}
	}
	return ""
}
