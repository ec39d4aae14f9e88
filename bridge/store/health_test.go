package store

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/bridge/record"
)

func TestAZeroedPageFailsHealth(t *testing.T) {
	for name, notice := range map[string]func(*Store) error{
		"a check": (*Store).Verify,
		"a read":  func(s *Store) error { _, err := s.Log("c"); return err },
		"a write": func(s *Store) error { return s.Commit(said("t:1", "d", "more")) },
	} {
		dir := t.TempDir()
		s := must(Open(dir))
		check(t, s.Commit(said("t:1", "c", "hello")))
		check(t, s.Verify())
		page := must(row(s, plain[int64], `SELECT rootpage FROM sqlite_schema WHERE name = 'journal'`))
		check(t, s.Close())
		file := must(os.OpenFile(filepath.Join(dir, FileName), os.O_WRONLY, 0))
		must(file.WriteAt(make([]byte, pageSize), (page-1)*pageSize))
		check(t, file.Close())

		s = open(t, dir)
		if err := notice(s); !errors.Is(err, ErrDamaged) || !errors.Is(s.Health(), ErrDamaged) {
			t.Errorf("%s gave %v, and then Health gave %v", name, err, s.Health())
		}
	}
}

func TestPruningReturnsSpaceAndForgetsTalk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		s := open(t, dir)
		heard := func(key string) record.Change {
			remark := record.JSONValue(record.TalkScope+"t:1", key, map[string]time.Time{"time": time.Now()})
			return record.Change{Writes: record.Set(remark)}
		}
		check(t, s.Commit(said("t:1", "c", "The boiler leaks.")))
		check(t, s.SaveBlob("c", "1", make([]byte, minShrink+1<<20)))
		check(t, s.Commit(heard("old")))
		time.Sleep(keepBlobs + time.Hour)
		check(t, s.Commit(heard("new")))
		check(t, s.Prune())
		size, talk := must(os.Stat(filepath.Join(dir, FileName))).Size(), must(s.Values(record.TalkScope+"t:1"))
		if size > 1<<20 || len(talk) != 1 || talk["new"] == "" || len(must(s.SearchHistory("t:1", "boiler", 1))) != 1 {
			t.Errorf("the database has %d bytes and the talk %v, or its index is lost", size, talk)
		}
	})
}
