//go:build amd64 || arm64

package sandbox

import (
	"errors"
	"fmt"
	"math"
	"os/exec"
	"runtime"

	"golang.org/x/sys/unix"
)

// Check returns why this kernel cannot confine a program, or nil if it can.
func Check() error {
	if _, err := landlockABI(); err != nil {
		return fmt.Errorf("the kernel offers no Landlock, which needs Linux 5.13 with it switched on (%w)", err)
	}
	err := onSpareThread(func() error {
		if err := dropPrivileges(); err != nil {
			return err
		}
		listener, err := installFilter(filter{ret(allow)})
		if err != nil {
			return err
		}
		return unix.Close(listener)
	})
	// A passing shortage must not lift confinement for good.
	if err == nil || errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) || errors.Is(err, unix.ENOMEM) {
		return nil
	}
	return fmt.Errorf("the kernel or container refuses seccomp supervision (%w)", err)
}

// start starts cmd from a thread that has confined itself. The program inherits
// the confinement, and the rest of the supervisor stays outside it.
func (v view) start(cmd *exec.Cmd) error {
	abi, err := landlockABI()
	if err != nil {
		return err
	}
	if v.MaxABI > 0 {
		abi = min(abi, v.MaxABI)
	}
	// Whatever Sayso's own parent left open is not for the program.
	_ = unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC)
	return onSpareThread(func() error {
		if err := dropPrivileges(); err != nil {
			return fmt.Errorf("dropping privileges: %w", err)
		}
		if err := v.restrict(abi); err != nil {
			return fmt.Errorf("applying Landlock: %w", err)
		}
		listener, err := installFilter(newFilter(abi, v.Network, v.gaps.exist()))
		if err != nil {
			return fmt.Errorf("applying seccomp: %w", err)
		}
		go v.referee(listener)
		return cmd.Start()
	})
}

// onSpareThread runs f on a thread that ends with it, so that no other goroutine inherits what f did to that thread.
func onSpareThread(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		// Go never ends the main thread. While this goroutine holds it, the next one gets another.
		if unix.Gettid() == unix.Getpid() {
			defer runtime.UnlockOSThread()
			done <- onSpareThread(f)
			return
		}
		done <- f()
	}()
	return <-done
}

// dropPrivileges takes all capabilities from this thread. With no_new_privs,
// neither being root nor a setuid program brings any back.
func dropPrivileges() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	var none [2]unix.CapUserData
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
}
