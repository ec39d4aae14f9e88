//go:build amd64 || arm64

package sandbox

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// What a filter can do with a system call.
const (
	allow       = unix.SECCOMP_RET_ALLOW
	refer       = unix.SECCOMP_RET_USER_NOTIF // to the referee
	deny        = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
	absent      = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS) // programs fall back to an older call
	unsupported = unix.SECCOMP_RET_ERRNO | uint32(unix.EOPNOTSUPP)
)

// newFilter closes what the given version of Landlock leaves open. Call it on the thread that will install it.
func newFilter(abi int, network, gaps bool) filter {
	f := filter{
		load(archOffset), jump(unix.BPF_JEQ, auditArch, 1, 0), ret(unix.SECCOMP_RET_KILL_PROCESS),
		// Calls that are newer than this filter could do anything, so they appear not to exist.
		// That covers the x32 calls too.
		load(numberOffset), jump(unix.BPF_JGT, unix.SYS_FCHMODAT2, 0, 1), ret(absent),
	}
	f.guardFiles(abi)
	if gaps {
		for number := range entryCalls() {
			f.always(refer, number)
		}
	}
	f.guardProcesses(abi)
	f.guardSockets(abi, network)
	// These pass their arguments in memory, where a filter cannot see them.
	f.always(absent, unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER, unix.SYS_CLONE3)
	f.always(deny, unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD,
		unix.SYS_SYSLOG, unix.SYS_FANOTIFY_INIT,
		unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_UNSHARE, unix.SYS_SETNS)
	f.when(deny, unix.SYS_CLONE, 0, unix.CLONE_NEWUSER, unix.CLONE_NEWUSER)
	return append(f, ret(allow))
}

// guardFiles covers changes to a file that need no right to write it.
func (f *filter) guardFiles(abi int) {
	for number := range metadataCalls() {
		f.always(refer, number)
	}
	f.always(absent, oldTimeCalls()...)
	f.always(unsupported, unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR,
		unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR)
	// The ioctl families of file systems: flags such as chattr's, versions, XFS, Btrfs, F2FS.
	f.when(unsupported, unix.SYS_IOCTL, 1, 0xff00, 'f'<<8, 'v'<<8, 'X'<<8, 0x94<<8, 0xf5<<8)
	if abi < abiTruncate {
		f.always(deny, unix.SYS_TRUNCATE)
		f.always(absent, unix.SYS_OPENAT2)
		for number, flags := range openCalls() {
			f.when(deny, number, flags, unix.O_TRUNC|unix.O_ACCMODE,
				unix.O_TRUNC|unix.O_RDONLY, unix.O_TRUNC|unix.O_ACCMODE)
		}
	}
}

// guardProcesses covers the ways to read, steer or signal another process.
func (f *filter) guardProcesses(abi int) {
	f.always(deny, unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV,
		unix.SYS_PIDFD_GETFD, unix.SYS_IOPRIO_SET,
		unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL,
		unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,
		unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK)
	f.when(deny, unix.SYS_SETPRIORITY, 0, whole, unix.PRIO_USER)
	f.when(allow, unix.SYS_SETPRIORITY, 1, whole, 0)
	f.always(deny, unix.SYS_SETPRIORITY)

	// The thread that starts the program shares its confinement until it ends, so
	// Landlock would let the program signal it, and thereby the whole supervisor.
	for _, number := range []uint32{
		unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL,
		unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO, unix.SYS_PIDFD_OPEN,
	} {
		f.when(deny, number, 0, whole, uint32(unix.Getpid()), uint32(unix.Gettid()))
	}
	f.when(deny, unix.SYS_FCNTL, 1, whole, unix.F_SETOWN_EX)

	// The first argument of these is a process, with 0 for the caller or its group.
	aimed := []uint32{unix.SYS_PRLIMIT64, unix.SYS_SCHED_SETAFFINITY,
		unix.SYS_SCHED_SETSCHEDULER, unix.SYS_SCHED_SETPARAM, unix.SYS_SCHED_SETATTR}
	if abi < abiScopes {
		aimed = append(aimed, unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL,
			unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO)
		f.always(absent, unix.SYS_PIDFD_SEND_SIGNAL)
		// These name a process as a file's owner, and the kernel then sends that process SIGIO.
		const fioSetOwn = 0x8901
		f.when(deny, unix.SYS_FCNTL, 1, whole, unix.F_SETOWN)
		f.when(deny, unix.SYS_IOCTL, 1, whole, fioSetOwn, unix.SIOCSPGRP)
	}
	for _, number := range aimed {
		f.when(allow, number, 0, whole, 0)
		f.always(refer, number)
	}
}

// guardSockets keeps local services, such as Docker's or the user's systemd, out of reach even with the network open.
func (f *filter) guardSockets(abi int, network bool) {
	if network {
		f.when(allow, unix.SYS_SOCKET, 0, whole, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK)
		if abi >= abiUnixSockets {
			f.when(allow, unix.SYS_SOCKET, 0, whole, unix.AF_UNIX)
			f.when(allow, unix.SYS_SOCKETPAIR, 0, whole, unix.AF_UNIX)
		}
	}
	// The referee refuses these too, but notes that the program tried.
	f.when(refer, unix.SYS_SOCKET, 0, whole, unix.AF_INET, unix.AF_INET6)
	// A connected pair is only a pipe, but a datagram socket can send to any address.
	f.when(allow, unix.SYS_SOCKETPAIR, 1, 0xf, unix.SOCK_STREAM, unix.SOCK_SEQPACKET)
	f.always(deny, unix.SYS_SOCKET, unix.SYS_SOCKETPAIR)
}

// A filter is a seccomp program. Its first matching rule decides.
type filter []unix.SockFilter

// Offsets into struct seccomp_data, and the mask that keeps a whole argument.
const (
	numberOffset = 0
	archOffset   = 4
	argsOffset   = 16
	whole        = 0xffffffff
)

// always takes the action on each of the calls.
func (f *filter) always(action uint32, numbers ...uint32) {
	for _, number := range numbers {
		*f = append(*f, jump(unix.BPF_JEQ, number, 0, 1), ret(action))
	}
}

// when takes the action on a call whose masked 32-bit argument is one of the values.
func (f *filter) when(action, number, arg, mask uint32, values ...uint32) {
	*f = append(*f, jump(unix.BPF_JEQ, number, 0, uint8(2*len(values)+3)),
		load(argsOffset+8*arg), unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: mask})
	f.always(action, values...)
	*f = append(*f, load(numberOffset))
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func jump(test uint16, value uint32, skipIfTrue, skipIfFalse uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: skipIfTrue, Jf: skipIfFalse}
}

func ret(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}

// installFilter applies f to this thread, and returns the descriptor on which referred calls arrive.
func installFilter(f filter) (listener int, err error) {
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	install := func(flags uintptr) (int, error) {
		return result(unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
			unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|flags, uintptr(unsafe.Pointer(&program))))
	}
	listener, err = install(unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errors.Is(err, unix.EINVAL) { // before Linux 5.19
		return install(0)
	}
	return listener, err
}
