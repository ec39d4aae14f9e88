package reader

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

const (
	// compileMemory is more than sharedMemory, once: compiling PDFium peaks at about 330 MB.
	compileMemory = 384 << 20
	compileTime   = 5 * time.Minute
	// firstTryTime is how long the first PDF is interpreted. A large scan is read sooner by compiling first.
	firstTryTime = 15 * time.Second
	// botMemory is what a container must have left for the bot meanwhile.
	botMemory = 96 << 20
)

// CompileInBackground takes over the compiling of the PDF reader until ctx ends.
// The first PDF is then interpreted, and its answer need not wait for that.
func CompileInBackground(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case cache := <-sharedQueue.toCompile:
			if leave, err := sharedQueue.enter(ctx, sharedMemory, false); err == nil {
				compile(ctx, cache)
				leave()
			}
		}
	}
}

// readUncompiled reads a PDF for which the cache holds no code yet. The caller holds all the shared memory.
func readUncompiled(ctx context.Context, o order, in Input, limits allowance, progress func(string)) (reply, error) {
	interpret := func(most time.Duration) (reply, error) {
		return run(ctx, order{Source: o.Source}, in, allowance{limits.memory, most})
	}
	if !roomToCompile("/") || os.MkdirAll(o.Cache, 0o700) != nil {
		return interpret(interpretedTime)
	}
	if progress != nil {
		progress("Setting up the PDF reader, once. It can take a minute.")
	}
	select {
	case sharedQueue.toCompile <- o.Cache:
		if got, err := interpret(firstTryTime); err == nil {
			return got, nil
		}
	default: // Nobody compiles in the background, or that is waiting behind this very read.
	}
	if compile(ctx, o.Cache) {
		if got, err := run(ctx, o, in, limits); err != nil || !got.NotCompiled {
			return got, err
		}
	}
	return interpret(interpretedTime)
}

// compile fills the cache of the PDF reader, and reports whether it could. It
// runs the only child that may write anything, and gives it no input. The
// caller holds all the shared memory, so no other child runs beside it.
func compile(ctx context.Context, cache string) bool {
	got, err := run(ctx, order{Cache: cache, Compile: true}, nil, allowance{compileMemory, compileTime})
	return err == nil && got.Error == ""
}

// roomToCompile asks Linux whether the host, and the container if there is
// one, can spare compileMemory. Other systems are taken to have room.
func roomToCompile(root string) bool {
	if proc, err := procfs.NewFS(filepath.Join(root, "proc")); err == nil {
		if info, _ := proc.Meminfo(); info.MemAvailableBytes != nil && *info.MemAvailableBytes < compileMemory {
			return false
		}
	}
	for _, file := range []string{"memory.max", "memory/memory.limit_in_bytes"} {
		text, _ := os.ReadFile(filepath.Join(root, "sys/fs/cgroup", file))
		limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
		if err == nil && limit < compileMemory+botMemory {
			return false
		}
	}
	return true
}
