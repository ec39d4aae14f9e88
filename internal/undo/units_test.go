package undo

import (
	"bufio"
	"os"
	"os/exec"
	"runtime"
	"testing"
)

func TestADatabaseGoesBackWithItsLogOrNotAtAll(t *testing.T) {
	const stays = "Changed since by someone else, so those changes stay: app.db and app.db-wal."
	for name, c := range map[string]struct {
		before, task, since tree
		report, want        string
	}{
		"both changed": {tree{"app.db-wal": "a"}, tree{"app.db-wal": "b"}, nil,
			"Restored app.db and app.db-wal.", "1a"},
		"a log appeared": {nil, nil, tree{"app.db-wal": "c"}, stays, "2c"},
		"the log grew":   {tree{"app.db-wal": "a"}, nil, tree{"app.db-wal": "c"}, stays, "2c"},
		"it was read": {tree{"app.db-wal": "a", "app.db-shm": "x"}, nil, tree{"app.db-shm": "y"},
			"Restored app.db.", "1a"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, tree{"app.db": "1"})
			d.fill(c.before)
			d.command(func() { d.write("app.db", "2"); d.fill(c.task) })
			d.fill(c.since)
			d.equal(d.undo().Text, c.report)
			d.equal(d.read("app.db")+d.read("app.db-wal"), c.want)
		})
	}
}

func TestALogThatAppearsBetweenTwoCommandsIsNotPairedWithAnOlderDatabase(t *testing.T) {
	d := newDesk(t, tree{"app.db": "1"})
	d.command(func() { d.write("app.db", "2") })
	d.write("app.db-wal", "of 2")
	d.command(func() { d.write("app.db", "3") })
	d.undo()
	d.equal(d.read("app.db")+d.read("app.db-wal"), "2of 2")
}

func TestAnOpenDatabaseIsNotReplaced(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil || runtime.GOOS == "windows" {
		t.Skip("this needs the sqlite3 program")
	}
	d := newDesk(t, nil)
	d.sh("sqlite3 app.db 'pragma journal_mode=wal; create table t(a)'")
	app := exec.CommandContext(t.Context(), "sqlite3", d.at("app.db"))
	in, err := app.StdinPipe()
	d.check(err)
	out, err := app.StdoutPipe()
	d.check(err)
	d.check(app.Start())
	_, err = in.Write([]byte("select count(*) from t;\n"))
	d.check(err)
	bufio.NewScanner(out).Scan()

	d.run("sqlite3 app.db 'insert into t values (1)'")
	if o := d.undo(); o.Moved || !o.Stuck || o.Text != "A program has app.db open. Stop it, and try again." {
		t.Errorf("%+v", o)
	}
	d.check(in.Close())
	d.check(app.Wait())
	d.equal(d.sh("sqlite3 app.db 'pragma integrity_check; select count(*) from t'"), "ok\n1")
}

func TestADatabaseDoesNotGoBackInPartWhenRoomRunsOut(t *testing.T) {
	d := newDesk(t, tree{"app.db": huge("1"), "app.db-wal": "of 1"})
	d.command(func() { d.fill(tree{"app.db": "2", "app.db-wal": "of 2"}) })
	d.store.limits.large, d.store.spare = 100, func(string) int64 { return 3 * blockSize }
	before := d.state()
	if o := d.undo(); o.Moved || !o.Stuck || d.state() != before {
		t.Fatalf("%+v", o)
	}
	d.store.spare = spareRoom
	d.equal(d.undo().Text, "Restored app.db and app.db-wal.")
}

func TestADatabaseThatIsOpenWithoutALockIsNotReplaced(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lists open files")
	}
	d := newDesk(t, tree{"app.db": databaseHeader + "1"})
	app, err := os.Open(d.at("app.db"))
	d.check(err)
	d.command(func() { d.write("app.db", databaseHeader+"2") })
	d.equal(d.undo().Text, "A program has app.db open. Stop it, and try again.")
	d.check(app.Close())
	d.equal(d.undo().Text, "Restored app.db.")
}
