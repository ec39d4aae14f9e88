package sandbox

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/sayso/sayso/internal/room"
	"github.com/sayso/sayso/internal/wait"
)

// diskInterval is how often the room on a disk is looked at.
const diskInterval = 50 * time.Millisecond

// A watch holds a program to its budget by measuring it. The kernel's own limits
// will not do: rlimits count one process or a whole user, and do not bind root,
// while cgroups can seldom be made from inside a container.
type watch struct {
	budget      Budget
	host        *host
	temp, cache gauge
	reserve     *reserve // nil if there is no database on a disk

	cancel   context.CancelFunc
	running  sync.WaitGroup
	once     sync.Once
	exceeded Resource
}

func newWatch(budget Budget, temp string, h *host) *watch {
	w := &watch{budget: budget, host: h}
	if budget.DataDir != "" {
		w.reserve = newReserve(budget.DataDir) // This comes first, or the gauges would take its ballast for growth.
	}
	w.temp, w.cache = newGauge(temp, budget.Temp), newGauge(budget.CacheDir, budget.Cache)
	return w
}

// start measures the program whose first process is leader, and calls kill once it is over its budget.
func (w *watch) start(leader int, kill func()) {
	ctx, cancel := context.WithCancel(context.Background())
	w.cancel = cancel
	repeat := func(pause func() time.Duration, measure func() Resource) {
		w.running.Go(func() {
			for wait.Sleep(ctx, pause()) == nil {
				if r := measure(); r != "" {
					w.once.Do(func() { w.exceeded = r })
					kill()
					return
				}
			}
		})
	}
	every := func(interval time.Duration) func() time.Duration { return func() time.Duration { return interval } }
	// Each has its own goroutine, since walking a large folder is slow, and must not hold up the others.
	if w.budget.Memory > 0 || w.budget.Processes > 0 {
		processes := w.host.newCensus(leader)
		repeat(every(censusInterval), func() Resource { return processes.exceeds(w.budget) })
	}
	if w.temp.dir != "" || w.cache.dir != "" {
		files := w.host.newCensus(leader)
		repeat(every(diskInterval), func() Resource { return w.overfull(ctx, files) })
	}
	if w.reserve != nil {
		writers := w.host.newCensus(leader)
		repeat(w.reserve.pause, func() Resource { return w.reserve.check(writers) })
	}
}

// overfull names the folder that has passed its limit, if one has.
func (w *watch) overfull(ctx context.Context, c *census) Resource {
	switch {
	case w.temp.due() && w.temp.over(ctx, c.namelessBytes()):
		return Temp
	case w.cache.due() && w.cache.over(ctx, 0):
		return Cache
	}
	return ""
}

// stop ends the measuring, and returns what the program was killed for, if anything.
func (w *watch) stop() Resource {
	w.cancel()
	w.running.Wait()
	return w.exceeded
}

// close is for when no process of the program is left to take the room that this frees.
func (w *watch) close() {
	if w.reserve != nil {
		w.reserve.ballast.close()
	}
}

// overflow takes a last look at the folders, which a short program can fill between two measurements.
func (w *watch) overflow(ctx context.Context) Resource {
	switch {
	case w.temp.over(ctx, 0):
		return Temp
	case w.cache.grown() && w.cache.over(ctx, 0):
		return Cache
	}
	return ""
}

// A gauge compares the size of a folder with a limit.
type gauge struct {
	dir   string
	limit int64
	// What the last measurement found: the disk's free bytes, and the bytes left of the limit.
	free, left int64
	next       time.Time // when to measure even if the disk has not filled
}

func newGauge(dir string, limit int64) gauge {
	if dir == "" || limit == 0 {
		return gauge{}
	}
	// What the folder holds already is unknown, so a small growth of the disk leads to the first measurement.
	return gauge{dir: dir, limit: limit, free: room.On(dir).Free, left: limit / 1024, next: time.Now().Add(time.Second)}
}

// grown reports whether the disk has lost more room than the folder had left. That is far cheaper to ask than the size.
func (g *gauge) grown() bool { return g.dir != "" && g.free-room.On(g.dir).Free > g.left }

// due also goes by the clock, since others may free room as fast as the program takes it.
func (g *gauge) due() bool { return g.dir != "" && (g.grown() || time.Now().After(g.next)) }

// over measures the folder, and counts extra bytes with it.
func (g *gauge) over(ctx context.Context, extra int64) bool {
	if g.dir == "" {
		return false
	}
	began := time.Now()
	g.free, g.left = room.On(g.dir).Free, g.limit-extra
	_ = filepath.WalkDir(g.dir, func(path string, entry fs.DirEntry, _ error) error {
		if g.left < 0 || ctx.Err() != nil || entry == nil {
			return fs.SkipAll
		}
		if info, err := entry.Info(); err == nil {
			g.left -= room.Taken(info)
			if info.IsDir() && info.Mode()&0o500 != 0o500 {
				openFolder(g.dir, path, info.Mode())
			}
		}
		return nil
	})
	// Measuring by the clock takes at most a fiftieth of the time.
	g.next = time.Now().Add(max(time.Second, 50*time.Since(began)))
	return g.left < 0
}

// openFolder makes a folder under top readable, so that nothing can be kept out of the count in it.
func openFolder(top, path string, mode fs.FileMode) {
	if path == top {
		_ = os.Chmod(top, mode|0o500)
		return
	}
	// The program may swap the folder for a link at any moment, and a root follows none that leads out.
	if root, err := os.OpenRoot(top); err == nil {
		name, _ := filepath.Rel(top, path)
		_ = root.Chmod(name, mode|0o500)
		_ = root.Close()
	}
}
