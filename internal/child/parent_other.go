//go:build !linux

package child

import "syscall"

// dieWithParent is beyond these systems.
func dieWithParent(*syscall.SysProcAttr) {}
