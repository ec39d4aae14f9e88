// Package room says how much may still be written to a disk. Sayso keeps a
// reserve free for its database, because no chat can be answered without it.
// Whatever else writes asks here first, and stops short of that reserve.
package room

import (
	"io/fs"
	"math"
	"path/filepath"
)

// maxReserve is kept free on all but the smallest disks, which keep a quarter of their size.
const maxReserve = 256 << 20

// A Disk is the state of a file system at one moment. All sizes are in bytes.
type Disk struct {
	Free    int64 // what an ordinary user may still write
	Reserve int64 // the part of that which is kept for the database
	Used    int64 // unlike Free, this still moves while root writes into the blocks that are set aside for it
}

// On measures the file system that holds path, or would hold it once it exists.
// One that does not tell its size counts as endless, so that nothing is refused on a guess.
func On(path string) Disk {
	for {
		disk, size, err := measure(path)
		parent := filepath.Dir(path)
		switch {
		case err == nil && size > 0:
			disk.Reserve = min(maxReserve, size/4)
			return disk
		case err == nil || parent == path:
			return Disk{Free: math.MaxInt64 / 2}
		}
		path = parent
	}
}

// Spare is what may be written before the reserve is touched. It is negative once the reserve has been.
func (d Disk) Spare() int64 { return d.Free - d.Reserve }

// Taken is the room that a file takes up. Even an empty one counts as a block, since a disk can also run out of names.
func Taken(info fs.FileInfo) int64 { return max(allocated(info), block) }

const block = 4 << 10
