package store

import (
	"errors"
	"fmt"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrDamaged means that the database file is not as SQLite left it.
var ErrDamaged = errors.New("the database is damaged; " +
	"stop Sayso and run `sayso restore --force FILE` with your newest backup, " +
	"or move " + FileName + " out of the data folder to start afresh")

// Health fails once the database is known to be damaged.
// It also fails if the last write did, and a small one still does.
func (s *Store) Health() error {
	switch {
	case s.damaged.Load():
		return ErrDamaged
	case s.failure.Load() != nil:
		return s.Probe()
	}
	return nil
}

// Probe makes a small write.
func (s *Store) Probe() error {
	return s.write(func(t *txn) {
		t.exec(`INSERT OR REPLACE INTO vals VALUES ('health', 'probe', hex(randomblob(8192)))`)
	})
}

// Verify reads the whole database, and fails if any of it is damaged.
func (s *Store) Verify() error {
	if s.path == "" {
		return nil
	}
	// A connection of its own has no cached pages to hide the damage, and keeps no chat waiting.
	c, err := connect(address(s.path), "query_only(1)")
	if err != nil {
		return err
	}
	defer c.close()
	var finding string
	if err := c.db.QueryRow(`PRAGMA quick_check(1)`).Scan(&finding); err != nil || finding == "ok" {
		return s.noteDamage(err)
	}
	s.damaged.Store(true)
	return ErrDamaged
}

// noteDamage returns err, with the mend if it shows the database to be damaged.
func (s *Store) noteDamage(err error) error {
	if code := codeOf(err); code != sqlite3.SQLITE_CORRUPT && code != sqlite3.SQLITE_NOTADB {
		return err
	}
	s.damaged.Store(true)
	return fmt.Errorf("%w (%w)", ErrDamaged, err)
}

// isBusy reports whether err says that another process holds the database.
func isBusy(err error) bool { return codeOf(err) == sqlite3.SQLITE_BUSY }

func codeOf(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}
