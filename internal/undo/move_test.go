package undo

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestRedoReversesAnUndo(t *testing.T) {
	d := newDesk(t, tree{"thesis": "draft", "old/a": "a"})
	before := d.state()
	d.command(func() {
		d.fill(tree{"out": "made", "thesis": "draft, and a person's paragraph"})
		d.remove("old")
	})
	after := d.state()
	for range 2 {
		d.equal(d.undo().Text, "Restored old/a and thesis.\nRemoved what was new: out.")
		d.equal(d.state(), before)
		d.nothingToUndo()
		d.store = Open(d.store.dir, Released{})
		d.check(d.store.Prune(t.Context()))
		d.equal(d.redo().Text, "Restored out and thesis.\nRemoved again: old/a.")
		d.equal(d.state(), after)
	}
}

func TestARequestThatComesAgainMovesNothing(t *testing.T) {
	d := newDesk(t, nil)
	d.toolWrites("first", "1")
	d.next()
	d.toolWrites("second", "2")
	r := d.request(Back)
	for range 2 {
		d.equal(d.ask(r).Text, "Removed what was new: second.")
	}
	d.equal(d.read("first"), "1")
}

func TestOtherPeoplesChangesStay(t *testing.T) {
	d := newDesk(t, tree{"since": "old 1", "between": "old 2", "gone": "old 3", "plain": "old"})
	d.command(func() {
		d.fill(tree{"since": "task", "between": "task", "plain": "task", "new/file": "task"})
		d.remove("gone")
	})
	d.write("between", "person")
	d.command(func() { d.remove("between") })
	d.fill(tree{"since": "person", "gone": "person", "new/mine": "person"})
	d.check(os.Chmod(d.at("plain"), 0o600))
	o := d.undo()
	d.equal(o.Text, "Restored between and plain.\nRemoved what was new: new/file.\n"+
		"Changed since by someone else, so those changes stay: between, gone and since.")
	d.equal(d.read("since")+d.read("between")+d.read("gone")+d.read("new/mine")+d.read("plain"),
		strings.Repeat("person", 4)+"old")
	if info, _ := os.Stat(d.at("plain")); info.Mode() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}

	d.equal(d.force(o, ForceChanged).Text, "Restored gone and since.")
	d.equal(d.read("since")+d.read("gone"), "old 1old 3")
	d.redo()
	d.equal(d.read("since")+d.read("gone")+d.read("plain"), "personpersontask")
}

func TestATaskOfWhichNothingGoesBackStaysOnOfferUntilItIsSkipped(t *testing.T) {
	d := newDesk(t, nil)
	d.toolWrites("first", "1")
	d.next()
	d.toolWrites("second", "2")
	d.write("second", "mine")
	d.undo()
	o := d.undo()
	if o.Moved || !o.Stuck || !o.Changed || d.read("first") != "1" {
		t.Fatalf("%+v", o)
	}
	r := d.request(Back)
	r.Task = o.Task
	d.check(d.store.Skip(t.Context(), r))
	d.equal(d.store.Skip(t.Context(), r), ErrNoTask.Error())
	d.equal(d.undo().Text, "Removed what was new: first.")
}

func TestTheCopyStaysIfTheOriginalCannotComeBack(t *testing.T) {
	d := newDesk(t, tree{"a": "the only one"})
	d.toolMoves("a", "b")
	d.write("a", "somebody's new file")
	d.equal(d.undo().Text, "Changed since by someone else, so those changes stay: a.\n"+
		"These are new but stay, as they may be all that is left of something: b.")
	d.equal(d.read("b"), "the only one")
}

func TestWhatWasMovedIsMovedBack(t *testing.T) {
	d := newDesk(t, tree{"app/node_modules/x": "x", "app/a": "a", "app/b": "b"})
	before := d.state()
	d.command(func() { d.move("app", "other") })
	d.toolWrites("other/b", "changed")
	d.equal(d.summary(),
		"Deleted app/b (−1)\nMoved app/a to other/a\nAdded other/b (+1)\n"+
			"Moved app/node_modules/ to other/node_modules/")
	d.equal(d.undo().Text, "Restored app/b.\nRemoved what was new: other/b.\n"+
		"Moved other/a back to app/a.\nMoved other/node_modules back to app/node_modules.")
	d.equal(d.state(), before)
}

func TestBuildFoldersAreCovered(t *testing.T) {
	d := newDesk(t, tree{"package.json": "{}", "build/icon.svg": "drawn by hand",
		"dist/a": "a", "vendor/b": "b", "venv/notes": "n"})
	before := d.state()
	d.run("mkdir assets; mv build/icon.svg assets; rm -r dist vendor venv")
	d.undo()
	d.equal(d.state(), before)
}

func TestAnUndoDestroysNothingThatMayHoldWhatIsLost(t *testing.T) {
	d := newDesk(t, tree{"node_modules/x": "patched by hand", "kept/node_modules/y": "patched too"})
	d.run("tar cf saved.tar node_modules; touch empty")
	d.toolWrites("notes", "by the model")
	d.run("rm -r node_modules")
	o := d.undo()
	d.equal(o.Text, "Removed what was new: empty and notes.\nNo copy was kept, so node_modules/ cannot be restored.\n"+
		"These are new but stay, as they may be all that is left of something: saved.tar.")
	d.equal(d.force(o, ForceUnsure).Text,
		"Removed what was new: saved.tar.\nNo copy was kept, so node_modules/ cannot be restored.")

	d.next()
	d.command(func() { d.move("kept/node_modules/y", "y") }, Named{"kept/node_modules/y", Moved})
	d.undo()
	d.equal(d.read("y"), "patched too")
}

func TestADamagedCopyIsNotRestored(t *testing.T) {
	d := newDesk(t, tree{"a": "old"})
	d.command(func() { d.write("a", "new") })
	parts, _ := filepath.Glob(filepath.Join(d.store.vaultDir(d.dir), partsDir, "*"))
	for _, part := range parts {
		if content, _ := os.ReadFile(part); string(content) == "old" {
			d.check(os.WriteFile(part, []byte("odd"), 0o600))
		}
	}
	d.equal(d.undo().Text, "No copy was kept, so a cannot be restored.")
	d.equal(d.read("a"), "new")
}

func TestOddNamesLinksAndModes(t *testing.T) {
	d := newDesk(t, tree{"../outside/a": "private", "d/a": "mine", "e/a": "mine too",
		"line\nbreak \"q\"": "x", "locked/a": "x"})
	if runtime.GOOS == "linux" {
		d.write("not\xffutf8", "x")
	}
	before := d.state()
	d.command(func() {
		d.check(os.RemoveAll(d.dir))
		d.fill(tree{"d": "-> ../outside", "locked/new": "y"})
		d.check(os.Chmod(d.at("locked"), 0o500))
	})
	if text := d.summary(); strings.Contains(text, "line\n") {
		t.Errorf("a name passes for two lines: %s", text)
	}
	d.write("e", "-> locked")
	if text := d.undo().Text; !strings.HasSuffix(text, "those changes stay: e/a.") {
		t.Error(text)
	}
	d.remove("e")
	d.write("e/a", "mine too")
	d.equal(d.state(), before)
}

func TestADeletedFileGetsItsTimeBackAndAnOverwrittenOneANewTime(t *testing.T) {
	d := newDesk(t, tree{"photo": "p", "source": "old"})
	then := time.Date(2019, 7, 1, 0, 0, 0, 0, time.UTC)
	for _, name := range []string{"photo", "source"} {
		d.check(os.Chtimes(d.at(name), then, then))
	}
	d.run("rm photo; echo new > source")
	d.undo()
	photo, err := os.Stat(d.at("photo"))
	source, err2 := os.Stat(d.at("source"))
	if d.check(errors.Join(err, err2)); !photo.ModTime().Equal(then) || source.ModTime().Equal(then) {
		t.Errorf("the photo is of %v, and the source of %v", photo.ModTime(), source.ModTime())
	}
}

func TestCachesOfATestRunAreNeitherNamedNorInTheWay(t *testing.T) {
	d := newDesk(t, tree{"shop/cart.py": "old"})
	d.command(func() { d.fill(tree{"shop/__pycache__/cart.pyc": "", ".pytest_cache/v": "", ".mypy_cache/m": ""}) })
	d.nothingToUndo()

	d.next()
	before := d.state()
	d.command(func() { d.fill(tree{"util/u.py": "new\n", "util/__pycache__/u.pyc": ""}) })
	d.equal(d.summary(), "Added util/u.py (+1)")
	d.equal(d.undo().Text, "Removed what was new: util/u.py.")
	d.equal(d.state(), before)
}

func TestAScheduledRunIsPassedOverAndCanBeTakenBackByName(t *testing.T) {
	d := newDesk(t, nil)
	d.toolWrites("mine", "1")
	for i := range maxTasks + 2 {
		d.next()
		d.task.Asked = false
		d.toolWrites("log", strings.Repeat("x", i+1))
	}
	d.equal(d.undo().Text, "Removed what was new: mine.")
	d.nothingToUndo()
	id, err := d.store.Unasked(t.Context(), d.request(Back))
	d.check(err)
	d.equal(d.force(Outcome{Task: id}, NoForce).Text, "Restored log.")
}

func TestATaskThatChangedTwoFoldersGoesBackInBoth(t *testing.T) {
	d, skills := newDesk(t, nil), t.TempDir()
	d.toolWrites("a", "a")
	recording := d.begin(Scope{Folder: skills, Named: []Named{{"SKILL.md", Removed}}})
	d.check(os.WriteFile(filepath.Join(skills, "SKILL.md"), []byte("steps"), 0o600))
	d.check(recording.End(t.Context()))
	r := d.request(Back)
	r.Folders = append(r.Folders, skills)
	d.equal(d.ask(r).Text, "Removed what was new: a.\nRemoved what was new: "+filepath.Base(skills)+"/SKILL.md.")
}

func TestOnlyItsOwnChatReachesATask(t *testing.T) {
	d := newDesk(t, nil)
	d.toolWrites("a", "a")
	for name, edit := range map[string]func(*Request){
		"another chat":   func(r *Request) { r.Chat = "other" },
		"an older role":  func(r *Request) { r.Since = time.Now().Add(time.Hour) },
		"a task at work": func(r *Request) { r.Busy = []string{d.task.ID} },
	} {
		r := d.request(Back)
		r.Task = d.task.ID
		edit(&r)
		if _, err := d.store.Move(t.Context(), r); err == nil || d.read("a") != "a" {
			t.Errorf("%s: it was taken back, %v", name, err)
		}
	}
}

func TestFoldersThatAreClosedToTheirOwner(t *testing.T) {
	for _, script := range []string{
		"echo new > locked/a", "chmod u+w locked; rm locked/a; chmod u-w locked", "chmod 000 locked",
	} {
		d := newDesk(t, tree{"locked/a": "old"})
		d.sh("chmod 555 locked")
		before := d.state()
		d.run(script)
		if o := d.undo(); d.state() != before || o.Changed || o.Stuck {
			t.Errorf("%s: %+v", script, o)
		}
		d.sh("chmod 755 locked")
	}
}

func TestWhatATaskReplacedBeforeSomebodyCameBetweenIsKept(t *testing.T) {
	d := newDesk(t, tree{"essay": "original"})
	d.command(func() { d.write("essay", "task") })
	d.write("essay", "person")
	d.command(func() { d.write("essay", "task again") })
	d.undo()
	d.equal(d.read("essay"), "person")
	d.force(d.undo(), ForceChanged)
	d.equal(d.read("essay"), "original")
	d.redo()
	d.equal(d.read("essay"), "person")
}
