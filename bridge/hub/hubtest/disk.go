package hubtest

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
)

// A Disk is the real store, behind switches that slow its writes, fail them or end the process at one.
type Disk struct {
	*store.Store
	delay atomic.Int64

	mu         sync.Mutex
	halt       context.CancelFunc
	dead, full bool
	writes     int
	fault      Fault
	watch      func(journal.Entry)
}

// A Fault ends the process at a write, which is counted from 1. The zero Fault never does.
type Fault struct {
	Write int
	// After lets that write take effect first.
	After bool
}

var errDisk = errors.New("the disk does not answer")

func (d *Disk) with(f func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	f()
}

func (d *Disk) boot(halt context.CancelFunc) { d.with(func() { d.halt, d.dead = halt, false }) }

// Die fails all writes until the next start, and ends the process without waiting for it.
func (d *Disk) Die() {
	d.with(func() {
		d.dead = true
		d.halt()
	})
}

// Fill makes all writes fail, or work again.
func (d *Disk) Fill(full bool) { d.with(func() { d.full = full }) }

// Slow makes each commit take a while.
func (d *Disk) Slow(each time.Duration) { d.delay.Store(int64(each)) }

// CrashAt sets the fault, and counts writes from here on.
func (d *Disk) CrashAt(f Fault) { d.with(func() { d.writes, d.fault = 0, f }) }

// Writes counts the writes since CrashAt.
func (d *Disk) Writes() (n int) {
	d.with(func() { n = d.writes })
	return n
}

// Watch has see called with each entry of a journal, once that is stored.
func (d *Disk) Watch(see func(journal.Entry)) { d.with(func() { d.watch = see }) }

func (d *Disk) write(store func() error) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.dead || d.full {
		return errDisk
	}
	if d.writes++; d.writes != d.fault.Write {
		return store()
	}
	if d.fault.After {
		err = store()
	}
	d.dead = true
	d.halt()
	return errors.Join(err, errDisk)
}

// Commit is the store's, as one write.
func (d *Disk) Commit(c record.Change) error {
	time.Sleep(time.Duration(d.delay.Load()))
	return d.write(func() error {
		if err := d.Store.Commit(c); err != nil || d.watch == nil {
			return err
		}
		for _, step := range c.Steps {
			for _, e := range step.Entries {
				d.watch(e)
			}
		}
		return nil
	})
}

// SaveBlob is the store's, as one write.
func (d *Disk) SaveBlob(conversation, name string, data []byte) error {
	return d.write(func() error { return d.Store.SaveBlob(conversation, name, data) })
}

// A Backlog counts what waits in the store.
type Backlog struct{ Arrivals, Posts, Cards int }

// Backlog returns what waits in the store now.
func (w *World) Backlog() Backlog {
	w.Helper()
	arrivals, posts, cards, err := w.Disk.Backlog()
	w.Must(err)
	return Backlog{arrivals, posts, cards}
}

// MoveTo restarts Sayso on another store. It takes the results of the call that opens that store.
func (w *World) MoveTo(db *store.Store, err error) {
	w.Helper()
	w.Must(err)
	w.Stop()
	w.Must(w.Disk.Close())
	w.Disk.Store = db
	w.Start()
}

// Stored counts the values in a scope of the store, for tests that nothing is left behind. Such a test
// also counts while there must be some, or it would go on passing once the scope has another name.
func (w *World) Stored(scope string) int {
	w.Helper()
	values, err := w.Disk.Values(scope)
	w.Must(err)
	return len(values)
}
