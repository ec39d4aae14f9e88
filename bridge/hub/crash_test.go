package hub_test

import (
	"fmt"
	"testing"

	"github.com/sayso/sayso/bridge/hub/hubtest"
)

// TestCrashAtEveryWrite ends the process just before, and just after, each write of a story.
func TestCrashAtEveryWrite(t *testing.T) {
	for seed := range max(hubtest.Seeds(2), 1) {
		t.Run(fmt.Sprint("errand ", seed), func(t *testing.T) {
			crashAtEveryWrite(t, 1, func(w *hubtest.World, fault hubtest.Fault) int { return errand(w, seed, fault) })
		})
	}
	t.Run("busy day", func(t *testing.T) { crashAtEveryWrite(t, longStride(), busyDay) })
}

// A story is played with a fault, which may be none. It checks the guarantees, and counts its writes.
type story func(w *hubtest.World, fault hubtest.Fault) (writes int)

// longStride is the stride of the long stories: every write, or every third under the race detector.
func longStride() int { return int(3 / hubtest.Seeds(3)) }

func crashAtEveryWrite(t *testing.T, stride int, play story) {
	writes := 0
	t.Run("whole", func(t *testing.T) {
		hubtest.OnTelegram(t, func(w *hubtest.World) { writes = play(w, hubtest.Fault{}) })
	})
	if writes < 25 {
		t.Fatalf("the story made only %d writes", writes)
	}
	for write := 1; write <= writes; write += stride {
		for _, when := range []string{"before", "after"} {
			t.Run(fmt.Sprint(when, " ", write), func(t *testing.T) {
				t.Parallel()
				fault := hubtest.Fault{Write: write, After: when == "after"}
				hubtest.OnTelegram(t, func(w *hubtest.World) { play(w, fault) })
			})
		}
	}
}
