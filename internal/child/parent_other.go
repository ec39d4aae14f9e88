//go:build !linux

package child

import "syscall"

// dieWithParent does nothing, because only Linux can end a process along with its parent.
func dieWithParent(*syscall.SysProcAttr) {}
