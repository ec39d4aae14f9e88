//go:build unix

package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// courierFD is the supervisor's end of the courier's socket.
const courierFD = 3

// A courier hands open files to a running supervisor, over a socket.
type courier struct{ socket int }

// connect gives cmd its end of the socket. Call release once cmd has started.
func (c *courier) connect(cmd *exec.Cmd) (release func(), err error) {
	syscall.ForkLock.RLock() // so that no other child inherits the sockets
	defer syscall.ForkLock.RUnlock()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	unix.CloseOnExec(pair[0])
	unix.CloseOnExec(pair[1])
	theirs := os.NewFile(uintptr(pair[1]), "courier")
	c.socket, cmd.ExtraFiles = pair[0], []*os.File{theirs}
	return func() { _ = theirs.Close() }, nil
}

func (c *courier) close() { _ = unix.Close(c.socket) }

// send returns no handles, since the files travel beside the order.
func (c *courier) send(_ *os.Process, files [3]*os.File) ([]uintptr, error) {
	rights := unix.UnixRights(int(files[0].Fd()), int(files[1].Fd()), int(files[2].Fd()))
	return nil, unix.Sendmsg(c.socket, []byte{0}, rights, nil, 0)
}

// receiveFiles is the supervisor's side of send. The files were sent before their order, so it does not wait.
func receiveFiles(order) (files [3]*os.File, err error) {
	unix.CloseOnExec(courierFD)
	control := make([]byte, unix.CmsgSpace(4*len(files)))
	_, n, _, _, err := unix.Recvmsg(courierFD, make([]byte, 1), control, 0)
	if err != nil {
		return files, err
	}
	var fds []int
	if messages, _ := unix.ParseSocketControlMessage(control[:n]); len(messages) == 1 {
		fds, _ = unix.ParseUnixRights(&messages[0])
	}
	if len(fds) != len(files) {
		return files, errors.New("the program's streams did not arrive")
	}
	for i, fd := range fds {
		unix.CloseOnExec(fd)
		files[i] = os.NewFile(uintptr(fd), "stream")
	}
	return files, nil
}
