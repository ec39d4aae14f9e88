package sandbox

import "syscall"

// trace looks at what the program writes, and at its files on the disk that holds dir.
func (c *census) trace(dir string) (t trace) {
	var disk syscall.Stat_t
	t.blind = syscall.Stat(dir, &disk) != nil
	for p := range c.processes() {
		// A process's counts include those of the children that it has collected.
		counts, err := p.proc.IO()
		if err != nil && readProcess(p.pid).resident > 0 {
			t.blind = true // It lives, but has become another user's.
		}
		t.stored += int64(counts.WriteBytes)
		t.passed += int64(counts.WChar)
		t.reaped += p.reaped
		t.addFiles(p, disk)
	}
	return t
}

// addFiles counts the files that p has open for writing, on the same device as disk.
func (t *trace) addFiles(p process, disk syscall.Stat_t) {
	for _, path := range p.openFiles() {
		var file, link syscall.Stat_t
		if syscall.Stat(path, &file) != nil || file.Dev != disk.Dev || file.Mode&syscall.S_IFMT != syscall.S_IFREG {
			continue
		}
		// The link's own mode says how the file was opened.
		if syscall.Lstat(path, &link) == nil && link.Mode&syscall.S_IWUSR != 0 {
			t.files, t.size, t.changed = t.files+1, t.size+file.Blocks*512, max(t.changed, file.Ctim.Nano())
		}
	}
}
