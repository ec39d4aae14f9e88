package store

import (
	"embed"
	"fmt"
	"io/fs"
	"time"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrate runs each migration that the database has not had. A newer database is left as it is.
func (s *Store) migrate() error {
	names, _ := fs.Glob(migrations, "migrations/*.sql")
	version := func(c *conn) (v int, err error) {
		err = c.db.QueryRow(`PRAGMA user_version`).Scan(&v)
		if v > len(names) {
			err = fmt.Errorf("its format is version %d, and this Sayso knows only up to %d; "+
				"upgrade Sayso, or restore a backup", v, len(names))
		}
		return v, err
	}
	v, err := version(s.writer)
	if err != nil {
		return err
	}
	if err := s.useWAL(); err != nil || v == len(names) {
		return err
	}
	return s.write(func(t *txn) {
		var v int
		v, t.err = version(t.conn) // again, as another process may have come first
		for ; v < len(names) && t.err == nil; v++ {
			script, _ := migrations.ReadFile(names[v])
			_, t.err = t.db.Exec(fmt.Sprintf("%s\nPRAGMA user_version = %d", script, v+1))
		}
	})
}

// useWAL turns on the write-ahead log, which a new database lacks, and so does a restored backup.
// If two processes do that at once, SQLite refuses one without waiting.
func (s *Store) useWAL() error {
	for limit := time.Now().Add(busyTime); ; time.Sleep(10 * time.Millisecond) {
		_, err := s.writer.db.Exec(`PRAGMA journal_mode = WAL`)
		if !isBusy(err) || time.Now().After(limit) {
			return err
		}
	}
}
