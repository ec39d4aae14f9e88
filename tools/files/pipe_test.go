//go:build unix

package files

import (
	"syscall"
	"testing"
)

func TestPipesNeverBlock(t *testing.T) {
	d := newDesk(t, nil)
	d.check(syscall.Mkfifo(d.at("pipe"), 0o600))
	d.refuses("pipe or a device", "read_file", args{"path": "pipe"})
	d.refuses("pipe or a device", "write_file", args{"path": "pipe", "content": "x"})
	d.refuses("not a directory", "read_file", args{"path": "pipe/x"})
	d.refuses("not a directory", "write_file", args{"path": "pipe/x", "content": "x"})
	d.gives("(no matches)", "grep", args{"path": "pipe", "pattern": "x"})
	d.gives("pipe (pipe, socket or device)", "list_files", args{"path": "pipe"})
	d.gives("Deleted pipe.", "delete_file", args{"path": "pipe"})
}
