package store

import (
	"database/sql"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sayso/sayso/approval"
)

// TestAMigrationThatRunsOutOfDiskChangesNothing lets the migration write
// one page more each time, until it gets through.
func TestAMigrationThatRunsOutOfDiskChangesNothing(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, FileName)
	db := must(sql.Open("sqlite", path))
	must(db.Exec(string(must(migrations.ReadFile("migrations/001_initial.sql"))) + `PRAGMA user_version = 1;
		INSERT INTO outbox VALUES (7, 't:1', '', '{"message":{"file":{"name":"a.bin"}}}', zeroblob(40000));
		INSERT INTO undo VALUES (1, 't:1', 0, 'first'), (2, 't:1', 0, 'second')`))
	var pages int
	check(t, db.QueryRow(`PRAGMA page_count`).Scan(&pages))
	check(t, db.Close())

	failures := 0
	for ; ; failures++ {
		c := must(connect(address(path), fmt.Sprintf("max_page_count(%d)", pages+failures)))
		s := &Store{writer: c, reader: c}
		err := s.migrate()
		state := must(row(s, plain[string],
			`SELECT user_version || ' ' || length(file) FROM pragma_user_version, outbox`))
		check(t, s.Close())
		if err == nil {
			break
		}
		if state != "1 40000" || failures > 100 {
			t.Fatalf("after %v, the version and the file's size are %s", err, state)
		}
	}
	s := open(t, dir)
	post, undo := must(s.NextPost("t:1")), must(s.ReleasedTask("t:1", ""))
	postKept := post.ID == 7 && len(post.Message.File.Data) == 40000
	if failures < 5 || !postKept || len(undo.Records) != 1 || string(undo.Records[0]) != "second" {
		t.Errorf("after %d failures: post %d, and undo records %q", failures, post.ID, undo.Records)
	}
}

func TestGrantsAndWaitingProposalsOfFormat2KeepTheirMeaning(t *testing.T) {
	const grants = `[{"scope":"tool","name":"read-only tools of mail"},{"scope":"command","name":"git pull"}]`
	dir := t.TempDir()
	db := must(sql.Open("sqlite", filepath.Join(dir, FileName)))
	for _, name := range must(fs.Glob(migrations, "migrations/00[12]*")) {
		must(db.Exec(string(must(migrations.ReadFile(name)))))
	}
	must(db.Exec(`PRAGMA user_version = 2;
		INSERT INTO chats VALUES ('t:1', 0, '{"grants":` + grants + `}');
		INSERT INTO journal (conversation, seq, chat, time, kind, data) VALUES
		('c', 1, 't:1', 0, 'proposed',
			'{"kind":"proposed","proposal":{"request":{"tier":"high-risk","contained":true,"needs":` + grants + `}}}'),
		('c', 2, 't:1', 0, 'proposed', '{"kind":"proposed","proposal":{"request":{"tier":"high-risk"}}}')`))
	check(t, db.Close())

	s := open(t, dir)
	want := []approval.Grant{{Scope: approval.ReadingScope, Name: "mail"},
		{Scope: approval.CommandScope, Name: "git pull"}}
	if got := must(s.Chat("t:1")).Grants; !slices.Equal(got, want) {
		t.Errorf("the grants are %v", got)
	}
	entries := must(s.Log("c")).Entries
	if p := entries[0].Proposal; !p.Task || !slices.Equal(p.Always, want) {
		t.Errorf("the first proposal is %+v", p)
	}
	if p := entries[1].Proposal; p.Task || p.Always != nil {
		t.Errorf("the second proposal is %+v", p)
	}
}
