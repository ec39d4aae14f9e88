// Package roomtest gives a test a small disk of its own to fill.
package roomtest

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

const inside = "ROOMTEST_INSIDE"

// Run calls test with a folder that is a disk of so many megabytes. Mounting one takes namespaces, so the calling
// test, which must be at the top level, runs again in a new process. It is skipped where there are no namespaces.
func Run(t *testing.T, megabytes int, test func(dir string)) {
	if os.Getenv(inside) != "" {
		dir := t.TempDir()
		if err := syscall.Mount("none", dir, "tmpfs", 0, fmt.Sprintf("size=%dm", megabytes)); err != nil {
			t.Skip("no disk can be mounted:", err)
		}
		t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
		test(dir)
		return
	}
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), inside+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if out, err := cmd.CombinedOutput(); cmd.ProcessState == nil {
		t.Skip("no namespaces can be made:", err)
	} else if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
