//go:build unix

package room

import (
	"io/fs"
	"syscall"
)

// fewNames is the number of files that can still be made, below which they count for more than the free blocks.
const fewNames = 4096

//nolint:unconvert // the types differ between systems
func measure(path string) (d Disk, size int64, err error) {
	var disk syscall.Statfs_t
	err = syscall.Statfs(path, &disk)
	d.Free, size = int64(disk.Bavail)*int64(disk.Bsize), int64(disk.Blocks)*int64(disk.Bsize)
	d.Used = size - int64(disk.Bfree)*int64(disk.Bsize)
	if names := uint64(disk.Ffree); names < fewNames && names < uint64(disk.Files)/4 {
		d.Free = min(d.Free, int64(names)*block)
	}
	return d, size, err
}

func allocated(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Blocks * 512 }
