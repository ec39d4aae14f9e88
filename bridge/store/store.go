// Package store keeps all of Sayso's state in one SQLite database. It
// implements the storage interfaces that the other packages declare.
package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

// FileName is the database's name in the data folder.
const FileName = "sayso.db"

const (
	pageSize = 4096
	// walSize is small so that the log is soon written from its start again.
	// A flush that must also grow the file is slower.
	walSize  = 1 << 20
	busyTime = 5 * time.Second
)

// A Store is an open database. It is safe for concurrent use.
//
// Its methods take no context: they are local, and give up after five seconds
// if another process holds the database.
type Store struct {
	// One connection writes. On disk another reads, so that no read waits for a flush.
	writer, reader *conn
	path           string // "" in memory
	spool          spool
	limit          int // the bytes past which a store in memory forgets; 0 on disk

	mu      sync.Mutex
	pending []*write
	leading bool                  // a goroutine is committing
	failure atomic.Pointer[error] // of the last commit
	damaged atomic.Bool
}

// Open opens the database in dir, creating or migrating it as needed.
func Open(dir string) (*Store, error) {
	path := filepath.Join(dir, FileName)
	// SQLite would make the file readable by all; its side files follow this one's mode.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	file.Close()
	s := &Store{path: path, spool: spool{dir: filepath.Join(dir, spoolFolder)}}
	limit := fmt.Sprintf("journal_size_limit(%d)", walSize)
	checkpoint := fmt.Sprintf("wal_autocheckpoint(%d)", walSize/pageSize*7/8)
	if s.writer, err = connect(address(path), limit, checkpoint); err != nil {
		return nil, err
	}
	if s.reader, err = connect(address(path), "query_only(1)"); err == nil {
		err = s.migrate()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, s.noteDamage(err)), s.Close())
	}
	return s, nil
}

// OpenVolatile opens an empty store in memory. It forgets its oldest history to stay under a fixed size.
func OpenVolatile() (*Store, error) {
	c, err := connect("file::memory:", fmt.Sprintf("max_page_count(%d)", 2*volatileSize/pageSize), "temp_store(MEMORY)")
	if err != nil {
		return nil, err
	}
	s := &Store{writer: c, reader: c, limit: volatileSize, spool: spool{held: map[string]heldFile{}}}
	return s, s.migrate()
}

// Close closes the database.
func (s *Store) Close() error {
	var err error
	if s.reader != nil && s.reader != s.writer {
		err = s.reader.close()
	}
	return errors.Join(err, s.writer.close())
}

// Backup writes a consistent copy of the database in dir to a new file, also while Sayso serves.
func Backup(ctx context.Context, dir, to string) error {
	path := filepath.Join(dir, FileName)
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("there is no database to back up; check SAYSO_DATA_DIR: %w", err)
	}
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("name a new file in a folder that can be written: %w", err)
	}
	c, err := connect(address(path))
	if err == nil {
		_, err = c.db.ExecContext(ctx, `VACUUM INTO ?`, to)
		err = errors.Join(err, c.close())
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		err = fmt.Errorf("copying %s to %s, which needs both folders to be writable: %w", path, to, err)
		return errors.Join(err, os.Remove(to))
	}
	return nil
}
