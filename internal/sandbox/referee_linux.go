//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sayso/sayso/internal/textfile"
)

type args [6]uint64

// A notice is the kernel's struct seccomp_notif: a call that waits for a ruling.
type notice struct {
	id         uint64
	thread, _  uint32
	number, _  uint32
	_          uint64
	parameters args
}

// A ruling is the kernel's struct seccomp_notif_resp.
type ruling struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// referee decides the calls that depend on their target, which a filter cannot
// see: changes to a file's mode, owner or times, and calls aimed at a process.
// If it stops, all such calls fail.
func (v view) referee(listener int) {
	defer unix.Close(listener)
	runtime.LockOSThread()
	if dropPrivileges() != nil { // it acts for the program, so with no more power
		return
	}
	changes := metadataCalls()
	for awaitCall(listener) {
		var call notice
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&call)))
		if errno == unix.EINTR || errno == unix.ENOENT {
			continue
		} else if errno != 0 {
			return
		}
		answer := ruling{id: call.id, errno: -int32(unix.EPERM)}
		if call.number == unix.SYS_SOCKET {
			v.triedNetwork.Store(true)
		} else if decode, ok := changes[call.number]; ok {
			if err := v.apply(call.thread, decode(call.parameters)); err == nil {
				answer.errno = 0
			} else if errors.As(err, &errno) {
				answer.errno = -int32(errno)
			}
		} else if err := checkTarget(int(int32(call.parameters[0]))); err == 0 {
			answer.errno, answer.flags = 0, unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
		} else {
			answer.errno = -int32(err)
		}
		for errno = unix.EINTR; errno == unix.EINTR; {
			_, _, errno = unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer)))
		}
	}
}

// awaitCall waits for a call to rule on. It returns false once no process is under the filter.
func awaitCall(listener int) bool {
	for {
		fds := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		_, err := unix.Poll(fds, -1)
		switch {
		case err != nil && !errors.Is(err, unix.EINTR), fds[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0:
			return false
		case fds[0].Revents&unix.POLLIN != 0:
			return true
		}
	}
}

// checkTarget admits a process that descends from the supervisor, or the group that one leads.
func checkTarget(pid int) unix.Errno {
	if errors.Is(unix.Kill(pid, 0), unix.ESRCH) {
		return unix.ESRCH
	}
	for pid = max(pid, -pid); pid > 1; {
		if pid = readProcess(pid).parent; pid == os.Getpid() {
			return 0
		}
	}
	return unix.EPERM
}

// A change is a call on a file's metadata, in the form of the *at calls.
type change struct {
	dir   int32
	path  uint64 // an address in the caller's memory; 0 means dir itself
	flags uint64
	act   action
}

// An action changes the file at path. It may read more of its arguments from the caller's memory.
type action func(path string, memory io.ReaderAt) error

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
		if address != 0 && binary.Read(io.NewSectionReader(memory, int64(address), 32), binary.NativeEndian, times) != nil {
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
	pinned := fmt.Sprintf("/proc/self/fd/%d", fd)
	if path, err := os.Readlink(pinned); err != nil || !textfile.Inside(path, v.write...) {
		return unix.EPERM
	}
	return c.act(pinned, memory)
}

// open finds the file as the process at proc would.
func (c change) open(proc string, memory io.ReaderAt) (int, error) {
	var name []byte
	if c.path != 0 {
		buffer := make([]byte, unix.PathMax)
		n, _ := memory.ReadAt(buffer, int64(c.path)) // short at the end of a mapping
		var ended bool
		if name, _, ended = bytes.Cut(buffer[:n], []byte{0}); !ended {
			return 0, unix.EFAULT
		}
		if len(name) == 0 && c.flags&unix.AT_EMPTY_PATH == 0 {
			return 0, unix.ENOENT
		}
	}
	dir := proc + "cwd"
	if c.dir != unix.AT_FDCWD {
		dir = fmt.Sprintf("%sfd/%d", proc, c.dir)
	}
	path, flags := string(name), unix.O_PATH|unix.O_CLOEXEC
	if path == "" {
		return unix.Open(dir, flags, 0)
	}
	if rest, ok := strings.CutPrefix(path, "/proc/self/"); ok { // how glibc spells lchmod
		path = proc + rest
	} else if path[0] != '/' {
		path = dir + "/" + path
	}
	if c.flags&unix.AT_SYMLINK_NOFOLLOW != 0 {
		flags |= unix.O_NOFOLLOW
	}
	return unix.Open(path, flags, 0)
}
