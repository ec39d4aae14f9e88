package sandbox

import (
	"os"
	"os/exec"

	"golang.org/x/sys/windows"
)

// A courier hands open files to a running supervisor, by copying their handles into it.
type courier struct{}

func (courier) connect(*exec.Cmd) (release func(), err error) { return func() {}, nil }

func (courier) close() {}

// send returns the numbers that the files have in the supervisor.
func (courier) send(to *os.Process, files [3]*os.File) ([]uintptr, error) {
	process, err := windows.OpenProcess(windows.PROCESS_DUP_HANDLE, false, uint32(to.Pid))
	if err != nil {
		return nil, err
	}
	defer windows.CloseHandle(process) //nolint:errcheck // nothing was written through it
	var handles []uintptr
	for _, file := range files {
		var handle windows.Handle
		err := windows.DuplicateHandle(windows.CurrentProcess(), windows.Handle(file.Fd()), process, &handle,
			0, false, windows.DUPLICATE_SAME_ACCESS)
		if err != nil {
			return nil, err
		}
		handles = append(handles, uintptr(handle))
	}
	return handles, nil
}

// receiveFiles is the supervisor's side of send.
func receiveFiles(o order) (files [3]*os.File, err error) {
	for i, handle := range o.Handles {
		files[i] = os.NewFile(handle, "stream")
	}
	return files, nil
}
