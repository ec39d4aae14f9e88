//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sayso/sayso/internal/fspath"
)

// A change is a call that sets a file's mode, owner or times, in the form of the *at calls.
// Landlock ignores these, so the referee carries them out, on writable files only.
type change struct {
	dir   int32
	path  uint64 // an address in the caller's memory; 0 means dir itself
	flags uint64
	act   action
}

// An action changes the file at path. It may read more of its arguments from the caller's memory.
type action func(path string, memory io.ReaderAt) error

// metadataCalls maps the number of each such call to a function that decodes its arguments.
func metadataCalls() map[uint32]func(args) change {
	calls := map[uint32]func(args) change{
		unix.SYS_FCHMOD:    func(a args) change { return change{int32(a[0]), 0, 0, chmod(a[1])} },
		unix.SYS_FCHMODAT:  func(a args) change { return change{int32(a[0]), a[1], 0, chmod(a[2])} },
		unix.SYS_FCHMODAT2: func(a args) change { return change{int32(a[0]), a[1], a[3], chmod(a[2])} },
		unix.SYS_FCHOWN:    func(a args) change { return change{int32(a[0]), 0, 0, chown(a[1], a[2])} },
		unix.SYS_FCHOWNAT:  func(a args) change { return change{int32(a[0]), a[1], a[4], chown(a[2], a[3])} },
		unix.SYS_UTIMENSAT: func(a args) change { return change{int32(a[0]), a[1], a[3], setTimes(a[2])} },
	}
	maps.Copy(calls, oldMetadataCalls())
	return calls
}

func chmod(mode uint64) action {
	return func(path string, _ io.ReaderAt) error { return unix.Chmod(path, uint32(mode)) }
}

func chown(user, group uint64) action {
	return func(path string, _ io.ReaderAt) error { return unix.Chown(path, int(int32(user)), int(int32(group))) }
}

func setTimes(address uint64) action {
	return func(path string, memory io.ReaderAt) error {
		times := []unix.Timespec{{Nsec: unix.UTIME_NOW}, {Nsec: unix.UTIME_NOW}}
		source := io.NewSectionReader(memory, int64(address), 32)
		if address != 0 && binary.Read(source, binary.NativeEndian, times) != nil {
			return unix.EFAULT
		}
		return unix.UtimesNanoAt(unix.AT_FDCWD, path, times, 0)
	}
}

// apply makes the change for the caller, if the file is one that it may write.
// Letting the call go on instead would let it swap the file after the check.
func (v view) apply(thread uint32, c change) error {
	proc := fmt.Sprintf("/proc/%d/", thread)
	memory, err := os.Open(proc + "mem")
	if err != nil {
		return unix.EPERM
	}
	defer memory.Close()
	fd, err := c.open(proc, memory)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	// This name keeps leading to the open file, whatever happens to its path.
	pinned := fmt.Sprintf("/proc/self/fd/%d", fd)
	if path, err := os.Readlink(pinned); err != nil || !fspath.Inside(path, v.write...) && !v.gaps.mayWrite(path) {
		return unix.EPERM
	}
	return c.act(pinned, memory)
}

// open finds the file of a change as its caller would, whose folder in /proc is proc.
func (c change) open(proc string, memory io.ReaderAt) (int, error) {
	var name string
	if c.path != 0 {
		var err error
		if name, err = readName(memory, c.path); err != nil {
			return 0, err
		}
		if name == "" && c.flags&unix.AT_EMPTY_PATH == 0 {
			return 0, unix.ENOENT
		}
	}
	flags := unix.O_PATH | unix.O_CLOEXEC
	if name != "" && c.flags&unix.AT_SYMLINK_NOFOLLOW != 0 {
		flags |= unix.O_NOFOLLOW
	}
	return unix.Open(asCaller(proc, c.dir, name), flags, 0)
}

// readName reads a path from the caller's memory.
func readName(memory io.ReaderAt, address uint64) (string, error) {
	buffer := make([]byte, unix.PathMax)
	n, _ := memory.ReadAt(buffer, int64(address)) // short at the end of a mapping
	name, _, ended := bytes.Cut(buffer[:n], []byte{0})
	if !ended {
		return "", unix.EFAULT
	}
	return string(name), nil
}

// asCaller returns a path that leads, for this process, where name leads for the caller from its folder dir.
func asCaller(proc string, dir int32, name string) string {
	start := proc + "cwd"
	if dir != unix.AT_FDCWD {
		start = fmt.Sprintf("%sfd/%d", proc, dir)
	}
	switch rest, own := strings.CutPrefix(name, "/proc/self/"); {
	case name == "":
		return start
	case own: // how glibc spells lchmod
		return proc + rest
	case name[0] == '/':
		return name
	}
	return start + "/" + name
}
