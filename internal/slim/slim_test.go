package slim

import (
	"context"
	"runtime"
	"runtime/metrics"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestReleasesOnceAfterWorkAndNeverDuringIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		forced := []metrics.Sample{{Name: "/gc/cycles/forced:gc-cycles"}}
		releases := func() uint64 { metrics.Read(forced); return forced[0].Value.Uint64() }
		busyUntil, before := time.Now().Add(2*every), releases()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go WhenIdle(ctx, func() bool { return time.Now().After(busyUntil) })
		runtime.KeepAlive(make([]byte, 16*worthIt))
		var seen []uint64
		for range 4 {
			time.Sleep(every)
			seen = append(seen, releases()-before)
		}
		if !slices.Equal(seen, []uint64{0, 0, 1, 1}) {
			t.Errorf("releases by the minute: %v", seen)
		}
	})
}
