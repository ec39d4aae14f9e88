package undo

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

// noise cannot be compressed, and has no two parts alike.
func noise(seed byte, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return string(data)
}

func (d *desk) held() int {
	whole, _ := filepath.Glob(filepath.Join(d.store.vaultDir(d.dir), wholeDir, "*"))
	return len(whole)
}

func (d *desk) foresee(scope Scope) Outlook {
	d.Helper()
	o, err := d.store.Foresee(d.Context(), d.dir, scope)
	d.check(err)
	return o
}

func TestSmallEditsOfALargeFileTakeLittleRoom(t *testing.T) {
	content := noise(1, 3<<20)
	d := newDesk(t, tree{"data": content})
	for i := range 10 {
		d.next()
		d.toolWrites("data", fmt.Sprint("line ", i, d.read("data"), "end ", i))
	}
	if d.stored() > 9<<20 {
		t.Errorf("eleven versions of 3 MB take %d MB", d.stored()>>20)
	}
	for range 10 {
		d.undo()
	}
	if d.read("data") != content {
		t.Error("the first version did not come back")
	}
}

func TestTheLimitHoldsAtAllTimesAndCostsTheOldestTasks(t *testing.T) {
	const size = 30 << 10
	d := newDesk(t, tree{"a": noise(0, size)})
	d.store.limits.copies = 5 * size
	for i := range byte(12) {
		if i < 9 { // The last task rewrites the file again and again.
			d.next()
		}
		d.command(func() { d.write("a", noise(i+1, size)) })
		if d.stored() > d.store.limits.copies {
			t.Fatalf("after %d commands the copies take %d bytes", i+1, d.stored())
		}
	}
	for _, seed := range []byte{8, 7} {
		if d.undo(); d.read("a") != noise(seed, size) || d.stored() > d.store.limits.copies {
			t.Fatalf("version %d did not come back, with %d bytes of copies", seed, d.stored())
		}
	}
}

func TestAFileTooLargeToCopyIsLinkedForTheCommand(t *testing.T) {
	d := newDesk(t, tree{"film": huge("f"), "other": huge("o")})
	d.withoutCopies()
	before := d.state()
	d.command(func() { d.equal(d.held(), "2") })
	d.equal(d.held(), "0") // Otherwise deleting one by hand would free no room.

	d.run("mkdir backup; cp film backup")
	d.run("rm film; mv other moved")
	after := d.state()
	d.equal(d.undo().Text, "Restored film.\nRemoved what was new: backup/film.\nMoved moved back to other.")
	d.equal(d.state(), before)
	d.redo()
	d.equal(d.state(), after)
}

func TestALinkedFileThatIsWrittenInPlaceIsNotPassedOffAsTheOld(t *testing.T) {
	d := newDesk(t, tree{"log": huge("l")})
	d.withoutCopies()
	d.run("cp log log.1; echo > log")
	d.equal(d.undo().Text, "No copy was kept, so log cannot be restored.\n"+
		"These are new but stay, as they may be all that is left of something: log.1.")
	d.equal(d.held(), "0")
}

func TestOnAFullDiskDeletingFreesRoom(t *testing.T) {
	d := newDesk(t, tree{"film": huge("f"), "old": huge("o")})
	d.withoutCopies()
	d.run("rm old")
	d.equal(d.held(), "1")
	d.store.spare = func(string) int64 { return 0 }
	d.check(d.store.eachVault(t.Context(), (*vault).releaseRoom))
	d.equal(d.held(), "0")

	d.next()
	d.equal(d.foresee(program(Named{"film", Removed})).Call.Text,
		"/undo could not bring back film, as no copy is kept.")
	d.run("rm film")
	d.equal(d.held(), "0")
}

func TestCardsWarnOnlyWhereItApplies(t *testing.T) {
	d := newDesk(t, tree{"package.json": "", "dist/a": "", "node_modules/x": "",
		"rust/Cargo.toml": "", "rust/target/a": ""})
	d.withoutCopies()
	d.equal(d.foresee(program()), "{{ false} }")
	d.write("videos/film.mp4", huge("f"))
	d.equal(d.foresee(program()).Task,
		"There is no room to copy videos/film.mp4, so /undo could take back only a move or a deletion there.")
	for named, want := range map[Named]string{
		{"videos/film.mp4", Given}:     "videos/film.mp4",
		{"videos/*.mp4", Written}:      "videos/film.mp4",
		{"videos", Removed}:            "",
		{"videos", Given}:              "",
		{"dist", Removed}:              "",
		{"node_modules", Removed}:      "node_modules/",
		{"node_modules/x", Written}:    "node_modules/",
		{"node_modules/.bin/x", Given}: "",
		{"node_modules", Moved}:        "",
		{"*", Removed}:                 "node_modules/ and rust/target/",
	} {
		if want != "" {
			want = "/undo could not bring back " + want + ", as no copy is kept."
		}
		r := d.begin(program(named))
		if d.check(r.Cancel(t.Context())); r.Warning.Text != want || d.foresee(program(named)).Call != r.Warning {
			t.Errorf("%v: got %q, want %q", named, r.Warning.Text, want)
		}
	}
	d.equal(d.foresee(Scope{Named: []Named{{"node_modules/x", Removed}, {"videos/film.mp4", Removed}}}), "{{ false} }")
	d.equal(d.held(), "0")
}

func TestPruneKeepsAWeek(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t, tree{"a": "first", "same": "all along"})
		d.command(func() { d.write("a", "second") })
		time.Sleep(keepFor)
		d.next()
		d.command(func() { d.remove("a"); d.remove("same") })
		time.Sleep(time.Hour)
		d.check(d.store.Prune(t.Context()))
		d.equal(d.stored(), fmt.Sprint(len("second"+"all along")))
		d.equal(d.undo().Text, "Restored a and same.")
		d.nothingToUndo()

		time.Sleep(keepFor + time.Hour)
		d.check(d.store.Prune(t.Context()))
		d.equal(d.stored(), "0")
	})
}

// BenchmarkCommand is what each command that may write pays.
func BenchmarkCommand(b *testing.B) {
	for _, files := range []int{3, 10_000} {
		b.Run(fmt.Sprint(files, "-files"), func(b *testing.B) {
			d := newDesk(b, nil)
			for i := range files {
				d.write(fmt.Sprintf("pkg%d/sub%d/file%d.go", i/200, i/20, i), fmt.Sprintf("%2000d", i))
			}
			time.Sleep(200 * time.Millisecond) // Files that were just written are always read again.
			start := time.Now()
			d.command(func() {})
			first := time.Since(start)
			for b.Loop() {
				d.command(func() { d.check(os.WriteFile(d.at("out"), fmt.Append(nil, time.Now()), 0o644)) })
			}
			b.ReportMetric(float64(first.Milliseconds()), "ms/first")
		})
	}
}

func TestALargeFileIsClonedWhereTheFileSystemCan(t *testing.T) {
	d := newDesk(t, tree{"log": huge("l"), "film": huge("f")})
	if d.store.limits.large = 100; !d.clones() {
		t.Skip("this needs TMPDIR on a file system that clones, such as XFS or Btrfs")
	}
	before := d.state()
	d.equal(d.foresee(program(Named{"log", Written})), "{{ false} }")
	d.run("echo more >> log; rm film")
	after := d.state()
	for range 2 {
		d.equal(d.undo().Text, "Restored film and log.")
		d.equal(d.state(), before)
		d.redo()
		d.equal(d.state(), after)
	}
	d.equal(d.stored(), "0")
}

func TestAnUndoOnAFullDiskCanStillBeReversed(t *testing.T) {
	d := newDesk(t, tree{"thesis": "draft"})
	d.withoutCopies()
	d.command(func() { d.fill(tree{"thesis": "task", "big": huge("b")}) })
	d.write("thesis", "my chapter")
	d.store.spare = func(string) int64 { return 0 }
	d.equal(d.force(d.undo(), ForceChanged).Text, "Restored thesis.\nNot covered, so left in place: big.")
	d.check(d.store.eachVault(t.Context(), (*vault).releaseRoom))
	d.redo()
	d.equal(d.read("thesis"), "my chapter")
}

func TestANewSmallFileTakesThePlaceOfALargerOnesCopy(t *testing.T) {
	d := newDesk(t, tree{"photo": noise(1, 8*blockSize-1)})
	d.withoutCopies()
	d.check(d.store.with(t.Context(), d.dir, func(ctx context.Context, v *vault) error {
		s := v.scanner()
		s.began = s.began.Add(time.Hour) // The photo has long been there.
		s.note("photo")
		return cmp.Or(v.keep(ctx, s.found, toCompare), v.setBaseline(s.found), v.commit())
	}))
	d.write("notes", "mine")
	d.check(d.store.with(t.Context(), d.dir, func(ctx context.Context, v *vault) error {
		s := v.scanner()
		s.began = s.began.Add(time.Hour)
		s.note("photo")
		s.note("notes")
		err := v.keep(ctx, s.found, toChange)
		d.equal([]bool{s.found["notes"].Linked, s.found["photo"].Linked}, "[false true]")
		return err
	}))
}
