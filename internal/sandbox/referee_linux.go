//go:build amd64 || arm64

package sandbox

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// args are the arguments of a system call.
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
	value int64
	errno int32
	flags uint32
}

// referee decides the calls that depend on their target, which a filter cannot
// see: changes to a file's mode, owner or times, calls aimed at a process, and
// those that may fall into one of the view's gaps. If it stops, all such calls fail.
func (v view) referee(listener int) {
	defer unix.Close(listener)
	runtime.LockOSThread()
	// This thread acts for the program, so it must have no more power than that has.
	if dropPrivileges() != nil {
		return
	}
	changes, errands := metadataCalls(), entryCalls()
	for awaitCall(listener) {
		var call notice
		switch errno := ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&call)); errno {
		case 0:
		case unix.EINTR, unix.ENOENT: // ENOENT means that the caller was killed meanwhile.
			continue
		default:
			return
		}
		var answer ruling
		if decode := errands[call.number]; decode != nil {
			answer = v.runErrand(listener, call, decode(call.parameters))
		} else {
			answer = v.decide(call, changes[call.number])
		}
		for errno := unix.EINTR; errno == unix.EINTR; {
			errno = ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer))
		}
	}
}

// decide rules on one call. Decode is nil unless the call changes a file's metadata.
func (v view) decide(call notice, decode func(args) change) ruling {
	fail := func(errno unix.Errno) ruling { return ruling{id: call.id, errno: -int32(errno)} }
	switch {
	case call.number == unix.SYS_SOCKET:
		v.triedNetwork.Store(true)
		return fail(unix.EPERM)
	case decode != nil:
		err := v.apply(call.thread, decode(call.parameters))
		if err == nil {
			return ruling{id: call.id}
		}
		errno, _ := errors.AsType[unix.Errno](err)
		return fail(cmp.Or(errno, unix.EPERM))
	}
	// Every other call that the filter refers has a process as its first argument.
	if errno := checkTarget(int(int32(call.parameters[0]))); errno != 0 {
		return fail(errno)
	}
	return ruling{id: call.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
}

func ioctl(fd int, request uintptr, argument unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(argument))
	return errno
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
	pid = max(pid, -pid) // A negative number names the group that this process leads.
	for pid > 1 {
		pid = readProcess(pid).parent
		if pid == os.Getpid() {
			return 0
		}
	}
	return unix.EPERM
}
