package checkpoint

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestARunIsSummedUpAndShown(t *testing.T) {
	d := newDesk(t, tree{"a": "1\n2\n", "old/b": "b\n", "c": "same\n", "run.sh": "x\n"})
	d.toolWrites("a", "1\n3\n")
	d.command(func() {
		d.fill(tree{"a": "1\n3\n4\n", "new/pic": "\x00", "tmp": "t", "empty/": ""})
		d.remove("old")
		d.move("c", "d")
		d.check(os.Chmod(d.at("run.sh"), 0o755))
	})
	d.command(func() { d.remove("tmp") })
	d.toolWrites("e", "e\n")
	d.toolMoves("e", "f")
	d.equal(d.changes(), "Changed a (+2 −1)\nMoved c to d\nAdded empty/\nAdded f (+1)\nAdded new/pic\nDeleted old/b (−1)\nChanged run.sh")
	var diff strings.Builder
	d.check(d.store.Diff(t.Context(), d.dir, d.records, &diff))
	d.equal(&diff, `--- a
+++ a
@@ -1,2 +1,3 @@
 1
-2
+3
+4
# Moved c to d
# Added empty/
--- /dev/null
+++ f
@@ -0,0 +1 @@
+e
# Added new/pic
--- old/b
+++ /dev/null
@@ -1 +0,0 @@
-b
# The mode of run.sh went from 644 to 755.
# Changed run.sh
`)
}

func TestOnlyRealChangesMakeARecord(t *testing.T) {
	d := newDesk(t, tree{"a": "one", ".git/HEAD": "main"})
	d.command(func() { d.fill(tree{"a": "one", ".git/HEAD": "main", ".git/index": "new"}) })
	if len(d.records) > 0 {
		t.Errorf("writing the same content made %s", d.records)
	}
	info, err := os.Stat(d.at("a"))
	d.check(err)
	d.command(func() {
		d.write("a", "two")
		d.check(os.Chtimes(d.at("a"), time.Time{}, info.ModTime()))
	})
	d.equal(d.changes(), "Changed a (+1 −1)")
}

func TestSettledFilesAreNotReadAgain(t *testing.T) {
	d := newDesk(t, tree{"a": "one"})
	root, err := openWorkspace(d.dir)
	d.check(err)
	defer root.Close()
	d.begin()
	v := d.store.vault(d.dir)
	scanAt := func(at time.Time) index {
		_, err := (&scanner{root: root, vault: v, limits: d.store.limits, started: at}).checkpoint(t.Context())
		d.check(err)
		return v.index()
	}
	d.write("a", "two")
	if got := scanAt(time.Now().Add(-time.Hour)); len(got) > 0 {
		t.Errorf("a file that could still change within its tick is trusted: %v", got)
	}
	known := scanAt(time.Now().Add(time.Hour))
	d.equal(known["a"].Sum, Sum([]byte("two")))
	known["a"] = indexed{known["a"].Stamp, "remembered"}
	d.check(v.saveIndex(known))
	d.equal(scanAt(time.Now())["a"].Sum, "remembered")
}

func TestCheckSaysWhatIsNotCovered(t *testing.T) {
	d := newDesk(t, tree{"node_modules/x": "", "notes/build/plan": "", "a": "small"})
	d.store.limits.file, d.store.limits.entries = 5, 9
	check := func() string {
		uncovered, err := d.store.Check(t.Context(), d.dir)
		return fmt.Sprint(uncovered, err)
	}
	d.equal(check(), "<nil>")
	d.fill(tree{"package.json": "", "build/x": "", "video": "too large"})
	d.equal(check(), "/undo will not cover build/ and video.<nil>")
	d.fill(tree{"b": "", "c": ""})
	if _, err := d.store.Begin(t.Context(), d.dir); err == nil || !strings.Contains(check(), "over 9 files") {
		t.Errorf("%v, %s", err, check())
	}
}

func TestFileToolsNeedNoStore(t *testing.T) {
	d := newDesk(t, tree{"a": "old\n"})
	d.store = Open("")
	if _, err := d.store.Begin(t.Context(), d.dir); !errors.Is(err, errNoStore) {
		t.Errorf("got %v", err)
	}
	d.toolWrites("a", "new\n")
	d.toolMoves("a", "b")
	d.equal(d.changes(), "Moved a to b\nChanged b (+1 −1)")
	d.equal(d.undo(), "Restored a.\nMoved b back to a.")
	d.check(d.store.Prune(t.Context()))
}

func TestPruneKeepsAWeek(t *testing.T) {
	d := newDesk(t, tree{"a": "first", "same": "all along"})
	d.command(func() { d.write("a", "second") })
	marks, _ := filepath.Glob(d.store.vault(d.dir).path(marksDir, "*"))
	for _, mark := range marks {
		d.check(os.Chtimes(mark, time.Time{}, time.Now().AddDate(0, 0, -8)))
	}
	old := d.records
	d.records = nil
	d.command(func() { d.remove("a"); d.remove("same") })
	d.check(d.store.Prune(t.Context()))
	if _, err := d.store.vault(d.dir).read(state{sum: Sum([]byte("first"))}); !errors.Is(err, errGone) {
		t.Errorf("the old content is still there: %v", err)
	}
	d.equal(d.undo(), "Restored a and same.")
	d.records = old
	d.equal(d.undo(), expired)
}

func TestPruneBoundsTheBytes(t *testing.T) {
	d := newDesk(t, nil)
	d.store.limits.stored = 250
	for i := range 9 {
		d.command(func() { d.write("a", fmt.Sprintf("%100d", i)) })
	}
	d.check(d.store.Prune(t.Context()))
	if marks, _ := os.ReadDir(d.store.vault(d.dir).path(marksDir)); len(marks) < 3 || len(marks) > 4 {
		t.Errorf("%d checkpoints are left", len(marks))
	}
}

func TestRunsShareAWorkspace(t *testing.T) {
	d := newDesk(t, nil)
	var runs sync.WaitGroup
	for i := range 4 {
		runs.Go(func() {
			store, name := Open(d.store.dir), fmt.Sprint("file", i)
			mark, beginErr := store.Begin(t.Context(), d.dir)
			writeErr := os.WriteFile(d.at(name), []byte(name), 0o644)
			pruneErr := store.Prune(t.Context())
			record, endErr := store.End(t.Context(), d.dir, mark)
			sum, err := store.Changes(t.Context(), d.dir, [][]byte{record})
			if err = errors.Join(beginErr, writeErr, pruneErr, endErr, err); err != nil || !strings.Contains(sum.String(), name) {
				t.Errorf("%s: %v, %v", name, sum, err)
			}
		})
	}
	runs.Wait()
}

func TestCardsWarnOnlyOfFoldersWherePeopleKeepFiles(t *testing.T) {
	d := newDesk(t, tree{"rust/Cargo.toml": "", "rust/target/a": "", "web/package.json": "", "web/dist/a": ""})
	uncovered, err := d.store.Check(t.Context(), d.dir)
	d.check(err)
	d.equal(uncovered, "/undo will not cover web/dist/.")
}
