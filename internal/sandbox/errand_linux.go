//go:build amd64 || arm64

package sandbox

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sayso/sayso/internal/fspath"
)

// An errand is a call that opens, makes, removes or renames an entry of a folder. If it falls into
// one of the view's gaps, the referee carries it out. Any other goes on, and Landlock decides it.
type errand struct {
	verb        verb
	at, to      operand
	flags, mode uint64
}

type verb int

const (
	opening verb = iota
	makingFolder
	removing
	renaming
)

// An operand is a path as the *at calls take it: a folder, and the address of a name.
type operand struct {
	dir  int32
	name uint64
}

// errNotOurs says that an errand falls into no gap.
var errNotOurs = errors.New("left to Landlock")

// entryCalls maps the number of each such call to a function that decodes its arguments.
func entryCalls() map[uint32]func(args) errand {
	at := func(a args, i int) operand { return operand{int32(a[i]), a[i+1]} }
	calls := map[uint32]func(args) errand{
		unix.SYS_OPENAT:   func(a args) errand { return errand{verb: opening, at: at(a, 0), flags: a[2], mode: a[3]} },
		unix.SYS_MKDIRAT:  func(a args) errand { return errand{verb: makingFolder, at: at(a, 0), mode: a[2]} },
		unix.SYS_UNLINKAT: func(a args) errand { return errand{verb: removing, at: at(a, 0), flags: a[2]} },
		unix.SYS_RENAMEAT: func(a args) errand { return errand{verb: renaming, at: at(a, 0), to: at(a, 2)} },
		unix.SYS_RENAMEAT2: func(a args) errand {
			return errand{verb: renaming, at: at(a, 0), to: at(a, 2), flags: a[4]}
		},
	}
	maps.Copy(calls, oldEntryCalls())
	return calls
}

func (v view) runErrand(listener int, call notice, e errand) ruling {
	answer, err := ruling{id: call.id}, errNotOurs
	c := caller{proc: fmt.Sprintf("/proc/%d/", call.thread)}
	if memory, unreadable := os.Open(c.proc + "mem"); unreadable == nil {
		defer memory.Close()
		c.memory = memory
		if e.verb == opening {
			answer.value, err = v.openFor(c, e, func(fd int) (int, error) {
				return handOver(listener, call.id, fd, e.flags)
			})
		} else {
			err = v.changeFor(c, e)
		}
	}
	if errno, failed := errors.AsType[unix.Errno](err); failed {
		answer.errno = -int32(errno)
	} else if err != nil {
		answer.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	}
	return answer
}

// openFor opens a file or folder in a gap, and returns the number that give finds for it in the caller.
func (v view) openFor(c caller, e errand, give func(fd int) (int, error)) (int64, error) {
	flags := int(int32(e.flags))
	path := c.locate(e.at, flags&unix.O_NOFOLLOW == 0)
	open, allowed := v.read, v.gaps.mayRead
	if flags&(unix.O_ACCMODE|unix.O_CREAT|unix.O_TRUNC) != 0 {
		open, allowed = v.write, v.gaps.mayWrite
	}
	// A file that was replaced since the start has lost its rule, so only a folder's rule can be relied on.
	if path == "" || flags&unix.O_PATH != 0 || fspath.Inside(filepath.Dir(path), open...) || !allowed(path) {
		return 0, errNotOurs
	}
	// A pipe could hold up the referee, and a device is no file.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return 0, errNotOurs
	}
	var number int
	err := inFolder(path, func(dir int, name string) error {
		fd, err := unix.Openat(dir, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, c.masked(e.mode))
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		number, err = give(fd)
		return err
	})
	return int64(number), err
}

// changeFor makes, removes or renames an entry in a gap.
func (v view) changeFor(c caller, e errand) error {
	path := c.locate(e.at, false)
	switch {
	case e.verb == renaming:
		return v.rename(path, c.locate(e.to, false), uint(uint32(e.flags)))
	case path == "" || v.inWritable(path) || !v.gaps.mayWrite(path):
		return errNotOurs
	case e.verb == makingFolder:
		return inFolder(path, func(dir int, name string) error { return unix.Mkdirat(dir, name, c.masked(e.mode)) })
	}
	return inFolder(path, func(dir int, name string) error { return unix.Unlinkat(dir, name, int(int32(e.flags))) })
}

func (v view) rename(from, to string, flags uint) error {
	allowed := func(path string) bool { return path != "" && (v.inWritable(path) || v.gaps.mayWrite(path)) }
	if !allowed(from) || !allowed(to) || v.inWritable(from) && v.inWritable(to) {
		return errNotOurs
	}
	// A link that was moved into a file's place would open its target at the next start. On this error, programs copy.
	if v.gaps.isFile(from) != v.gaps.isFile(to) {
		return unix.EXDEV
	}
	return inFolder(from, func(fromDir int, fromName string) error {
		return inFolder(to, func(toDir int, toName string) error {
			return unix.Renameat2(fromDir, fromName, toDir, toName, flags)
		})
	})
}

// inWritable reports whether Landlock lets the program change the folder that holds path.
func (v view) inWritable(path string) bool { return fspath.Inside(filepath.Dir(path), v.write...) }

// inFolder opens the folder that holds path. It follows no link, so the place that was checked is the one acted on.
func inFolder(path string, act func(dir int, name string) error) error {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	dir, err := unix.Openat2(unix.AT_FDCWD, filepath.Dir(path), &how)
	if err != nil {
		return err
	}
	defer unix.Close(dir)
	return act(dir, filepath.Base(path))
}

// handOver gives the caller a copy of fd, and returns its number there.
func handOver(listener int, call uint64, fd int, openFlags uint64) (int, error) {
	request := struct { // the kernel's struct seccomp_notif_addfd
		id                           uint64
		flags, source, target, modes uint32
	}{id: call, source: uint32(fd), modes: uint32(openFlags & unix.O_CLOEXEC)}
	for {
		number, err := result(unix.Syscall(unix.SYS_IOCTL, uintptr(listener),
			unix.SECCOMP_IOCTL_NOTIF_ADDFD, uintptr(unsafe.Pointer(&request))))
		if !errors.Is(err, unix.EINTR) {
			return number, err
		}
	}
}

// A caller is the thread whose call waits for a ruling.
type caller struct {
	proc   string // its folder in /proc
	memory io.ReaderAt
}

// locate returns the path, free of links, that an operand leads to, or "". Its last part need not exist.
func (c caller) locate(o operand, followLast bool) string {
	name, err := readName(c.memory, o.name)
	if err != nil || name == "" {
		return ""
	}
	path := asCaller(c.proc, o.dir, name)
	dir, last := filepath.Split(strings.TrimRight(path, "/"))
	if isFolder := last == "" || last == "." || last == ".."; isFolder || followLast {
		if whole := realPath(path); whole != "" || isFolder {
			return whole
		}
	}
	if dir = realPath(dir); dir == "" {
		return ""
	}
	return filepath.Join(dir, last)
}

// realPath returns "" unless path leads to something in the tree of folders.
func realPath(path string) string {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	if place, _ := os.Readlink(fmt.Sprintf("/proc/self/fd/%d", fd)); filepath.IsAbs(place) {
		return place
	}
	return ""
}

// masked applies the caller's umask to a new entry's mode.
func (c caller) masked(mode uint64) uint32 {
	status, _ := os.ReadFile(c.proc + "status")
	return uint32(mode) &^ uint32(procField(status, "Umask", 8))
}
