package undo

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// rows stands for the database of an earlier format, the oldest task first.
type rows []ReleasedTask

func (r *rows) ReleasedTask(_, id string) (ReleasedTask, error) {
	for _, t := range slices.Backward(*r) {
		if id == "" || t.ID == id {
			return t, nil
		}
	}
	return ReleasedTask{}, nil
}

func (r *rows) DropReleasedTask(_, id string) error {
	*r = slices.DeleteFunc(*r, func(t ReleasedTask) bool { return t.ID == id })
	return nil
}

// A release writes records and checkpoints as format 2 did.
type release struct {
	*desk
	rows *rows
}

func newRelease(t *testing.T, files tree) release {
	r := release{newDesk(t, files), new(rows)}
	checkpoints := filepath.Join(t.TempDir(), "checkpoints")
	r.store.released = Released{Records: r.rows, Checkpoints: checkpoints, Skills: t.TempDir()}
	return r
}

func (r release) recorded(id string, records ...string) {
	t := ReleasedTask{ID: id, Time: time.Now()}
	for _, record := range records {
		t.Records = append(t.Records, []byte(record))
	}
	*r.rows = append(*r.rows, t)
}

func oldSum(content string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "\"\" 0 %x\n", sha256.Sum256([]byte(content)))))
}

func (r release) object(content string) string {
	objects := filepath.Join(r.store.released.Checkpoints, oldSum(r.dir)[:32], "objects")
	r.check(os.MkdirAll(objects, 0o700))
	r.check(os.WriteFile(filepath.Join(objects, oldSum(content)), []byte(content), 0o600))
	return oldSum(content)
}

// checkpoint copies no file named film, and does not look into dist.
func (r release) checkpoint(dir string) string {
	entries, err := os.ReadDir(r.at(dir))
	r.check(err)
	var listing strings.Builder
	for _, e := range entries {
		info, err := e.Info()
		r.check(err)
		kind, size, at, sum := 1, info.Size(), info.ModTime().UnixNano(), ""
		switch name := filepath.Join(dir, e.Name()); {
		case e.Name() == "dist":
			kind, size = 4, 0
		case e.IsDir():
			kind, size, at, sum = 3, 0, 0, r.checkpoint(name)
		case e.Name() != "film":
			sum = r.object(r.read(name))
		}
		fmt.Fprintf(&listing, "%d 0 %o %d %d %q %q\n", kind, info.Mode().Perm(), size, at, sum, e.Name())
	}
	return r.object(listing.String())
}

func (r release) command(script string) string {
	before := r.checkpoint(".")
	r.sh(script)
	return fmt.Sprintf(`{"version":2,"before":%q,"after":%q,"began":1,"time":2}`, before, r.checkpoint("."))
}

// writes gives the record of format 1, which lacks the new content.
func (r release) writes(name, content string) string {
	old := r.read(name)
	r.write(name, content)
	return fmt.Sprintf(`{"version":1,"name":%q,"before":%q,"after":%q,"entries":[{"mode":420,"data":%q}]}`,
		name, oldSum(old), oldSum(content), base64.StdEncoding.EncodeToString([]byte(old)))
}

func TestReleasedTasksGoBackInTurnAndForthAgain(t *testing.T) {
	r := newRelease(t, tree{"a": "first", "docs/b": "b", "media/film": "too large",
		"web/dist/x": "built", "thesis": "three years"})
	states := []string{r.state()}
	r.recorded("record 1", r.writes("a", "second"))
	states = append(states, r.state())
	r.recorded("record 2", r.writes("a", "third"))
	states = append(states, r.state())
	command := r.command("rm thesis; mv media/film web/dist .; touch docs/c")
	r.move("docs", "papers")
	r.recorded("task", command, `{"version":1,"name":"docs","to":"papers"}`, r.writes("papers/b", "changed"))
	states = append(states, r.state())
	r.toolWrites("new format", "x")
	last := r.state()
	for _, want := range slices.Backward(states) {
		o := r.undo()
		if r.state() != want {
			t.Fatalf("%s\n%s\nwant\n%s", o.Text, r.state(), want)
		}
	}
	r.nothingToUndo()
	for range states {
		r.redo()
	}
	r.equal(r.state(), last)
}

func TestWhatAReleasedCommandMayHaveTakenFromABuildFolderStays(t *testing.T) {
	r := newRelease(t, tree{"dist/icon": "drawn by hand"})
	r.recorded("task", r.command("mv dist/icon ."))
	r.undo()
	r.equal(r.read("icon"), "drawn by hand")
}

func TestATaskThatSpansTheUpgradeGoesBackWhole(t *testing.T) {
	r := newRelease(t, tree{"a": "first\n"})
	r.recorded(r.task.ID, r.command("echo second > a"))
	r.toolWrites("a", "third\n")
	r.equal(r.summary(), "Changed a (+1 −1)")
	r.undo()
	r.equal(r.read("a"), "first\n")
}

func TestACommandThatTheUpgradeCutOffTakesOneMoreTap(t *testing.T) {
	r := newRelease(t, tree{"thesis": "three years", "same": "x", "dist/x": "built"})
	before := r.state()
	r.recorded("task", fmt.Sprintf(`{"version":2,"before":%q}`, r.checkpoint(".")))
	r.sh("rm thesis; echo x > litter")
	o := r.undo()
	r.equal(o.Text, cannotTell+"litter and thesis.")
	r.force(o, ForceUnsure)
	r.equal(r.state(), before)
}

func TestAReleasedSkillGoesBack(t *testing.T) {
	r := newRelease(t, nil)
	skills := r.store.released.Skills
	r.check(os.Mkdir(filepath.Join(skills, "bills"), 0o700))
	r.check(os.WriteFile(filepath.Join(skills, "bills", "SKILL.md"), []byte("steps"), 0o644))
	sum := sha256.Sum256([]byte("steps"))
	r.recorded("task", fmt.Sprintf(`{"skill":"bills","folder":"bills","before":null,"after":"%x"}`, sum))
	request := r.request(Back)
	request.Folders = append(request.Folders, skills)
	if o := r.ask(request); !o.Moved {
		t.Error(o.Text)
	}
	if left, _ := os.ReadDir(skills); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestWhatCannotBeReadIsRefusedAndNotPassedOver(t *testing.T) {
	for record, want := range map[string]string{
		`{"version":9,"name":"a"}`: "this change was recorded in a form " +
			"that this version of Sayso cannot read",
		`{"version":2,"before":"x","after":"y"}`: "what they changed is no longer on record",
	} {
		r := newRelease(t, tree{"a": "first"})
		r.recorded("older", r.writes("a", "second"))
		r.recorded("newer", record)
		if o := r.undo(); !o.Stuck || !strings.Contains(o.Text, want) || r.read("a") != "second" {
			t.Errorf("%s: %+v", record, o)
		}
	}
}

func TestReleasedCheckpointsAreDeletedAfterAWeek(t *testing.T) {
	r := newRelease(t, nil)
	mark := filepath.Join(r.store.released.Checkpoints, "vault", "marks", "sum")
	r.check(os.MkdirAll(filepath.Dir(mark), 0o700))
	r.check(os.WriteFile(mark, nil, 0o600))
	for _, age := range []time.Duration{keepFor - time.Hour, keepFor + time.Hour} {
		r.check(os.Chtimes(mark, time.Time{}, time.Now().Add(-age)))
		r.check(r.store.Prune(t.Context()))
		if _, err := os.Stat(r.store.released.Checkpoints); (err == nil) != (age < keepFor) {
			t.Errorf("after %v: %v", age, err)
		}
	}
}
