package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/sayso/sayso/internal/human"
)

// An Opener is os.OpenFile, or the OpenFile of an os.Root.
type Opener func(name string, flag int, mode fs.FileMode) (*os.File, error)

// Open opens a regular file for reading and gives its size. It refuses
// anything else, and never waits for a pipe or a device.
func Open(open Opener, name string) (*os.File, int64, error) {
	f, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = errors.New("it is a folder; give the path of a file")
	case !info.Mode().IsRegular():
		err = errors.New("it is a pipe or a device, not a file")
	default:
		return f, info.Size(), nil
	}
	_ = f.Close()
	return nil, 0, err
}

// Read returns the content of a regular file of at most limit bytes.
func Read(open Opener, name string, limit int64) ([]byte, error) {
	f, size, err := Open(open, name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if size > limit {
		return nil, fmt.Errorf("it has %s, and the limit is %s", human.Size(size), human.Size(limit))
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(f, size))
	return data.Bytes(), err
}
