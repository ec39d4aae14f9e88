//go:build linux && (amd64 || arm64)

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// TestMain also serves as the confined program, and as a Sayso that can be killed.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 1 && os.Args[1] == "probe":
		for args := os.Args[2:]; len(args) > 0; args = args[2:] {
			fmt.Println(attempt(args[0], args[1]))
		}
		unix.Exit(0) // without the second that the race detector sleeps
	case len(os.Args) > 1 && os.Args[1] == "host":
		_, _ = new(Pool).Run(context.Background(), shellProgram(os.Args[2], os.Args[3]))
	default:
		os.Exit(m.Run())
	}
}

func attempt(action, target string) error {
	pid, _ := strconv.Atoi(target)
	opened := func(flags int, then func(fd int) error) error {
		fd, err := unix.Open(target, flags, 0o600)
		if err != nil || then == nil {
			return err
		}
		return then(fd)
	}
	switch action {
	case "read":
		return opened(unix.O_RDONLY, nil)
	case "write":
		return opened(unix.O_WRONLY|unix.O_CREAT, nil)
	case "open-truncating":
		return opened(unix.O_RDONLY|unix.O_TRUNC, nil)
	case "truncate":
		return os.Truncate(target, 0)
	case "link":
		return os.Link(target, "linked")
	case "chmod":
		return os.Chmod(target, 0o640)
	case "fchmod":
		return opened(unix.O_RDONLY, func(fd int) error { return unix.Fchmod(fd, 0o640) })
	case "chown":
		return os.Chown(target, os.Getuid(), -1)
	case "give-away":
		return os.Chown(target, os.Getuid()+1, -1)
	case "touch":
		return os.Chtimes(target, time.Unix(1, 0), time.Unix(1, 0))
	case "xattr":
		return unix.Setxattr(target, "user.x", []byte("x"), 0)
	case "chattr":
		return opened(unix.O_RDONLY, func(fd int) error {
			return unix.IoctlSetPointerInt(fd, unix.FS_IOC_SETFLAGS, 0x80040)
		})
	case "signal":
		return unix.Kill(pid, unix.SIGCONT)
	case "signal-self":
		return unix.Kill(os.Getpid(), unix.SIGCONT)
	case "signal-supervisor":
		return unix.Kill(os.Getppid(), unix.SIGCONT)
	case "trace":
		return unix.PtraceSeize(pid)
	case "limit":
		return unix.Prlimit(pid, unix.RLIMIT_CORE, &unix.Rlimit{}, nil)
	case "renice":
		return unix.Setpriority(unix.PRIO_PROCESS, pid, 19)
	case "threads":
		for range pid {
			go func() {
				runtime.LockOSThread()
				time.Sleep(time.Minute)
			}()
		}
		time.Sleep(20 * time.Second)
		return nil
	case "io_uring":
		if _, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, 0, 0); errno == unix.ENOSYS {
			return errno
		}
		return nil
	case "capabilities":
		var held [2]unix.CapUserData
		err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &held[0])
		if err == nil && held == [2]unix.CapUserData{} {
			return errors.New("none")
		}
		return nil
	case "pair-send":
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
		if err != nil {
			return err
		}
		return unix.Sendto(pair[0], []byte("x"), 0, &unix.SockaddrUnix{Name: target})
	case "tcp", "udp", "unix":
		_, err := net.Dial(action, target)
		return err
	}
	panic(action)
}
