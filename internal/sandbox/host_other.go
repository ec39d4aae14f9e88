//go:build !linux

package sandbox

import "os/exec"

// A host is empty on these systems, where Sayso and its programs share no container.
type host struct{}

func newHost() *host { return &host{} }

func (*host) launch(cmd *exec.Cmd, start func(*exec.Cmd) error) error { return start(cmd) }
