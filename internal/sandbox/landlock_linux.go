//go:build amd64 || arm64

package sandbox

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// The versions of Landlock that brought what Sayso uses. The seccomp filter
// stands in for the last three on older kernels.
const (
	abiRefer       = 2
	abiTruncate    = 3
	abiScopes      = 6 // signals and abstract sockets
	abiUnixSockets = 9
)

const (
	readRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	// fileRights are those that a rule for a single file may hold.
	fileRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE |
		unix.LANDLOCK_ACCESS_FS_WRITE_FILE |
		unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
)

func landlockABI() (int, error) {
	return result(unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION))
}

// restrict confines this thread to the view. It makes the system calls itself,
// since go-landlock would confine every thread of the supervisor.
func (v view) restrict(abi int) error {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_REFER - 1} // all of version 1
	if abi >= abiRefer {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if abi >= abiTruncate {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if abi >= abiScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	if abi >= abiUnixSockets {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	ruleset, err := result(unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET,
		uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0))
	if err != nil {
		return err
	}
	defer unix.Close(ruleset)

	permit(ruleset, v.read, readRights)
	if v.Bare {
		// This finds the binary even after an upgrade has replaced its file.
		if fd, err := unix.Open("/proc/self/exe", unix.O_PATH|unix.O_CLOEXEC, 0); err == nil {
			addRule(ruleset, fd, readRights)
		}
	}
	permit(ruleset, v.list, unix.LANDLOCK_ACCESS_FS_READ_DIR)
	permit(ruleset, v.write, attr.Handled_access_fs)
	permit(ruleset, []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"},
		unix.LANDLOCK_ACCESS_FS_READ_FILE|unix.LANDLOCK_ACCESS_FS_WRITE_FILE)
	_, err = result(unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(ruleset), 0, 0))
	return err
}

// permit adds a rule for each path. One that is missing, or has become a link
// since it was resolved, simply stays closed.
func permit(ruleset int, paths []string, rights uint64) {
	for _, path := range paths {
		how := &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
		fd, err := unix.Openat2(unix.AT_FDCWD, path, how)
		if err == nil {
			addRule(ruleset, fd, rights)
		}
	}
}

// addRule gives the rights to an open file or folder, and closes it.
func addRule(ruleset, fd int, rights uint64) {
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	if file := new(unix.Stat_t); unix.Fstat(fd, file) != nil || file.Mode&unix.S_IFMT != unix.S_IFDIR {
		rule.Allowed_access &= fileRights
	}
	_, _, _ = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(ruleset), unix.LANDLOCK_RULE_PATH_BENEATH,
		uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
}

// result puts a raw system call's outcome in Go's terms.
func result(value, _ uintptr, errno unix.Errno) (int, error) {
	if errno != 0 {
		return 0, errno
	}
	return int(value), nil
}
