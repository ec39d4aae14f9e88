//go:build !linux && !darwin

package undo

import (
	"errors"
	"io/fs"
	"os"
)

func identityOf(info fs.FileInfo) identity { return identity{changed: info.ModTime().UnixNano()} }

func cloneFile(*os.File, string) error                  { return errors.ErrUnsupported }
func linkFile(*os.File, string, *os.File, string) error { return errors.ErrUnsupported }
func syncFileSystem(string) bool                        { return false }

// isLocked is not needed on Windows, which refuses to replace a file that is open.
func isLocked(*os.File) bool { return false }
