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
	t.Run("busy day", func(t *testing.T) { crashAtEveryWrite(t, int(3/hubtest.Seeds(3)), busyDay) })
}

// A story is played with a crash at the write number fatal, or with none for 0. It checks the guarantees, and counts its writes.
type story func(w *hubtest.World, fault hubtest.Fault) (writes int)

func crashAtEveryWrite(t *testing.T, stride int, play story) {
	writes := 0
	t.Run("whole", func(t *testing.T) {
		hubtest.OnTelegram(t, func(w *hubtest.World) { writes = play(w, hubtest.Fault{}) })
	})
	if writes < 25 {
		t.Fatalf("the story made only %d writes", writes)
	}
	for fatal := 1; fatal <= writes; fatal += stride {
		for _, when := range []string{"before", "after"} {
			t.Run(fmt.Sprint(when, " ", fatal), func(t *testing.T) {
				hubtest.OnTelegram(t, func(w *hubtest.World) { play(w, hubtest.Fault{Write: fatal, After: when == "after"}) })
			})
		}
	}
}
