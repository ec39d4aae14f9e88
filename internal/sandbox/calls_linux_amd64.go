package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

// oldMetadataCalls are those that newer architectures lack.
func oldMetadataCalls() map[uint32]func(args) change {
	return map[uint32]func(args) change{
		unix.SYS_CHMOD: func(a args) change { return change{unix.AT_FDCWD, a[0], 0, chmod(a[1])} },
		unix.SYS_CHOWN: func(a args) change { return change{unix.AT_FDCWD, a[0], 0, chown(a[1], a[2])} },
		unix.SYS_LCHOWN: func(a args) change {
			return change{unix.AT_FDCWD, a[0], unix.AT_SYMLINK_NOFOLLOW, chown(a[1], a[2])}
		},
	}
}

// oldTimeCalls are those that C libraries have replaced with utimensat.
func oldTimeCalls() []uint32 { return []uint32{unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT} }

// openCalls maps the calls that open a file to the position of their flags.
func openCalls() map[uint32]uint32 { return map[uint32]uint32{unix.SYS_OPEN: 1, unix.SYS_OPENAT: 2} }

// oldEntryCalls are those that newer architectures lack.
func oldEntryCalls() map[uint32]func(args) errand {
	here := func(name uint64) operand { return operand{unix.AT_FDCWD, name} }
	const create = unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC
	return map[uint32]func(args) errand{
		unix.SYS_OPEN: func(a args) errand { return errand{verb: opening, at: here(a[0]), flags: a[1], mode: a[2]} },
		unix.SYS_CREAT: func(a args) errand {
			return errand{verb: opening, at: here(a[0]), flags: create, mode: a[1]}
		},
		unix.SYS_MKDIR:  func(a args) errand { return errand{verb: makingFolder, at: here(a[0]), mode: a[1]} },
		unix.SYS_UNLINK: func(a args) errand { return errand{verb: removing, at: here(a[0])} },
		unix.SYS_RMDIR: func(a args) errand {
			return errand{verb: removing, at: here(a[0]), flags: unix.AT_REMOVEDIR}
		},
		unix.SYS_RENAME: func(a args) errand { return errand{verb: renaming, at: here(a[0]), to: here(a[1])} },
	}
}
