package hub_test

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

// busyDay plays a run with a job, two sub-agents whose cards are open at once and
// an allowance, while a trigger's run waits for a card of its own. Then it undoes the task.
func busyDay(w *hubtest.World, fault hubtest.Fault) (writes int) {
	jobs := &hubtest.Launcher{}
	w.WithTools(jobs.Tool(), hubtest.CountTool())
	address := w.NewTrigger(hubtest.CITrigger)
	w.Script("explain the build", model.Pays(), model.Says("Explained."))
	w.Script("get going", model.Launches(40*time.Second), model.Spawns("the left half", "the right half"),
		model.Calls("count", "{}"), model.Says("All done."))
	w.Script("the left half",
		model.Calls("write_file", `{"path":"a.txt","content":"a"}`, "write_file", `{"path":"b.txt","content":"b"}`))
	w.Script("the right half", model.After(100*time.Millisecond, model.Writes("c.txt", "c")))
	w.Script("2 errors\n</outside>", model.Says("The job has ended."))
	w.Pass(5 * time.Second)
	w.Disk.CrashAt(fault)

	tapped := map[int64]bool{}
	until := func(what string, done func() bool) {
		w.Helper()
		w.Me.Until(what, func() bool {
			w.Pass(900 * time.Millisecond)
			if w.IsDown() {
				w.Start()
				return false
			}
			for _, card := range w.Me.Messages() {
				if hubtest.Offering("Approve")(card) && !tapped[card.Telegram.ID] {
					i := slices.IndexFunc(card.Labels, func(l string) bool {
						return l == "One by one" || l == hubtest.AllowTask
					})
					tapped[card.Telegram.ID] = true
					w.Me.Telegram.Press(card.Telegram, card.Labels[max(i, 0)])
				}
			}
			return done()
		})
	}
	w.Me.Say("get going")
	until("a call to the trigger", func() bool {
		return w.Hook(address, "{}", "Idempotency-Key", "1") == http.StatusAccepted
	})
	until("the end of all work", func() bool { return w.Me.Count("All done.") > 0 && atRest(w, w.Me) })

	changed := w.File("a.txt") + w.File("b.txt") + w.File("c.txt") + w.File("count.txt")
	unknown := w.Me.Count("outcome is unknown")
	acted := len(changed) + int(w.Paid.Load()+jobs.Started.Load())
	if len(w.File("count.txt")) > 1 || w.Paid.Load() > 1 || jobs.Started.Load() > 1 || acted < 6-unknown {
		w.Errorf("wrote %q, paid %d times and started %d jobs: %v", changed, w.Paid.Load(), jobs.Started.Load(),
			w.Me.Messages())
	}
	if jobs.Started.Load() > 0 && w.Me.Count("The job has ended.")+w.Me.Count("interrupted this background job") == 0 {
		w.Errorf("the job was not reported: %v", w.Me.Messages())
	}
	w.Has(w.Me.Text(), "Explained.", "To take the changes back")
	w.Lacks(w.Me.Text(), "went wrong")
	if _, open := w.Me.Find(hubtest.Offering("Approve")); open && fault.Write == 0 {
		w.Errorf("a card is left: %v", w.Me.Messages())
	}

	w.Me.Say("/undo")
	until("the undo", func() bool { return w.Me.Count("↩️") > 0 && atRest(w, w.Me) })
	// The job may still have been running beside the command.
	if report, unsure := w.Me.Find(hubtest.Offering("Take those back too")); unsure {
		w.Me.Telegram.Press(report.Telegram, "Take those back too")
		until("the second undo", func() bool { return w.Me.Count("↩️") > 1 && atRest(w, w.Me) })
	}
	if left := w.File("a.txt") + w.File("b.txt") + w.File("c.txt"); left != "" || w.File("count.txt") != "" {
		w.Errorf("/undo left %q and %q: %v", left, w.File("count.txt"), w.Me.Messages())
	}
	return w.Disk.Writes()
}

// nothingWaits reports whether all that Telegram brought is stored, and all that is stored is dealt with.
func nothingWaits(w *hubtest.World) bool {
	return w.Backlog() == hubtest.Backlog{} && w.Telegram.Unconfirmed() == 0
}

// atRest reports whether nothing waits, and the owners' chat at a place on Telegram has no run and no wait.
func atRest(w *hubtest.World, c hubtest.Chat) bool {
	key := fmt.Sprint("telegram:", c.Telegram.ID)
	if c.Telegram.Topic != 0 {
		key += fmt.Sprint(":", c.Telegram.Topic)
	}
	stored, err := w.Disk.Chat(key)
	w.Must(err)
	return nothingWaits(w) && stored.Conversation != "" && stored.Run.ID == "" &&
		len(stored.Others)+len(stored.Waits) == 0
}
