//go:build !linux || !(amd64 || arm64)

package sandbox

import (
	"errors"
	"os/exec"
)

// Check returns why this system cannot confine a program.
func Check() error { return errors.New("confinement needs Linux on amd64 or arm64") }

func (view) start(*exec.Cmd) error { return Check() }
