package sandbox

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/sayso/sayso/internal/room"
)

const (
	maxBallast    = 8 << 20
	ballastPieces = 8
	smallestStep  = 32 << 10
)

// A ballast holds some room on a disk while a program runs. One call to fallocate can take all that is free,
// faster than any watch, and the database then gets this. It has no name, so it cannot outlast its process.
type ballast struct {
	file        *os.File
	size, piece int64
	tight       int64 // with less than this free, the database needs a piece
}

// newBallast returns an empty one where the file system cannot make it.
func newBallast(dir string) ballast {
	file, err := os.OpenFile(dir, os.O_WRONLY|unix.O_TMPFILE, 0o600)
	if err != nil {
		return ballast{}
	}
	// Only trying shows how much a nearly full disk has, since root may take more than it calls free.
	var size int64
	for step := int64(maxBallast); step >= smallestStep && size < maxBallast; step /= 2 {
		if unix.Fallocate(int(file.Fd()), 0, size, step) == nil {
			size += step
		}
	}
	size -= size / 16 // The database goes on writing meanwhile.
	_ = file.Truncate(size)
	return ballast{file: file, size: size, piece: size / ballastPieces, tight: size / 32}
}

// relieve gives up a piece if the disk is full, and returns its size. The program may
// take that piece too, so the last half is kept until the program has ended.
func (b *ballast) relieve(disk room.Disk) int64 {
	if disk.Free >= b.tight || b.size <= b.piece*ballastPieces/2 || b.file.Truncate(b.size-b.piece) != nil {
		return 0
	}
	b.size -= b.piece
	return b.piece
}

func (b *ballast) close() { _ = b.file.Close() }
