package hub_test

import (
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

// This test counts the goroutines of all worlds, so it must not run in parallel with others.
func TestIdleChatsAndWaitingCardsHoldNoGoroutines(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		ours := func() int {
			var stacks strings.Builder
			w.Must(pprof.Lookup("goroutine").WriteTo(&stacks, 2))
			return strings.Count(stacks.String(), "synctest bubble")
		}
		before := ours()
		w.Script("pay up", model.Pays())
		for topic := range int64(10) {
			w.Group(topic+10, hubtest.Owner).Card("pay up")
			w.Group(topic+10, hubtest.Visitor).Say("hello")
		}
		w.Me.Ask("/remind 2h stretch", "Set for")
		if ours() <= before {
			w.Fatal("busy chats are not counted")
		}
		w.Pass(5 * time.Minute)
		hubtest.Equal(w, "goroutines", ours(), before)
	})
}
