package sandbox

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// trace looks at what the job writes, and at its files on the disk that holds dir.
func (c *census) trace(dir string) (t trace) {
	var disk syscall.Stat_t
	t.blind = syscall.Stat(dir, &disk) != nil
	for p := range c.processes() {
		// A process's counts include those of the children that it has collected.
		counts, err := os.ReadFile(fmt.Sprintf("/proc/%d/io", p.pid))
		if err != nil && readProcess(p.pid).resident > 0 {
			t.blind = true // It lives, but has become another user's.
		}
		t.stored += procField(counts, "write_bytes", 10)
		t.passed += procField(counts, "wchar", 10)
		t.reaped += p.reaped
		t.addFiles(p, disk)
	}
	return t
}

// addFiles counts the files that p has open for writing, on the same device as disk.
func (t *trace) addFiles(p process, disk syscall.Stat_t) {
	dir := fmt.Sprintf("/proc/%d/fd/", p.pid)
	for _, fd := range numberedEntries(dir) {
		var file, link syscall.Stat_t
		path := dir + strconv.Itoa(fd)
		if syscall.Stat(path, &file) != nil || file.Dev != disk.Dev || file.Mode&syscall.S_IFMT != syscall.S_IFREG {
			continue
		}
		// The link's own mode says how the file was opened.
		if syscall.Lstat(path, &link) == nil && link.Mode&syscall.S_IWUSR != 0 {
			t.files, t.size, t.changed = t.files+1, t.size+file.Blocks*512, max(t.changed, file.Ctim.Nano())
		}
	}
}

// procField returns the number on a line such as "wchar: 12", or 0 if there is no such line.
func procField(text []byte, name string, base int) int64 {
	for line := range strings.Lines(string(text)) {
		if value, ok := strings.CutPrefix(line, name+":"); ok {
			n, _ := strconv.ParseInt(strings.TrimSpace(value), base, 64)
			return n
		}
	}
	return 0
}
