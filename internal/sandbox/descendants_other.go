//go:build unix && !linux

package sandbox

// These systems cannot follow a process that leaves its group.

func adoptDescendants() error { return nil }

func endDescendants() {}
