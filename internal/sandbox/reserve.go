package sandbox

import (
	"time"

	"github.com/sayso/sayso/internal/room"
)

const (
	// fastestWriter, in bytes a second, says how long a disk's spare room is sure to last.
	fastestWriter = 4 << 30
	// The pause between two looks at a disk: when it is low and filling, low and still, and far from full.
	fillingPause = 4 * time.Millisecond
	stillPause   = 25 * time.Millisecond
	longestPause = 100 * time.Millisecond
	// coincidences is how often the disk must shrink just as a program stirs, for that to count as the program's doing.
	coincidences = 3
)

// A reserve ends a program that writes into the room which is kept for the database.
// Others write to the same disk, so it first works out whose doing a loss was.
type reserve struct {
	dir     string
	ballast ballast
	disk    room.Disk // at the last look
	filling bool
	last    *trace // of the program at the last look; nil if the disk was not low then
	blame   blame
}

func newReserve(dir string) *reserve {
	r := &reserve{dir: dir, ballast: newBallast(dir), disk: room.On(dir), filling: true}
	if r.disk.Spare() < 0 {
		r.last = new(trace)
	}
	return r
}

// pause is how long the disk can be left alone.
func (r *reserve) pause() time.Duration {
	shortest := stillPause
	if r.filling {
		shortest = fillingPause
	}
	lasts := min(float64(r.disk.Spare())/fastestWriter, longestPause.Seconds())
	return max(shortest, time.Duration(lasts*float64(time.Second)))
}

// check looks at the disk, and at the program if the disk is low. It returns Disk if that must end.
func (r *reserve) check(program *census) Resource {
	before := r.disk
	r.disk = room.On(r.dir)
	lost := max(before.Free-r.disk.Free, r.disk.Used-before.Used)
	r.filling = lost > 0
	if r.disk.Spare() >= 0 {
		r.last, r.blame = nil, blame{}
		return ""
	}
	now := program.trace(r.dir)
	if r.last != nil && lost > 0 {
		r.blame.add(lost, *r.last, now)
	}
	r.last = &now
	// A program may still write a little, as most commands do. A share of what is left never uses it all up.
	if r.blame.exceeds(max(r.disk.Free/16, 64<<10)) {
		return Disk
	}
	if r.filling {
		// This is counted and not measured, since the program may take it again before any measurement.
		freed := r.ballast.relieve(r.disk)
		r.disk.Free, r.disk.Used = r.disk.Free+freed, r.disk.Used-freed
	}
	return ""
}

// A trace is what can be seen of a program's writing at one moment. Only the difference between two means anything.
type trace struct {
	blind  bool  // nothing can be seen
	stored int64 // bytes that it has sent towards any disk, which leaves out file systems in memory
	passed int64 // bytes that it has written to anything, pipes included
	reaped int   // changes when one of its processes ends
	// These describe the files on the disk that it has open for writing.
	files   int
	size    int64
	changed int64 // the latest time of a change, in nanoseconds
}

// A blame is a program's part in what the disk has lost of its reserve.
type blame struct {
	seen int64 // bytes that the program was seen to write
	// A process can take room and be gone between two looks. These count the losses that
	// came just as the program stirred, less those that came while it was still.
	suspected int64
	times     int
}

// add accounts for the bytes that the disk lost between two traces.
func (b *blame) add(lost int64, before, now trace) {
	wrote := max(now.stored-before.stored, now.size-before.size, 0)
	switch {
	case now.blind:
		wrote = lost
	case now.files+before.files > 0:
		wrote = max(wrote, now.passed-before.passed)
	}
	b.seen += min(wrote, lost)
	if now.reaped != before.reaped || now.changed > before.changed {
		b.suspected, b.times = b.suspected+lost, b.times+1
	} else if b.suspected = max(b.suspected-lost, 0); b.suspected == 0 {
		b.times = 0
	}
}

func (b *blame) exceeds(allowed int64) bool {
	return b.seen > allowed || b.suspected > allowed && b.times >= coincidences
}
