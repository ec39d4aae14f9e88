//go:build linux || darwin

package undo

import (
	"os"

	"golang.org/x/sys/unix"
)

func linkFile(fromDir *os.File, from string, toDir *os.File, to string) error {
	return unix.Linkat(int(fromDir.Fd()), from, int(toDir.Fd()), to, 0)
}

// isLocked reports whether another process holds a lock on any part of a file, as SQLite does on an open database.
func isLocked(f *os.File) bool {
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	return unix.FcntlFlock(f.Fd(), unix.F_GETLK, &lock) == nil && lock.Type != unix.F_UNLCK
}
