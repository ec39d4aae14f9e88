package chat_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestSubAgentsWorkSideBySide(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		var tasks []string
		for i := range 5 {
			tasks = append(tasks, fmt.Sprint("study part ", i))
			w.Script(tasks[i], model.After(20*time.Second, model.Says(fmt.Sprint("finding ", i))))
		}
		w.Script("research", model.Spawns(tasks...))
		w.Script("and be brief", model.Says("In brief."))
		began := time.Now()
		w.Me.Say("research")
		progress := w.Me.Sees("↳ study part 3")
		w.Has(progress.Text, tasks[:4]...)
		w.Lacks(progress.Text, tasks[4])
		w.Me.Ask("and be brief", "when the sub-agents have reported")
		hubtest.Equal(w, "acknowledged at once", time.Since(began) < 10*time.Second, true)
		w.Has(w.Me.Ask("/status", "Working for").Text, tasks[:4]...)

		w.Me.Sees("In brief.")
		hubtest.Equal(w, "rounds of sub-agents", time.Since(began)/(20*time.Second), 2)
		w.Has(w.Heard(), "finding 0", "finding 4")
		w.Has(w.Me.Sees("5 tool calls").Text, "7.7k tokens") // of seven model calls
		w.Lacks(w.Me.Text(), "finding")
		w.Me.Rests()
	})
}

func TestEachSubAgentHasItsOwnCard(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("split up", model.Spawns("the left half", "the right half"), model.Says("Both done."))
		w.Script("the left half", model.Writes("left.txt", "L"))
		w.Script("the right half", model.After(5*time.Second, model.Writes("right.txt", "R")))
		w.Me.Say("split up")
		w.Has(w.Me.Sees("↳ the right half").Text, "↳ the left half\n› Waiting for you")
		left, right := w.Me.CardWith("left.txt"), w.Me.CardWith("right.txt")
		w.Has(left.Text, "Asked by a sub-agent: the left half")
		w.Has(right.Text, "Asked by a sub-agent: the right half")
		w.Pass(5 * time.Second)
		w.Crash()
		w.Me.Tap(right, "Approve")
		w.Me.Until("the right file, while the left card waits", func() bool { return w.File("right.txt") == "R" })
		w.Me.Tap(left, "Deny")
		w.Me.Sees("Both done.")
		hubtest.Equal(w, "the left file", w.File("left.txt"), "")
		w.Me.Rests()
	})
}

func TestReplyReachesTheCardThatItIsTo(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("split up", model.Spawns("pick a colour", "pay up"), model.Says("Both done."))
		w.Script("pick a colour", model.Calls("ask_user", `{"question":"Which colour?"}`))
		w.Script("pay up", model.After(5*time.Second, model.Pays()))
		newer := w.Me.Card("split up")
		w.Pass(time.Second)
		w.Me.Reply(w.Me.Sees("Which colour?"), "teal")
		w.Has(w.Me.Sees("💬").Text, "teal")
		hubtest.Equal(w, "the note", w.Me.Tap(newer, "Approve"), "")
		w.Me.Sees("Both done.")
		hubtest.Equal(w, "payments", w.Paid.Load(), 1)
	})
}

func TestSubAgentsNeedNoSecondSlot(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.MaxRuns = 1
		w.Restart()
		w.Script("split up", model.Spawns("one", "two"), model.Says("Both done."))
		w.Me.Ask("split up", "Both done.")
	})
}
