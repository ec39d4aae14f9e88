package undo

import (
	"io"
	"os"
	"path/filepath"
	"slices"
)

const databaseHeader = "SQLite format 3\x00"

// isInUse reports whether another program has a lock on a file, or has a SQLite database open.
func (v *vault) isInUse(name string) bool {
	f, err := v.openFile(name)
	if err != nil {
		return false
	}
	locked := isLocked(f)
	header, _ := io.ReadAll(io.LimitReader(f, int64(len(databaseHeader))))
	info, err := f.Stat()
	_ = f.Close() // Otherwise it would be found below.
	if locked || err != nil || string(header) != databaseHeader {
		return locked
	}
	// A connection that is idle holds no lock, unless the database has a write-ahead log. Only Linux lists open files.
	open, _ := filepath.Glob("/proc/[0-9]*/fd/*")
	return slices.ContainsFunc(open, func(path string) bool {
		other, err := os.Stat(path)
		return err == nil && os.SameFile(info, other)
	})
}
