package undo

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const cannotTell = "I cannot tell whether the task or other work changed these, so they stay: "

func TestATaskIsSummedUpAndShown(t *testing.T) {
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
	d.equal(d.summary(),
		"Changed a (+2 −1)\nMoved c to d\nAdded empty/\nAdded f (+1)\n"+
			"Added new/pic\nDeleted old/b (−1)\nChanged run.sh")
	var diff strings.Builder
	r := d.request(Back)
	r.Task = d.task.ID
	d.check(d.store.Diff(t.Context(), r, &diff))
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
	d.undo()
	d.equal(d.store.Diff(t.Context(), r, &diff), ErrNoTask.Error())
}

func TestOnlyRealChangesMakeATask(t *testing.T) {
	d := newDesk(t, tree{"a": "one"})
	d.command(func() { d.write("a", "one") })
	d.nothingToUndo()
	info, err := os.Stat(d.at("a"))
	d.check(err)
	d.command(func() {
		d.write("a", "two")
		d.check(os.Chtimes(d.at("a"), time.Time{}, info.ModTime()))
	})
	d.equal(d.summary(), "Changed a (+1 −1)")
}

func TestAFileIsTrustedOnlyOnceTheClockHasMovedOn(t *testing.T) {
	d := newDesk(t, tree{"a": "one"})
	info, err := os.Stat(d.at("a"))
	d.check(err)
	early, late := entryOf(info, info.ModTime()), entryOf(info, info.ModTime().Add(time.Hour))
	if early.isUntouchedSince(early) || !late.isUntouchedSince(late) {
		t.Errorf("early %+v, late %+v", early, late)
	}
}

func TestWhatSaysoWritesForOthersDuringACommandStays(t *testing.T) {
	d := newDesk(t, tree{"both": "old"})
	bob := d.other()
	bob.toolWrites("undone", "Bob's mistake")
	d.command(func() {
		d.fill(tree{"made": "task", "both": "task"})
		bob.undo()
		bob.next()
		bob.task.Chat = "other"
		bob.toolWrites("essays/essay", "Bob's")
		bob.toolWrites("both", "Bob's too")
		d.write("inbox/photo.jpg", "sent")
		d.check(d.store.Spare(t.Context(), d.dir, "inbox/photo.jpg"))
	})
	d.equal(d.undo().Text, "Removed what was new: made.\nChanged since by someone else, so those changes stay: both.")
	d.equal(bob.undo().Text, "Restored both.\nRemoved what was new: essays/essay.")
	d.equal(d.read("both")+d.read("inbox/photo.jpg")+d.read("undone"), "tasksent")
}

func TestAnUploadThatLandsAsACommandEndsStays(t *testing.T) {
	d := newDesk(t, tree{"inbox/": ""})
	d.command(func() { d.fill(tree{"inbox/photo.jpg": "sent", "made": "task"}) })
	d.check(d.store.Spare(t.Context(), d.dir, "inbox/photo.jpg"))
	d.equal(d.undo().Text, "Removed what was new: made.")
}

func TestChangesBesideAJobTakeOneMoreTap(t *testing.T) {
	d := newDesk(t, nil)
	d.command(func() {
		d.write("before", "task")
		done := d.store.Beside(t.Context(), d.dir)
		d.fill(tree{"result": "job", "meanwhile": "task"})
		d.toolWrites("edited", "task")
		done()
		d.write("after", "task")
	})
	o := d.undo()
	d.equal(o.Text, "Removed what was new: after, before and edited.\n"+cannotTell+"meanwhile and result.")
	d.equal(d.force(o, ForceUnsure).Text, "Removed what was new: meanwhile and result.")
	d.redo()
	d.equal(d.read("before")+d.read("result"), "taskjob")
}

func TestTwoChatsCommandsAtOnce(t *testing.T) {
	d := newDesk(t, nil)
	bob := d.other()
	d.command(func() {
		d.write("alices", "a")
		bob.command(func() { d.write("either", "e") })
	})
	d.equal(d.undo().Text, "Removed what was new: alices.\n"+cannotTell+"either.")
	d.equal(bob.undo().Text, cannotTell+"either.")
}

func TestACallThatACrashCutOffIsCovered(t *testing.T) {
	for name, scope := range map[string]Scope{"a command": program(), "a file tool": {Named: []Named{{"a", Removed}}}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				d := newDesk(t, tree{"a": "old"})
				r := d.begin(scope)
				d.write("a", "new")
				kill(r)
				d.check(d.store.recoverAll(t.Context()))
				d.write("b", "written after the restart")
				d.equal(d.undo().Text, "Restored a.")

				d.next()
				r = d.begin(scope)
				kill(r)
				time.Sleep(time.Hour)
				d.write("a", "written while Sayso was down")
				d.equal(d.undo().Text, cannotTell+"a.")
			})
		})
	}
}

func TestACommandThatMakesTooManyFilesIsUndoneAsFarAsItIsKnown(t *testing.T) {
	const gap = "I cannot undo all that this task's commands did: there are over 9 files, too many to record."
	d := newDesk(t, tree{"thesis": "three years"})
	d.store.limits.entries = 9
	d.toolWrites("wanted", "keep this")
	d.next()
	r := d.begin(program())
	d.sh("rm thesis; seq 20 | xargs touch")
	if err := r.End(t.Context()); err == nil {
		t.Error("the chat would not be told")
	}
	d.equal(d.undo().Text, "Restored thesis.\n"+gap)

	d.next()
	d.check(d.store.Begin(t.Context(), d.dir, d.task, program()).Cancel(t.Context()))
	d.next()
	r = d.store.Begin(t.Context(), d.dir, d.task, program())
	if d.check(r.End(t.Context())); r.Failure == nil {
		t.Error("no card would say so")
	}
	for range 2 {
		if o := d.undo(); o.Text != gap || !o.Stuck || o.Task != d.task.ID {
			t.Errorf("%+v", o)
		}
	}
	d.equal(d.read("wanted"), "keep this")
}

func TestWithoutAStoreNothingIsRecorded(t *testing.T) {
	d := newDesk(t, nil)
	d.store = Open("", Released{})
	r := d.store.Begin(t.Context(), d.dir, d.task, program())
	if !errors.Is(r.Failure, errNoStore) || r.End(t.Context()) != nil || d.store.Prune(t.Context()) != nil {
		t.Errorf("got %v", r.Failure)
	}
	d.nothingToUndo()
}

func TestProcessesShareAWorkspace(t *testing.T) {
	d := newDesk(t, nil)
	var runs sync.WaitGroup
	for i := range 4 {
		runs.Go(func() {
			store, name := Open(d.store.dir, Released{}), fmt.Sprint("file", i)
			r := store.Begin(t.Context(), d.dir, Task{ID: name, Chat: name, Asked: true}, program())
			err := errors.Join(r.Failure, os.WriteFile(d.at(name), []byte(name), 0o644),
				store.Prune(t.Context()), r.End(t.Context()))
			text, err2 := store.Summary(t.Context(), Request{Chat: name, Task: name, Folders: []string{d.dir}})
			if err = errors.Join(err, err2); err != nil || !strings.Contains(text, name) {
				t.Errorf("%s: %v, %v", name, text, err)
			}
		})
	}
	runs.Wait()
}

func TestTheStoreMovesWithTheDataFolder(t *testing.T) {
	d := newDesk(t, nil)
	data := t.TempDir()
	d.dir, d.store = data+"/old/workspaces/w", Open(data+"/old/undo", Released{})
	d.write("a", "old")
	d.toolWrites("a", "new")
	d.check(os.Rename(data+"/old", data+"/new"))
	d.dir, d.store = data+"/new/workspaces/w", Open(data+"/new/undo", Released{})
	d.equal(d.undo().Text, "Restored a.")
}

func TestAnEditThatIsNoTasksStays(t *testing.T) {
	d := newDesk(t, nil)
	script := d.other()
	script.task = Task{}
	d.command(func() {
		d.write("made", "task")
		script.toolWrites("report", "by sayso run")
	})
	d.equal(d.undo().Text, "Removed what was new: made.")
}
