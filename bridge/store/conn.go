package store

import (
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
)

// A conn is one connection with its prepared statements. Its user holds its lock.
type conn struct {
	sync.Mutex
	db         *sql.DB
	statements map[string]*sql.Stmt
}

func connect(address string, pragmas ...string) (*conn, error) {
	patience := fmt.Sprintf("busy_timeout(%d)", busyTime.Milliseconds())
	options := url.Values{"_pragma": append([]string{patience, "cache_size(-1024)"}, pragmas...)}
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

func address(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}
