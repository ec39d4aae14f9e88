package reader

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
)

const (
	// compileMemory is more than sharedMemory, once: compiling PDFium peaks at about 330 MB.
	compileMemory = 384 << 20
	compileTime   = 5 * time.Minute
	// botMemory is what a container must have left for the bot meanwhile.
	botMemory = 96 << 20
)

// compile fills the cache of the PDF reader, and reports whether it could. It
// runs the only child that may write anything, and gives it no input. The
// caller holds all the shared memory, so no other child runs beside it.
func compile(ctx context.Context, cache string, progress func(string)) bool {
	if !roomToCompile(os.DirFS("/")) || os.MkdirAll(cache, 0o700) != nil {
		return false
	}
	if progress != nil {
		progress("Setting up the PDF reader, once. It can take a minute.")
	}
	got, err := run(ctx, job{Cache: cache, Compile: true}, nil, allowance{compileMemory, compileTime})
	return err == nil && got.Error == ""
}

// roomToCompile asks Linux whether the host, and the container if there is
// one, can spare compileMemory. Other systems are taken to have room.
func roomToCompile(root fs.FS) bool {
	number := func(file, after string) (n int64, found bool) {
		text, _ := fs.ReadFile(root, file)
		_, rest, _ := strings.Cut(string(text), after)
		_, err := fmt.Sscan(rest, &n)
		return n, err == nil
	}
	if kilobytes, found := number("proc/meminfo", "MemAvailable:"); found && kilobytes<<10 < compileMemory {
		return false
	}
	for _, file := range []string{"sys/fs/cgroup/memory.max", "sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		if limit, found := number(file, ""); found && limit < compileMemory+botMemory {
			return false
		}
	}
	return true
}
