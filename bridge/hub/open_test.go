package hub_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/record"
)

func addFeature(w *hubtest.World, open func(*hub.Core) hub.Parts) {
	w.Features = append(w.Features, func() hub.Feature { return hub.Feature{Open: open} })
}

func TestNoFeatureIsToldOfAWriteUntilAllAreOpen(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		var told atomic.Int64
		addFeature(w, func(*hub.Core) hub.Parts {
			return hub.Parts{Committed: func(record.Writes) { told.Add(1) }}
		})
		addFeature(w, func(core *hub.Core) hub.Parts {
			write := func() { w.Must(core.Store.Write(record.Set(record.Value{Scope: "s", Key: "k", Value: "v"}))) }
			write()
			hubtest.Equal(w, "writes told of", told.Load(), 0)
			// The race detector watches this one, which overlaps with the opening of the next feature.
			var writing sync.WaitGroup
			writing.Go(write)
			return hub.Parts{Wait: writing.Wait}
		})
		addFeature(w, func(*hub.Core) hub.Parts { return hub.Parts{} })
		w.Restart()
		w.Me.Ask("hello", "echo: hello")
		hubtest.Equal(w, "later writes are told of", told.Load() > 0, true)
	})
}

// A job, for one, records its end in the store of /undo, which is another feature's.
func TestNoFeatureIsClosedWhileAnotherIsAtWork(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		var ended atomic.Int64
		endSlowly := func() {
			time.Sleep(time.Second)
			ended.Add(1)
		}
		var endedBeforeClose int64
		addFeature(w, func(*hub.Core) hub.Parts {
			return hub.Parts{Close: func() { endedBeforeClose = ended.Load() }}
		})
		addFeature(w, func(*hub.Core) hub.Parts {
			return hub.Parts{Wait: endSlowly, Run: func(ctx context.Context) {
				<-ctx.Done()
				endSlowly()
			}}
		})
		w.Restart()
		w.Stop()
		hubtest.Equal(w, "the work that had ended", endedBeforeClose, 2)
	})
}
