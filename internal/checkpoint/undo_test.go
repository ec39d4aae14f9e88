package checkpoint

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// fuse is a context that ends once it has been asked so many times, as a crash would end an undo.
type fuse struct {
	context.Context
	left *int
}

func (f fuse) Err() error {
	if *f.left--; *f.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestAnyRunIsUndoneWhereverTheUndoStops(t *testing.T) {
	name := rapid.SampledFrom([]string{"a", "b", "d", "d/a", "d/e", "d/e/f", "n", "n/m"})
	content := rapid.SampledFrom([]string{"", "x", "y"})
	rapid.Check(t, func(rt *rapid.T) {
		d := newDesk(t, tree{"a": "x", "b": "-> a", "d/a": "y", "d/e/": ""})
		root, err := os.OpenRoot(d.dir)
		d.check(err)
		defer root.Close()
		view := restorer{root: root}
		before := d.state()
		for range rapid.IntRange(1, 6).Draw(rt, "steps") {
			from, to, text := name.Draw(rt, "from"), name.Draw(rt, "to"), content.Draw(rt, "text")
			kind, placeable := view.stat(from).kind, view.isFolder(filepath.Dir(to)) && view.stat(to).kind == absent
			switch op := rapid.IntRange(0, 7).Draw(rt, "op"); {
			case op == 0 && kind == file:
				d.toolWrites(from, text)
			case op == 1 && kind != absent && placeable && !strings.HasPrefix(to, from+"/"):
				d.toolMoves(from, to)
			default:
				d.command(func() { // any of these may fail, as commands do
					_ = []func() error{
						func() error { return root.WriteFile(to, []byte(text), 0o600) },
						func() error { return root.Rename(from, to) },
						func() error { return root.RemoveAll(from) },
						func() error { return root.MkdirAll(to, 0o750) },
						func() error { return root.Symlink(from, to) },
						func() error { return root.Chmod(from, 0o711) },
					}[op%6]()
				})
			}
		}
		_, _ = d.store.Undo(fuse{t.Context(), new(rapid.IntRange(0, 30).Draw(rt, "crash"))}, d.dir, d.records)
		for range 2 {
			if undone := d.undo(); d.state() != before || len(undone.Left)+len(undone.Lost) > 0 {
				rt.Fatalf("%s\n%s\nwant\n%s", undone, d.state(), before)
			}
		}
	})
}

func TestARepeatDoesNotTakeAMovedFileForItsCopy(t *testing.T) {
	d := newDesk(t, tree{"a": "x"})
	before := d.state()
	d.toolMoves("a", "b")
	d.toolWrites("a", "x")
	d.undo()
	d.equal(d.undo(), "The files are already as they were.")
	d.equal(d.state(), before)
}

func TestOtherPeoplesChangesStay(t *testing.T) {
	d := newDesk(t, tree{"since": "old", "between": "old", "gone": "old", "plain": "old"})
	d.command(func() {
		d.fill(tree{"since": "task", "between": "task", "plain": "task", "new/file": "task"})
		d.remove("gone")
	})
	d.write("between", "person")
	d.command(func() { d.remove("between") })
	d.fill(tree{"since": "person", "gone": "person", "new/mine": "person"})
	d.check(os.Chmod(d.at("plain"), 0o600))
	d.equal(d.undo(), "Restored between and plain.\nRemoved what was new: new/file.\n"+
		"Changed since by someone else, so those changes stay: between, gone and since.")
	d.equal(d.read("since")+d.read("between")+d.read("gone")+d.read("new/mine")+d.read("plain"), strings.Repeat("person", 4)+"old")
	if info, _ := os.Stat(d.at("plain")); info.Mode() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestHooksGoBackAndHistoryStays(t *testing.T) {
	d := newDesk(t, tree{".git/HEAD": "main", ".git/config": "old", ".git/refs/heads/main": "1", ".git/hooks/": "",
		".git/modules/lib/hooks/HEAD": "main", ".git/modules/lib/hooks/config": "old", "a": "old"})
	d.command(func() {
		d.fill(tree{".git/config": "new", ".git/hooks/pre-commit": "run", ".git/refs/heads/main": "2", ".git/objects/2": "commit",
			".git/modules/lib/hooks/HEAD": "other", ".git/modules/lib/hooks/config": "new", "a": "new"})
	})
	sum := d.changes()
	d.equal(sum.Git, "[.git/config .git/hooks/pre-commit .git/modules/lib/hooks/config]")
	if undone := d.undo(); !sum.HistoryMoved || !strings.Contains(undone.String(), "a commit stays") {
		t.Errorf("%s\n%s", sum, undone)
	}
	d.equal(d.read("a")+d.read(".git/config")+d.read(".git/modules/lib/hooks/config")+d.read(".git/hooks/pre-commit"), "oldoldold")
	d.equal(d.read(".git/refs/heads/main")+d.read(".git/objects/2")+d.read(".git/modules/lib/hooks/HEAD"), "2commitother")
}

func TestANewRepositoryStaysWithoutItsHooks(t *testing.T) {
	d := newDesk(t, nil)
	d.command(func() {
		d.fill(tree{".git/HEAD": "main", ".git/config": "c", ".git/hooks/a.sample": "s", ".git/hooks/pre-push": "run"})
	})
	d.equal(d.changes().Git, "[.git/config .git/hooks/pre-push]")
	d.equal(d.undo(), "Removed what was new: .git/hooks/pre-push.\nNot covered, so left in place: .git/.")
	d.equal(d.read(".git/HEAD")+d.read(".git/config"), "mainc")
}

func TestWhatHasNoCopyIsMovedBack(t *testing.T) {
	d := newDesk(t, tree{"app/.git/HEAD": "main", "app/node_modules/x": "x", "app/video": "too large", "app/a": "a"})
	d.store.limits.file = 5
	before := d.state()
	d.command(func() { d.move("app", "other") })
	d.undo()
	d.equal(d.state(), before)
}

func TestUndoDestroysNothingThatItCannotRestore(t *testing.T) {
	d := newDesk(t, tree{"big.log": strings.Repeat("x", 9000), "node_modules/x": "x"})
	d.store.limits.file = 8000
	d.command(func() {
		d.remove("big.log")
		d.remove("node_modules")
		d.fill(tree{"big.log.gz": strings.Repeat("z", 5000), "litter": "x"})
	})
	d.equal(d.changes().Uncovered, "[big.log node_modules/]")
	d.equal(d.undo(), "Removed what was new: litter.\nNo copy was kept, so big.log and node_modules/ cannot be restored.\n"+
		"Not covered, so left in place: big.log.gz.")
}

func TestADamagedCopyIsNotRestored(t *testing.T) {
	d := newDesk(t, tree{"a": "old"})
	d.command(func() { d.write("a", "new") })
	d.check(os.WriteFile(d.store.vault(d.dir).path(objectsDir, Sum([]byte("old"))), nil, 0o600))
	d.equal(d.undo().Lost, "[a]")
	d.equal(d.read("a"), "new")
}

func TestAnUploadDuringACommandStays(t *testing.T) {
	d := newDesk(t, nil)
	d.command(func() { d.fill(tree{"inbox/photo.jpg": "p", Received: "1 photo.jpg\n", "made": ""}) })
	d.equal(d.undo(), "Removed what was new: made.")
}

func TestOddNamesLinksAndModes(t *testing.T) {
	d := newDesk(t, tree{"../outside/a": "private", "d/a": "mine", "e/a": "mine", "line\nbreak \"q\"": "x", "locked/a": "x"})
	if runtime.GOOS == "linux" {
		d.write("not\xffutf8", "x")
	}
	before := d.state()
	d.command(func() {
		d.check(os.RemoveAll(d.dir))
		d.fill(tree{"d": "-> ../outside", "locked/new": "x"})
		d.check(os.Chmod(d.at("locked"), 0o500))
	})
	if text := d.changes().String(); strings.Contains(text, "line\n") {
		t.Errorf("a name passes for two lines: %s", text)
	}
	d.write("e", "-> locked")
	d.equal(d.undo().Left, "[e/a]")
	d.remove("e")
	d.write("e/a", "mine")
	d.equal(d.state(), before)
}

func TestDisposableCachesAreNeitherNamedNorInTheWay(t *testing.T) {
	d := newDesk(t, tree{"shop/cart.py": "old"})
	d.command(func() { d.fill(tree{"shop/__pycache__/cart.pyc": "", ".pytest_cache/v": ""}) })
	d.equal(len(d.records), "0") // Otherwise /undo would be spent on a run that only ran the tests.

	before := d.state()
	d.command(func() { d.fill(tree{"util/u.py": "new\n", "util/__pycache__/u.pyc": ""}) })
	d.equal(d.changes(), "Added util/u.py (+1)")
	d.equal(d.undo(), "Removed what was new: util/u.py.")
	d.equal(d.state(), before)
}

func TestACacheStaysBesideSomeoneElsesFile(t *testing.T) {
	d := newDesk(t, nil)
	d.command(func() { d.fill(tree{"util/u.py": "new", "util/__pycache__/u.pyc": "compiled"}) })
	d.write("util/mine.py", "mine")
	d.undo()
	d.equal(d.read("util/mine.py")+d.read("util/__pycache__/u.pyc"), "minecompiled")
}

func TestUndoNamesFilesWhereTheyAreNow(t *testing.T) {
	d := newDesk(t, tree{"shop/a": "old", "shop/b": "old"})
	d.toolWrites("shop/a", "new")
	d.toolMoves("shop", "store")
	d.command(func() { d.fill(tree{"store/a": "newer", "store/b": "new"}) })
	d.write("store/b", "mine")
	d.equal(d.undo(), "Restored shop/a.\nMoved store back to shop.\nChanged since by someone else, so those changes stay: shop/b.")
}
