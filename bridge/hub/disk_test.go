package hub_test

import (
	"context"
	"errors"
	"sync"

	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
)

// A disk is the real store, behind a switch that fails its writes or ends the process at one.
type disk struct {
	*store.Store

	mu         sync.Mutex
	halt       context.CancelFunc
	dead, full bool
	writes     int
	// The process dies at write number fatal: before that takes effect, or else after.
	fatal int
	after bool
	// watch sees each change that was stored.
	watch func(record.Change)
}

var errDisk = errors.New("the disk does not answer")

func (d *disk) with(f func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	f()
}

func (d *disk) boot(halt context.CancelFunc) { d.with(func() { d.halt, d.dead = halt, false }) }
func (d *disk) die()                         { d.with(func() { d.dead = true; d.halt() }) }
func (d *disk) fill(full bool)               { d.with(func() { d.full = full }) }

func (d *disk) write(store func() error) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.dead || d.full {
		return errDisk
	}
	if d.writes++; d.writes != d.fatal {
		return store()
	}
	if d.after {
		err = store()
	}
	d.dead = true
	d.halt()
	return errors.Join(err, errDisk)
}

func (d *disk) Commit(c record.Change) error {
	return d.write(func() error {
		err := d.Store.Commit(c)
		if err == nil && d.watch != nil {
			d.watch(c)
		}
		return err
	})
}

func (d *disk) SaveBlob(conversation, name string, data []byte) error {
	return d.write(func() error { return d.Store.SaveBlob(conversation, name, data) })
}
