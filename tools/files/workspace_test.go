package files

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func TestPathsStartInTheChatsFolder(t *testing.T) {
	d := newDesk(t, tree{"site/a": "x", "site/css/b": "", "site/.git/c": "", "top": "x", "out": "-> .."})
	d.env.Folder = "site"
	d.gives("a:1:x\n../top:1:x\n[Not entered unless given as path: .git.]", "grep", args{"pattern": "x", "path": ".."})
	d.gives("Wrote new (1 B).", "write_file", args{"path": "new", "content": "y"})
	if p, _ := d.propose("delete_file", args{"path": "new"}); p.Target != "site/new" {
		t.Errorf("the card names %q", p.Target)
	}
	for typed, want := range map[string]string{
		"css": "site/css", "..": "", "/": "", "/site/css": "site/css", "~/site": "site", d.at("site"): "site",
	} {
		if got, err := Folder(*d.env, typed); got != want || err != nil {
			t.Errorf("%q gave %q, %v", typed, got, err)
		}
	}
	for typed, want := range map[string]string{
		"a": "a file", "none": "no such folder",
		"../..": "outside", "../out": "outside", "/etc": "outside", "/out": "outside", "~/..": "outside",
	} {
		if _, err := Folder(*d.env, typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", typed, err)
		}
	}
	if got, err := Subfolders(*d.env, 5); !slices.Equal(got, []string{"site/css"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestReadPathsAreReadAndNoMore(t *testing.T) {
	d := newDesk(t, tree{"../logs/app.log": "LOG", "../logs/leak": "-> ../private.txt", "../one.txt": "ONE", "a": ""})
	d.env.ReadPaths = []string{d.at("../logs"), d.at("../one.txt")}
	before := d.state()
	for path, want := range map[string]string{d.at("../logs/app.log"): "LOG", "../one.txt": "ONE"} {
		f, err := Open(*d.env, path)
		d.check(err)
		if got, _ := io.ReadAll(f); string(got) != want {
			t.Errorf("%s holds %q", path, got)
		}
		f.Close()
		d.refuses("read but not changed", "write_file", args{"path": path, "content": "x"})
		d.refuses("read but not changed", "delete_file", args{"path": path})
		d.refuses("read but not changed", "move_file", args{"path": path, "to": "b"})
	}
	if r, err := d.call("grep", args{"pattern": ".", "path": "../logs"}); !strings.HasSuffix(r.Text, "app.log:1:LOG") {
		t.Errorf("got %q, %v", r.Text, err)
	}
	for _, path := range []string{"../logs/leak", "../private.txt", "..", "../one.txt/../private.txt"} {
		d.refuses("outside", "grep", args{"pattern": ".", "path": path})
	}
	if d.state() != before {
		t.Error(d.state())
	}
}

func TestAWrongPathIsToldOneThatWorks(t *testing.T) {
	d := newDesk(t, tree{"notes/plan.txt": "x"})
	d.refuses(`use a relative path, such as "."`, "grep", args{"path": "/home/user/documents", "pattern": "a"})
	d.refuses(`outside the workspace; use a relative path, such as "new.txt"`,
		"write_file", args{"path": "/home/user/new.txt", "content": ""})
	d.refuses(`such as "notes/plan.txt"`, "grep", args{"path": "~/plan.txt", "pattern": "x"})
	d.refuses(`such as "."`, "list_files", args{"path": "/"})
	d.refuses(`did you mean "notes/plan.txt"?`, "read_file", args{"path": "documents/plan.txt"})
}

func TestNoDraftIsLeftBehind(t *testing.T) {
	const old, fresh = "src/.sayso-ABCDEFGHIJKLMNOPQRSTUVWXYZ", ".sayso-234567GHIJKLMNOPQRSTUVWXYZ"
	d := newDesk(t, tree{old: "x", fresh: "x", ".sayso-notes": "x"})
	for _, name := range []string{old, ".sayso-notes"} {
		d.check(os.Chtimes(d.at(name), time.Time{}, time.Now().Add(-time.Hour)))
	}
	SweepDrafts(d.dir)
	if d.read(old) != "" || d.read(fresh)+d.read(".sayso-notes") != "xx" {
		t.Error(d.state())
	}
	broken := errors.New("the line broke")
	_, err := Receive(d.dir, "a", io.MultiReader(strings.NewReader("half"), iotest.ErrReader(broken)))
	if left, _ := os.ReadDir(d.at(inbox)); !errors.Is(err, broken) || len(left) > 0 {
		t.Errorf("%v left %v", err, left)
	}
}
