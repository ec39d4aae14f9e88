package schedule

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
)

// A clockwork is a running scheduler whose clock can be set wrong. It starts at midnight.
type clockwork struct {
	*testing.T
	*scheduler
	db   *store.Store
	off  atomic.Int64
	stop func()
	read int64
}

func withClock(t *testing.T, test func(*clockwork)) {
	synctest.Test(t, func(t *testing.T) {
		db, err := store.OpenVolatile()
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		c := &clockwork{T: t, db: db}
		c.scheduler = newScheduler(&hub.Core{Platforms: map[string]bridge.Platform{"p": nil},
			Store: hub.Storage{Store: db, Committed: func(w record.Writes) { c.committed(w) }}})
		c.now = func() time.Time { return time.Now().Add(time.Duration(c.off.Load())) }
		c.start()
		defer func() { c.stop() }()
		test(c)
	})
}

func (c *clockwork) start() {
	ctx, cancel := context.WithCancel(c.Context())
	c.stop = func() { cancel(); synctest.Wait() }
	go c.run(ctx)
}

func (c *clockwork) arm(id string, in time.Duration, a record.Alarm) {
	a.ID, a.Chat, a.At, a.Zone = id, "p:1", bridge.Address{Platform: "p"}, "UTC"
	a.Armed, a.Due = c.now(), c.now().Add(in)
	if err := c.Store.Write(record.Writes{Alarms: []record.Alarm{a}}); err != nil {
		c.Fatal(err)
	}
	synctest.Wait()
}

// rings lets time pass, and checks which alarms fall due.
func (c *clockwork) rings(within time.Duration, want ...string) {
	c.Helper()
	time.Sleep(within)
	synctest.Wait()
	arrivals, err := c.db.Arrivals("p:1", c.read, 100)
	var got []string
	for _, a := range arrivals {
		got, c.read = append(got, a.Alarm.ID), a.ID
	}
	if slices.Sort(got); err != nil || !slices.Equal(got, want) {
		c.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAlarmsRingAfterTheClockHasJumpedAheadAndBack(t *testing.T) {
	for _, restart := range []bool{false, true} {
		withClock(t, func(c *clockwork) {
			c.arm("daily", 8*time.Hour, record.Alarm{Cron: "0 8 * * *", Prompt: true})
			c.arm("reminder", 5*time.Hour, record.Alarm{})
			c.arm("task", 5*time.Hour, record.Alarm{Prompt: true})
			c.off.Store(int64(400 * 24 * time.Hour))
			c.rings(2*time.Minute, "daily", "reminder", "task")
			c.arm("card", time.Hour, record.Alarm{Expiry: true})
			c.arm("soon", 10*time.Minute, record.Alarm{Words: "10m"})
			c.arm("six", 6*time.Hour-2*time.Minute, record.Alarm{Words: "6:00"})
			if restart {
				c.stop()
			}
			if c.off.Store(0); restart {
				c.start()
			}
			c.rings(5 * time.Minute)
			c.rings(10*time.Minute, "soon")
			c.rings(time.Hour, "card")
			c.rings(4*time.Hour, "reminder")
			c.rings(time.Hour, "six")
			c.rings(2*time.Hour, "daily")
			c.rings(24*time.Hour, "daily")
		})
	}
}

func TestASmallCorrectionRepeatsNoTurn(t *testing.T) {
	withClock(t, func(c *clockwork) {
		c.arm("daily", 8*time.Hour, record.Alarm{Cron: "0 8 * * *", Prompt: true})
		c.rings(8*time.Hour+time.Minute, "daily")
		c.arm("often", 4*time.Minute, record.Alarm{Cron: "*/5 * * * *"})
		c.off.Store(int64(-time.Hour))
		c.rings(5*time.Minute, "often")
		if err := c.Store.Write(record.Writes{Disarmed: []string{"often"}}); err != nil {
			t.Fatal(err)
		}
		c.rings(2 * time.Hour)
	})
}
