package undo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A tree is files by name. A content of "-> x" is a link to x, and a name that ends in a slash is a folder.
type tree map[string]string

// A desk is a workspace with its store, and the task that is at work in it.
type desk struct {
	testing.TB
	dir   string
	store *Store
	task  Task
}

func newDesk(tb testing.TB, files tree) *desk {
	d := &desk{TB: tb, dir: filepath.Join(tb.TempDir(), "work"),
		store: Open(filepath.Join(tb.TempDir(), "undo"), Released{})}
	d.check(os.Mkdir(d.dir, 0o755))
	d.fill(files)
	d.next()
	return d
}

// next begins another task.
func (d *desk) next() { d.task = Task{ID: rand.Text(), Chat: "chat", Asked: true} }

// other returns the same workspace as another chat has it.
func (d *desk) other() *desk {
	other := *d
	other.task = Task{ID: rand.Text(), Chat: "other", Asked: true}
	return &other
}

func (d *desk) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) at(name string) string { return filepath.Join(d.dir, name) }

func (d *desk) fill(files tree) {
	for name, content := range files {
		d.write(name, content)
	}
}

func (d *desk) write(name, content string) {
	d.check(os.MkdirAll(filepath.Dir(d.at(name)), 0o755))
	if target, isLink := strings.CutPrefix(content, "-> "); isLink {
		d.check(os.Symlink(target, d.at(name)))
	} else if strings.HasSuffix(name, "/") {
		d.check(os.MkdirAll(d.at(name), 0o755))
	} else {
		d.check(os.WriteFile(d.at(name), []byte(content), 0o644))
	}
}

func (d *desk) read(name string) string {
	data, _ := os.ReadFile(d.at(name))
	return string(data)
}

func (d *desk) remove(name string)   { d.check(os.RemoveAll(d.at(name))) }
func (d *desk) move(from, to string) { d.check(os.Rename(d.at(from), d.at(to))) }

// sh runs a script in the workspace, and returns what it printed.
func (d *desk) sh(script string) string {
	d.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = d.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=A", "GIT_COMMITTER_NAME=A", "EMAIL=a@example.org"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		d.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// state describes everything in the workspace and beside it.
func (d *desk) state() (state string) {
	top := filepath.Dir(d.dir)
	d.check(filepath.Walk(top, func(name string, info fs.FileInfo, err error) error {
		content, _ := os.Readlink(name)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(name)
			content = string(data)
		}
		state += fmt.Sprintf("%s %v %q\n", strings.TrimPrefix(name, top), info.Mode(), content)
		return err
	}))
	return state
}

// stored is the bytes of the store's copies.
func (d *desk) stored() (size int64) {
	parts, _ := filepath.Glob(filepath.Join(d.store.vaultDir(d.dir), partsDir, "*"))
	for _, part := range parts {
		info, err := os.Stat(part)
		d.check(err)
		size += info.Size()
	}
	return size
}

func (d *desk) begin(scope Scope) Recording {
	d.Helper()
	r := d.store.Begin(d.Context(), d.dir, d.task, scope)
	d.check(r.Failure)
	return r
}

func program(named ...Named) Scope { return Scope{Anything: true, Named: named} }

// command does something as a program of the task.
func (d *desk) command(do func(), named ...Named) {
	d.Helper()
	r := d.begin(program(named...))
	do()
	d.check(r.End(d.Context()))
}

func (d *desk) run(script string) {
	d.Helper()
	d.command(func() { d.sh(script) })
}

// toolWrites and toolMoves act as the file tools do.
func (d *desk) toolWrites(name, content string) {
	r := d.begin(Scope{Named: []Named{{name, Removed}}})
	d.write(name, content)
	d.check(r.End(d.Context()))
}

func (d *desk) toolMoves(from, to string) {
	r := d.begin(Scope{Named: []Named{{from, Moved}, {to, Moved}}})
	d.move(from, to)
	d.check(r.End(d.Context()))
}

// kill leaves a recording as a crash does.
func kill(r Recording) {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	_ = r.End(ended)
}

func (d *desk) request(direction Direction) Request {
	return Request{ID: rand.Text(), Chat: d.task.Chat, Direction: direction, Folders: []string{d.dir}}
}

func (d *desk) ask(r Request) Outcome {
	d.Helper()
	o, err := d.store.Move(d.Context(), r)
	d.check(err)
	return o
}

func (d *desk) undo() Outcome { d.Helper(); return d.ask(d.request(Back)) }
func (d *desk) redo() Outcome { d.Helper(); return d.ask(d.request(Forth)) }

// force taps a button below the outcome of an undo.
func (d *desk) force(o Outcome, force Force) Outcome {
	d.Helper()
	r := d.request(Back)
	r.Task, r.Force = o.Task, force
	return d.ask(r)
}

func (d *desk) nothingToUndo() {
	d.Helper()
	//nolint:errorlint // It is never wrapped.
	if o, err := d.store.Move(d.Context(), d.request(Back)); err != ErrNoTask {
		d.Errorf("there was more to undo: %s, %v", o.Text, err)
	}
}

func (d *desk) summary() string {
	d.Helper()
	r := d.request(Back)
	r.Task = d.task.ID
	text, err := d.store.Summary(d.Context(), r)
	d.check(err)
	return text
}

func (d *desk) equal(got any, want string) {
	d.Helper()
	if fmt.Sprint(got) != want {
		d.Errorf("got\n%v\nwant\n%s", got, want)
	}
}

// withoutCopies makes files of over 100 bytes large, and leaves no room to copy any large file.
func (d *desk) withoutCopies() {
	d.store.limits.large = 100
	d.store.limits.copies = 16 * blockSize
	d.store.cloneFile = func(*os.File, string) error { return errors.ErrUnsupported }
}

func (d *desk) clones() bool {
	probe, err := os.Create(filepath.Join(d.TempDir(), "probe"))
	d.check(err)
	defer probe.Close()
	return cloneFile(probe, probe.Name()+".clone") == nil
}

// huge is more than a desk without copies has room for.
func huge(letter string) string { return strings.Repeat(letter, 9*blockSize) }
