package room

import (
	"io/fs"

	"golang.org/x/sys/windows"
)

func measure(path string) (d Disk, size int64, err error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return Disk{}, 0, err
	}
	var available, total uint64
	err = windows.GetDiskFreeSpaceEx(name, &available, &total, nil)
	return Disk{Free: int64(available), Used: int64(total - available)}, int64(total), err
}

func allocated(info fs.FileInfo) int64 { return info.Size() }
