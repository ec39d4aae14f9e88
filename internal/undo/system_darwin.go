package undo

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func identityOf(info fs.FileInfo) identity {
	stat := info.Sys().(*syscall.Stat_t)
	return identity{inode: stat.Ino, changed: stat.Ctimespec.Nano(), owner: int(stat.Uid), group: int(stat.Gid)}
}

func cloneFile(original *os.File, path string) error {
	if err := unix.Fclonefileat(int(original.Fd()), unix.AT_FDCWD, path, 0); err != nil {
		return err
	}
	return os.Chmod(path, 0o600)
}

// syncFileSystem reports whether it has flushed all of the file system that holds a folder.
func syncFileSystem(string) bool { return unix.Sync() == nil }
