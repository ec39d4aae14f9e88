package hub_test

import (
	"context"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/providers"
)

// errand plays a run with reads, two cards (one a sub-agent's) and a file to
// send, and a second message meanwhile. A seed sets the order of its steps and how long each takes.
func errand(w *hubtest.World, seed uint64, fault hubtest.Fault) (writes int) {
	random := rand.New(rand.NewPCG(seed, 0))
	w.Put("big.txt", strings.Repeat("a line that is worth saving\n", 200))
	steps := []model.Turn{
		model.Calls("read_file", `{"path":"big.txt"}`, "list_files", "{}"),
		model.Writes("out.txt", "written\n"),
		model.Calls("spawn_subagent", `{"task":"settle the bill"}`),
		model.Calls("send_file", `{"path":"big.txt"}`),
	}
	random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	steps = append(steps, model.Says("The errand is done."), model.Pays(), model.Says("Settled."))

	// No turn may be asked for once its reply is stored.
	stored := make([]atomic.Bool, len(steps))
	var newest, started atomic.Int64
	for i, step := range steps {
		step = model.After(time.Duration(random.IntN(3))*700*time.Millisecond, step)
		steps[i] = func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error) {
			if newest.Store(int64(i)); stored[i].Load() {
				w.Errorf("turn %d was paid for again", i)
			}
			return step(ctx, emit)
		}
	}
	w.Script("run the errand", steps[:5]...)
	w.Script("settle the bill", steps[5:]...)
	w.Disk.CrashAt(fault)
	w.Disk.Watch(func(e journal.Entry) {
		switch e.Kind {
		case journal.Assistant:
			stored[newest.Load()].Store(true)
		case journal.Started:
			started.Add(1)
		}
	})

	w.Me.Say("run the errand")
	tapped := map[int64]bool{}
	w.Me.Until("the end of the errand", func() bool {
		if w.IsDown() {
			// The buttons that are tapped below are those from before the crash.
			w.Pass(time.Duration(random.IntN(5000)) * time.Millisecond)
			w.Start()
			return false
		}
		if card, ok := w.Me.Find(hubtest.Offering("Approve")); ok && !tapped[card.Telegram.ID] {
			if len(tapped) == 0 {
				w.Private(hubtest.Partner).Say("hello")
			}
			tapped[card.Telegram.ID] = true
			w.Me.Telegram.Press(card.Telegram, "Approve")
			w.Me.Telegram.Press(card.Telegram, "Approve")
		}
		return w.Me.Count("The errand is done.") > 0 && nothingWaits(w)
	})

	hubtest.Equal(w, "mutating calls started", started.Load(), 2)
	acted, unknown := int(w.Paid.Load())+strings.Count(w.File("out.txt"), "written"), w.Me.Count("outcome is unknown")
	if w.Paid.Load() > 1 || acted < 2 && unknown == 0 || acted == 0 {
		w.Errorf("paid %d times, and wrote %q: %v", w.Paid.Load(), w.File("out.txt"), w.Me.Messages())
	}
	// A crash may repeat one message, or leave one progress message behind, and cost the calls under way.
	partner, extra := w.Private(hubtest.Partner), 0
	for _, n := range []int{
		w.Me.Count("The errand is done."), w.Me.Count("Create out.txt"),
		partner.Count("echo: hello"), w.Me.Count("Pay\nAsked"),
	} {
		if extra += n - 1; n == 0 {
			w.Errorf("a message is missing: %v %v", w.Me.Messages(), partner.Messages())
		}
	}
	if _, frozen := w.Me.Find(hubtest.Offering("Stop")); frozen {
		extra++
	}
	w.Me.Receives("big.txt")
	if again := len(w.Asked()) - len(steps) - 1; extra > 2*min(fault.Write, 1) || again > 2*min(fault.Write, 1) {
		w.Errorf("%d messages and %d model calls too many: %v", extra, again, w.Me.Messages())
	}
	return w.Disk.Writes()
}
