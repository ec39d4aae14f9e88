package store

import (
	"cmp"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
)

// How long things are kept. Journals, notes, usage and the audit trail are kept for good.
const (
	keepRepeats = 7 * 24 * time.Hour
	keepBlobs   = 30 * 24 * time.Hour
	keepUndo    = 7 * 24 * time.Hour

	// How many rows one transaction prunes, since every other write waits for it.
	pruneIDs   = 2000
	pruneFiles = 20 // each may have megabytes

	minShrink = 8 << 20 // bytes of free pages
)

// Prune checks the database, drops what has outlived its time, returns the space, and tends the search index.
func (s *Store) Prune() error {
	if err := s.Verify(); err != nil {
		return err
	}
	return cmp.Or(s.expire("inbox", "data IS NULL", keepRepeats, pruneIDs),
		s.expire("blobs", "1", keepBlobs, pruneFiles),
		s.expire("released_undo", "1", keepUndo, pruneFiles), s.expireTalk(), s.sweepSpool(), s.index(), s.shrink())
}

func (s *Store) expireTalk() error {
	return s.write(func(t *txn) {
		t.exec(`DELETE FROM vals WHERE scope GLOB ? AND unixepoch(value ->> 'time') < ?`,
			record.TalkScope+"*", time.Now().Add(-bridge.KeepTalk).Unix())
	})
}

// shrink gives free pages back to the file system, once they are a large part
// of the file. That copies the database while writes wait, so it must be rare.
func (s *Store) shrink() error {
	worthIt, err := row(s, plain[bool], `SELECT freelist_count * ?1 > ?2 AND freelist_count * 2 > page_count
		FROM pragma_page_count, pragma_freelist_count`,
		pageSize, minShrink)
	if !worthIt || s.path == "" {
		return err
	}
	s.writer.Lock()
	defer s.writer.Unlock()
	_, err = s.writer.db.Exec(`VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`)
	return err
}

// expire deletes a table's old rows that meet a condition, a batch at a time.
func (s *Store) expire(table, only string, keep time.Duration, batch int) (err error) {
	for deleted := batch; deleted == batch && err == nil; {
		err = s.write(func(t *txn) {
			t.exec(`DELETE FROM `+table+` WHERE rowid IN (
				SELECT rowid FROM `+table+` WHERE `+only+` AND time < ? LIMIT ?)`,
				t.now-keep.Milliseconds(), batch)
			if t.err == nil {
				t.err = t.db.QueryRow(`SELECT changes()`).Scan(&deleted)
			}
		})
	}
	return err
}
