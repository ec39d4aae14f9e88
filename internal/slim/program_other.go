//go:build !linux

package slim

func releaseProgram() {}
