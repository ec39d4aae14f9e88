package reader

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/room"
)

// Spool saves a stream of up to MaxFile bytes in a temporary file. A slow
// sender thus holds no place in the queue, and a large file no memory. Call
// remove when done with it.
func Spool(r io.Reader) (in Input, remove func(), err error) {
	f, err := os.CreateTemp("", "sayso-read-")
	if err != nil { // a read-only container still has this
		if f, err = os.CreateTemp("/dev/shm", "sayso-read-"); err != nil {
			return nil, nil, errors.New("there is no temporary folder to hold it; the operator can set TMPDIR")
		}
	}
	named := os.Remove(f.Name()) != nil // without a name it cannot outlast a crash, but Windows refuses
	remove = func() {
		if _ = f.Close(); named {
			_ = os.Remove(f.Name())
		}
	}
	size, err := io.Copy(room.Folder{Path: filepath.Dir(f.Name())}.Writer(f), io.LimitReader(r, MaxFile+1))
	if size > MaxFile {
		err = fmt.Errorf("it is over the limit of %s", human.Size(MaxFile))
	}
	if err != nil {
		remove()
		return nil, nil, err
	}
	return f, remove, nil
}
