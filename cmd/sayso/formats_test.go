package main

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/sayso/sayso/bridge/store"
)

func TestVersion1StillOpensWhole(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.write("data/"+store.FileName, "")
	s.write("work/note.txt", "second\n")
	db, err := sql.Open("sqlite", filepath.Join(s.dir, "data", store.FileName))
	s.ok(err)
	for _, path := range []string{"../../bridge/store/migrations/001_initial.sql", "testdata/v1.sql"} {
		script, err := os.ReadFile(path)
		s.ok(err)
		_, err = db.Exec("PRAGMA journal_mode = WAL; PRAGMA user_version = 1; BEGIN;" + string(script) + "COMMIT")
		s.ok(err)
	}
	s.ok(db.Close())

	for _, c := range [][2]string{
		{"/status\n1\napprove", "Done: (no output)"},
		{"/undo", "Removed what was new: count"},
		{"/undo", "Restored note.txt"},
		{"/tz", "Asia/Tokyo"},
		{"/persona", "Be formal."},
		{"/policy", "Revoke write_file"},
		{"/reminders", "water the plants"},
		{"/memory", "Likes rhubarb"},
		{"/audit", "Overwrite note.txt"},
		{"/export", "big.txt"},
		{`retrieve_tool_result {"id":"15"}`, "Done: big line"},
		{`search_history {"query":"plants"}`, "2026-12-25 16:47 user: set_reminder"},
	} {
		out, _ := s.run(0, c[0]+"\n", "chat")
		s.holds(out, c[1])
	}
	usage, _ := s.run(0, "", "usage", "--json", "--days", "36500")
	s.holds(usage, `"purpose":"summary"`)
	s.holds(s.read("work/note.txt"), "first\n")
}
