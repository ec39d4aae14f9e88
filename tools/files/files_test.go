package files

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso/sayso/tools"
)

type (
	args map[string]any
	tree map[string]string // a content of "-> x" is a link to x
)

// A desk is a workspace with the file ../private.txt beside it.
type desk struct {
	*testing.T
	dir   string
	tools []tools.Tool
	env   *tools.Env
}

func newDesk(t *testing.T, files tree) desk {
	d := desk{t, filepath.Join(t.TempDir(), "work"), Tools(Config{}), new(tools.Env)}
	d.env.Workspace = d.dir
	d.check(os.Mkdir(d.dir, 0o755))
	d.write("../private.txt", "PRIVATE")
	for name, content := range files {
		d.write(name, content)
	}
	return d
}

func (d desk) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d desk) at(name string) string { return filepath.Join(d.dir, name) }

func (d desk) write(name, content string) {
	d.check(os.MkdirAll(filepath.Dir(d.at(name)), 0o755))
	if target, ok := strings.CutPrefix(content, "-> "); !ok {
		d.check(os.WriteFile(d.at(name), []byte(content), 0o644))
	} else if os.Symlink(target, d.at(name)) != nil {
		d.Skip("no symbolic links")
	}
}

func (d desk) read(name string) string {
	data, _ := os.ReadFile(d.at(name))
	return string(data)
}

// state describes everything in the workspace and beside it.
func (d desk) state() (state string) {
	d.check(filepath.Walk(filepath.Dir(d.dir), func(name string, info fs.FileInfo, err error) error {
		content, _ := os.Readlink(name)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(name)
			content = string(data)
		}
		state += fmt.Sprintf("%s %v %q\n", name, info.Mode(), content)
		return err
	}))
	return state
}

func (d desk) propose(name string, a args) (tools.Proposal, error) {
	raw, _ := json.Marshal(a)
	for _, tool := range d.tools {
		if tool.Name == name {
			return tool.Propose(d.Context(), *d.env, raw)
		}
	}
	panic(name)
}

func (d desk) call(name string, a args) (tools.Result, error) {
	p, err := d.propose(name, a)
	if err != nil {
		return tools.Result{}, err
	}
	return p.Execute(d.Context(), p.Approved())
}

func (d desk) gives(want, name string, a args) {
	d.Helper()
	if r, err := d.call(name, a); err != nil || r.Text != want {
		d.Errorf("%s %v gave %.300q, %v; want %.300q", name, a, r.Text, err, want)
	}
}

func (d desk) refuses(want, name string, a args) {
	d.Helper()
	if r, err := d.call(name, a); err == nil || !strings.Contains(err.Error(), want) {
		d.Errorf("%s %v gave %.300q, %v; want an error with %q", name, a, r.Text, err, want)
	}
}

func TestEagerToolsAreCheap(t *testing.T) {
	size := 0
	for _, tool := range Tools(Config{}) {
		if !tool.Deferred {
			size += len(fmt.Sprintf(`{"name":%q,"description":%q,"parameters":%s}`,
				tool.Name, tool.Description, tool.Schema))
		}
	}
	if t.Log(size, "bytes"); size > 1900 {
		t.Error("the eager tools take too many bytes")
	}
}

func TestListAndGrep(t *testing.T) {
	d := newDesk(t, tree{
		"a.md": "one\r\nTwo\r\n", "src/deep/b.go": "two", "src/c.bin": "two\x00\x00\x00\x00",
		".git/x.md": "two", "link": "-> src",
		"src/min.js": strings.Repeat("a", 500) + "HIT" + strings.Repeat("b", 500),
		"src/many":   strings.Repeat("row\n", 300),
	})
	d.gives(".git/\na.md (10 B)\nlink (link to src)\nsrc/", "list_files", args{})
	d.gives("a.md (10 B)\nsrc/deep/b.go (3 B)\n[Not entered unless given as path: .git.]",
		"list_files", args{"glob": "*.{md,go}"})
	d.gives("src/deep/b.go (3 B)", "list_files", args{"path": "src", "glob": "src/**/*.go"})
	d.gives("a.md:2:Two\nsrc/deep/b.go:1:two\n[Skipped 1 as binary, PDF, too large or unreadable.]\n"+
		"[Not entered unless given as path: .git.]",
		"grep", args{"pattern": "(?i)two$"})
	d.gives("src/min.js:1:…"+strings.Repeat("a", 100)+"HIT"+strings.Repeat("b", 197)+"…",
		"grep", args{"pattern": "HIT", "path": "src/min.js"})
	d.gives("(no matches)", "grep", args{"pattern": "three", "path": ".git"})
	r, _ := d.call("grep", args{"pattern": "row"})
	if strings.Count(r.Text, ":row") != maxMatches || !strings.Contains(r.Text, "Stopped early") {
		t.Errorf("got %q", r.Text)
	}
	d.refuses("backslash", "grep", args{"pattern": "f("})
	d.refuses("not a glob", "list_files", args{"glob": "["})
	d.refuses("4 pairs of braces", "list_files", args{"glob": "{a,b}{a,b}{a,b}{a,b}{a,b}"})
}

func TestInboxIsOutsideContent(t *testing.T) {
	d := newDesk(t, tree{"inbox/a": "theirs", "mine": "mine", "link": "-> inbox/a"})
	for _, c := range []struct {
		tool string
		args args
		want bool
	}{
		{"read_file", args{"path": d.at("inbox/a")}, true},
		{"read_file", args{"path": "link"}, true},
		{"read_file", args{"path": "mine"}, false},
		{"grep", args{"pattern": "theirs"}, true}, {"grep", args{"pattern": "mine"}, false},
	} {
		if r, err := d.call(c.tool, c.args); err != nil || r.Outside != c.want {
			t.Errorf("%v gave %+v, %v", c, r, err)
		}
	}
}

func TestNothingLeavesTheWorkspace(t *testing.T) {
	d := newDesk(t, tree{"a": "a", "link": "-> ../private.txt", "up": "-> ..", "broken": "-> ../new"})
	before := d.state()
	for _, path := range []string{
		"../private.txt", d.at("../private.txt"), "link", "up/private.txt", "up/new", "broken", "broken/x", "~/x",
	} {
		d.refuses("", "read_file", args{"path": path})
		d.refuses("", "list_files", args{"path": path})
		d.refuses("", "grep", args{"path": path, "pattern": "P"})
		d.refuses("", "write_file", args{"path": path, "content": "x"})
		d.refuses("", "edit_file", args{"path": path, "old_string": "P", "new_string": "x"})
		d.refuses("", "move_file", args{"path": "a", "to": path})
		if f, err := Open(*d.env, path); err == nil {
			f.Close()
			t.Errorf("opened %s", path)
		}
	}
	d.refuses("outside", "delete_file", args{"path": "up/private.txt"})
	d.refuses("outside", "move_file", args{"path": "up/private.txt", "to": "b"})
	d.refuses("workspace itself", "delete_file", args{"path": ""})
	d.gives("(no matches)", "grep", args{"pattern": "PRIVATE"})
	if after := d.state(); after != before {
		t.Errorf("before:\n%safter:\n%s", before, after)
	}
}
