package slim

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// releaseProgram unmaps the pages of the program's own file, most of which only
// the start needed. Those in use come back from the page cache as they are touched.
func releaseProgram() {
	maps, _ := os.ReadFile("/proc/self/smaps")
	self, _ := os.Executable()
	var mapping string // the line that heads the figures being read, if it is the program's
	for line := range strings.Lines(string(maps)) {
		if strings.HasSuffix(line, " "+self+"\n") {
			mapping = line
		}
		if !strings.HasPrefix(line, "Anonymous:") {
			continue
		}
		var start, end uintptr
		var access string
		_, err := fmt.Sscanf(mapping, "%x-%x %s", &start, &end, &access)
		// A page that was written to, as relocation does, would lose what was written.
		if err == nil && !strings.Contains(access, "w") && strings.HasSuffix(line, " 0 kB\n") {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
		}
		mapping = ""
	}
}
