package undo

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func identityOf(info fs.FileInfo) identity {
	stat := info.Sys().(*syscall.Stat_t)
	return identity{inode: stat.Ino, changed: stat.Ctim.Nano(), owner: int(stat.Uid), group: int(stat.Gid)}
}

func cloneFile(original *os.File, path string) error {
	clone, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = errors.Join(unix.IoctlFileClone(int(clone.Fd()), int(original.Fd())), clone.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}

// syncFileSystem reports whether it has flushed all of the file system that holds a folder.
func syncFileSystem(dir string) bool {
	f, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer f.Close()
	return unix.Syncfs(int(f.Fd())) == nil
}
