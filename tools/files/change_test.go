package files

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/tools"
)

// recorded executes a proposal as a task of its own, and returns the function that takes that back.
func (d desk) recorded(p tools.Proposal) (takeBack func() undo.Outcome, err error) {
	store := undo.Open(d.TempDir(), undo.Released{})
	recording := store.Begin(d.Context(), d.dir, undo.Task{ID: "task", Asked: true}, p.Changes)
	_, err = p.Execute(d.Context(), p.Approved())
	d.check(errors.Join(recording.Failure, recording.End(d.Context())))
	return func() undo.Outcome {
		outcome, err := store.Move(d.Context(), undo.Request{Folders: []string{d.dir}})
		d.check(err)
		return outcome
	}, err
}

func TestCardsShowAllAndUndoRestoresAll(t *testing.T) {
	for _, c := range []struct {
		tool string
		args args
		card string
	}{
		{"write_file", args{"path": "a", "content": "new\n"}, "Overwrite a\n--- a\n+++ a\n@@ -1 +1 @@\n-old\n+new\n"},
		{"write_file", args{"path": "x/y/z", "content": "new\n"},
			"Create x/y/z\n--- /dev/null\n+++ x/y/z\n@@ -0,0 +1 @@\n+new\n"},
		{"write_file", args{"path": "x\ny", "content": ""}, "Create \"x\\ny\"\n# The file will be empty.\n"},
		{"write_file", args{"path": "d/bin", "content": ""},
			"Overwrite d/bin\n# Replaces all 3 B of a file that is binary or too large to show.\n" +
				"# The file will be empty.\n"},
		{"edit_file", args{"path": "d/link", "old_string": "ol", "new_string": "re"},
			"Edit a\n--- a\n+++ a\n@@ -1 +1 @@\n-old\n+red\n"},
		{"delete_file", args{"path": "a"}, "Delete a\n--- a\n+++ /dev/null\n@@ -1 +0,0 @@\n-old\n"},
		{"delete_file", args{"path": "d/link"}, "Delete d/link\n-d/link (link to ../a)\n"},
		{"delete_file", args{"path": "d/"}, "Delete d\n-d/\n-d/bin (3 B)\n-d/link (link to ../a)\n"},
		{"move_file", args{"path": "d", "to": "x/e"},
			"Move d → x/e\n-d/\n+x/e/\n# With all that it holds:\n x/e/bin (3 B)\n x/e/link (link to ../a)\n"},
	} {
		d := newDesk(t, tree{"a": "old\n", "d/bin": "\x00\x00\x00", "d/link": "-> ../a"})
		d.check(os.Chmod(d.at("a"), 0o750))
		before := d.state()
		p, err := d.propose(c.tool, c.args)
		d.check(err)
		got, always := p.Action+" "+p.Target+"\n"+p.Detail, approval.Gate{}.Always(p.Request)
		if got != c.card || always[0] != approval.AllFiles() || p.Reach.Changes != approval.Workspace ||
			d.state() != before {
			t.Errorf("%s %v shows\n%s", c.tool, c.args, got)
		}
		takeBack, err := d.recorded(p)
		if err != nil || d.state() == before {
			t.Fatalf("%s %v did nothing: %v", c.tool, c.args, err)
		}
		if outcome := takeBack(); !outcome.Moved || d.state() != before {
			t.Errorf("undoing %s %v: %s\n%s", c.tool, c.args, outcome.Text, d.state())
		}
	}
}

func TestChangesKeepModeEncodingAndLineEnds(t *testing.T) {
	for old, want := range map[string]string{
		"a\r\nb\r\n":                     "a\r\né\r\n",
		"\uFEFFa\nb\n":                   "\uFEFFa\né\n",
		"\xff\xfea\x00\n\x00b\x00\n\x00": "\xff\xfea\x00\n\x00\xe9\x00\n\x00",
		"\xfe\xff\x00a\x00\r\x00\n\x00b\x00\r\x00\n": "\xfe\xff\x00a\x00\r\x00\n\x00\xe9\x00\r\x00\n",
	} {
		for tool, a := range map[string]args{
			"write_file": {"path": "f", "content": "a\né\n"},
			"edit_file":  {"path": "f", "old_string": "a\nb", "new_string": "a\né"},
		} {
			d := newDesk(t, tree{"f": old})
			d.check(os.Chmod(d.at("f"), 0o777))
			before, _ := os.Stat(d.at("f"))
			_, err := d.call(tool, a)
			if after, _ := os.Stat(d.at("f")); err != nil || d.read("f") != want || after.Mode() != before.Mode() {
				t.Errorf("%s on %q gave %q, %v, %v", tool, old, d.read("f"), after.Mode(), err)
			}
		}
	}
	d := newDesk(t, tree{"f": "de la tarte et un caf\xe9 x"})
	change := args{"path": "f", "old_string": "é x", "new_string": "è"}
	d.refuses(`looks like Windows-1252), so "è" might be written wrongly; give encoding`, "edit_file", change)
	d.refuses("give encoding", "write_file", args{"path": "f", "content": "è"})
	change["encoding"] = "windows-1252"
	d.gives("Edited f.", "edit_file", change)
	d.gives("Edited f.", "edit_file", args{"path": "f", "old_string": "tarte", "new_string": "crème"})
	if d.read("f") != "de la cr\xe8me et un caf\xe8" {
		t.Errorf("got %q", d.read("f"))
	}
	d.refuses("Windows-1252", "edit_file", args{"path": "f", "old_string": "caf", "new_string": "Ł"})
	p, _ := d.propose("write_file", args{"path": "f", "content": "Ł"})
	if !strings.Contains(p.Detail, "becomes UTF-8") {
		t.Errorf("the card hides the new encoding: %q", p.Detail)
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	d := newDesk(t, tree{"a": "x x", "d/b": ""})
	d.refuses("replace_all", "edit_file", args{"path": "a", "old_string": "x", "new_string": "y"})
	d.refuses("copy the passage", "edit_file", args{"path": "a", "old_string": "z", "new_string": "y"})
	d.refuses("empty", "edit_file", args{"path": "a", "old_string": "", "new_string": "y"})
	d.refuses("write_file creates", "edit_file", args{"path": "none", "old_string": "x", "new_string": "y"})
	d.refuses("folder", "write_file", args{"path": "d", "content": ""})
	d.refuses("exists", "move_file", args{"path": "a", "to": "d/b"})
	if _, err := d.propose("move_file", args{"path": "d", "to": "a/x"}); err == nil && runtime.GOOS != "windows" {
		t.Error("a move to below a file got a card")
	}
	d.write("dos", "a\r\n")
	d.gives("dos already has this content. File tools keep its CRLF line ends; a command can change those.",
		"write_file", args{"path": "dos", "content": "a\n"})
	d.refuses("into itself", "move_file", args{"path": "d", "to": "d/e"})
	d.refuses("not exist", "delete_file", args{"path": "none"})
	d.gives("Edited a in 2 places.", "edit_file",
		args{"path": "a", "old_string": "x", "new_string": "y", "replace_all": true})
	d.gives("a already has this content.", "write_file", args{"path": "a", "content": "y y"})
	for i := range maxEntries {
		d.write(fmt.Sprint("d/", i), "")
	}
	d.refuses("too many to show", "delete_file", args{"path": "d"})
	d.gives("Moved d to e.", "move_file", args{"path": "d", "to": "e"})
}

func TestLaterWorkIsNeverLost(t *testing.T) {
	for tool, a := range map[string]args{
		"write_file":  {"path": "d/a", "content": "new"},
		"edit_file":   {"path": "d/a", "old_string": "old", "new_string": "new"},
		"delete_file": {"path": "d"}, "move_file": {"path": "d", "to": "e"},
	} {
		d := newDesk(t, tree{"d/a": "old 1"})
		p, err := d.propose(tool, a)
		d.check(err)
		d.write("d/a", "old 2")
		if again, _ := d.propose(tool, a); again.Fingerprint() == p.Fingerprint() {
			t.Errorf("%s: the fingerprint stayed the same", tool)
		}
		if _, err := p.Execute(t.Context(), p.Approved()); err == nil || d.read("d/a") != "old 2" {
			t.Errorf("%s applied a stale preview", tool)
		}
		p, _ = d.propose(tool, a)
		takeBack, err := d.recorded(p)
		d.check(err)
		d.write("d/a", "later")
		if outcome := takeBack(); !outcome.Changed || d.read("d/a") != "later" {
			t.Errorf("undoing %s: %s", tool, outcome.Text)
		}
	}
}

func TestAFileTooLargeToShowCanStillBeBroughtBack(t *testing.T) {
	d := newDesk(t, tree{"big": ""})
	d.check(os.Truncate(d.at("big"), maxKept+1))
	p, _ := d.propose("delete_file", args{"path": "big"})
	takeBack, err := d.recorded(p)
	d.check(err)
	if outcome := takeBack(); p.Reach.Changes != approval.Workspace || len(d.read("big")) != maxKept+1 {
		t.Errorf("card %q, %s", p.Detail, outcome.Text)
	}
}

func TestAnyRunOfChangesUndoesStepByStep(t *testing.T) {
	d := newDesk(t, tree{"a": "x\r\n", "d/b": "\xff\xfex\x00", "d/e/c": "xx", "l": "-> d"})
	path := rapid.SampledFrom([]string{"a", "d", "d/b", "d/e", "l", "l/b", "n", "n/m/k", "a/x"})
	rapid.Check(t, func(t *rapid.T) {
		var takeBacks []func() undo.Outcome
		var states []string
		for range 4 {
			tool := rapid.SampledFrom([]string{"write_file", "edit_file", "move_file", "delete_file"}).Draw(t, "tool")
			a := map[string]args{
				"write_file": {"content": "x\ny"},
				"edit_file":  {"old_string": "x", "new_string": "xé", "replace_all": true},
				"move_file":  {"to": path.Draw(t, "to")}, "delete_file": {},
			}[tool]
			a["path"] = path.Draw(t, "path")
			before := d.state()
			if p, err := d.propose(tool, a); err == nil {
				if takeBack, _ := d.recorded(p); d.state() != before {
					takeBacks, states = append(takeBacks, takeBack), append(states, before)
				}
			}
		}
		for i, takeBack := range slices.Backward(takeBacks) {
			if outcome := takeBack(); d.state() != states[i] {
				t.Fatalf("step %d: %s\n%s\nwant\n%s", i, outcome.Text, d.state(), states[i])
			}
		}
	})
}

// Making the folders of such a path would create the link's target, which neither the card nor /undo knows of.
func TestNothingIsMadeBehindABrokenLink(t *testing.T) {
	d := newDesk(t, tree{"a": "x", "link": "-> gone", "d/link": "-> ../gone", "chain": "-> link"})
	before := d.state()
	for _, path := range []string{"link/k", "link/m/k", "d/link/m/n/k", "chain/m/k"} {
		d.refuses("is a broken link", "write_file", args{"path": path, "content": "x"})
		d.refuses("is a broken link", "move_file", args{"path": "a", "to": path})
	}
	if after := d.state(); after != before {
		t.Errorf("before:\n%safter:\n%s", before, after)
	}
	d.check(os.Mkdir(d.at("gone"), 0o755))
	d.gives("Wrote gone/m/k (1 B).", "write_file", args{"path": "link/m/k", "content": "x"})
}
