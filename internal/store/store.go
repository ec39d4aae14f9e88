// Package store keeps all of Sayso's state in one SQLite database. It
// implements the storage interfaces that the other packages declare.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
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

//go:embed migrations/*.sql
var migrations embed.FS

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
	if s.writer, err = connect(address(path), fmt.Sprintf("journal_size_limit(%d)", walSize), fmt.Sprintf("wal_autocheckpoint(%d)", walSize/pageSize*7/8)); err != nil {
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

func address(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// Close closes the database.
func (s *Store) Close() error {
	var err error
	if s.reader != nil && s.reader != s.writer {
		err = s.reader.close()
	}
	return errors.Join(err, s.writer.close())
}

// migrate runs each migration that the database has not had. A newer database is left as it is.
func (s *Store) migrate() error {
	names, _ := fs.Glob(migrations, "migrations/*.sql")
	version := func(c *conn) (v int, err error) {
		err = c.db.QueryRow(`PRAGMA user_version`).Scan(&v)
		if v > len(names) {
			err = fmt.Errorf("its format is version %d, and this Sayso knows only up to %d; upgrade Sayso, or restore a backup", v, len(names))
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
		return errors.Join(fmt.Errorf("copying %s to %s, which needs both folders to be writable: %w", path, to, err), os.Remove(to))
	}
	return nil
}

// A conn is one connection with its prepared statements. Its user holds its lock.
type conn struct {
	sync.Mutex
	db         *sql.DB
	statements map[string]*sql.Stmt
}

func connect(address string, pragmas ...string) (*conn, error) {
	options := url.Values{"_pragma": append([]string{fmt.Sprintf("busy_timeout(%d)", busyTime.Milliseconds()), "cache_size(-1024)"}, pragmas...)}
	db, err := sql.Open("sqlite", address+"?"+options.Encode())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return &conn{db: db, statements: map[string]*sql.Stmt{}}, nil
}

func (c *conn) prepare(query string) (statement *sql.Stmt, err error) {
	statement = c.statements[query]
	if statement == nil {
		if statement, err = c.db.Prepare(query); err == nil {
			c.statements[query] = statement
		}
	}
	return statement, err
}

func (c *conn) close() error {
	c.Lock()
	defer c.Unlock()
	return c.db.Close()
}
