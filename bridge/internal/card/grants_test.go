package card_test

import (
	"os"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/tools/shell"
)

func TestAlwaysLastsUntilNewOrRevoked(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("first", model.Writes("a.txt", "a"), model.Writes("b.txt", "b"), model.Says("Both written."))
		w.Script("second", model.Writes("c.txt", "c"))
		for _, end := range []func(){
			func() { w.Me.Say("/new") },
			func() { w.Me.Tap(w.Me.Ask("/policy", "1 standing grant"), "Revoke file changes") },
		} {
			w.Put("a.txt", "")
			w.Put("b.txt", "")
			w.Me.Tap(w.Me.Card("first"), "Always: file changes until /new")
			w.Me.Rests()
			hubtest.Equal(w, "the files", w.File("a.txt")+w.File("b.txt"), "ab")
			end()
			w.Me.Card("second")
			w.Me.Say("/stop")
			w.Me.Rests()
		}
		hubtest.Equal(w, "the file without a grant", w.File("c.txt"), "")
	})
}

func TestGrantCoversNoSecondCommand(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Tools = append(w.Tools, shell.New(shell.Config{Off: true, Environ: os.Environ()}).Tool())
		w.AutoApprove = []string{"echo"}
		w.Restart()
		for _, command := range []string{
			`echo hi && touch marker`, `echo hi; touch marker`, `echo hi\ntouch marker`,
			`echo $(touch marker)`, `echo hi > marker`,
		} {
			w.Script("run it", model.Calls("execute_command", `{"command":"`+command+`"}`))
			card := w.Me.Card("run it")
			w.Has(card.Text, "marker")
			w.Me.Tap(card, "Deny")
			w.Me.Rests()
		}
		left, err := os.ReadDir(w.Workspace)
		w.Must(err)
		hubtest.Equal(w, "files in the workspace", len(left), 0)
		if os.PathSeparator == '/' { // grants cover no command on Windows
			w.Script("run it", model.Calls("execute_command", `{"command":"echo hi"}`))
			w.Me.Ask("run it", "echo: hi")
		}
	})
}

func TestOneTapCoversAWholeTask(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.WithTools(hubtest.ShTool())
		w.Put("cart.go", "total = 1\n")
		w.Put("old.txt", "unused\n")
		w.Script("fix it", model.Writes("cart.go", "total = 2\n"),
			model.After(5*time.Second, model.Runs("mv old.txt kept.txt")), model.Spawns("add a test"), model.Pays(),
			model.Says("Fixed."))
		w.Script("add a test", model.Writes("cart_test.go", "want 2\n"),
			model.After(5*time.Second, model.Runs("echo ok > result.log")), model.Says("Added."))
		w.Me.Tap(w.Me.Card("fix it"), hubtest.AllowTask)
		w.Has(w.Me.Sees("Approved by").Text, "for this whole task")
		w.Has(w.Me.Ask("/status", "Working for").Text, "This task may also change the workspace")
		w.Crash()
		w.Pass(7 * time.Second)
		w.Crash() // this time inside the sub-agent

		payment := w.Me.CardWith("Pay")
		hubtest.Equal(w, "cards so far", w.Me.Count("Approved by"), 1)
		hubtest.Equal(w, "a second allowance is offered", hubtest.Offering(hubtest.AllowTask)(payment), false)
		w.Me.Tap(payment, "Approve")
		summary := w.Me.Offered("Show the whole diff")
		w.Has(summary.Text, "Changed cart.go (+1 −1)", "Added cart_test.go", "Added result.log", "kept.txt", "/undo")
		w.Me.Tap(summary, "Show the whole diff")
		w.Has(w.Me.Receives("changes.diff").Content, "-total = 1", "+total = 2", "+want 2", "+ok")
		hubtest.Equal(w, "summaries", w.Me.Count("Changed cart.go"), 1)

		w.Has(w.Me.Ask("/undo", "Restored").Text, "cart.go", "cart_test.go", "result.log")
		files := w.File("cart.go") + w.File("old.txt") + w.File("kept.txt") + w.File("cart_test.go") +
			w.File("result.log")
		hubtest.Equal(w, "the files", files, "total = 1\nunused\n")
		w.Has(w.Me.Tap(summary, "Show the whole diff"), "undone")
		w.Me.Ask("/undo", "no file change to undo")

		w.Script("once more", model.Writes("cart.go", "total = 3\n"))
		hubtest.Equal(w, "the next run asks again", hubtest.Offering(hubtest.AllowTask)(w.Me.Card("once more")), true)
		w.Has(w.Heard(), "The user ran /undo")
	})
}

func TestAllowanceCoversTheCardsThatOtherSubAgentsHaveOpen(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.WithTools(hubtest.ShTool())
		w.Script("split up", model.Spawns("the left half", "the right half", "pay up"), model.Says("All done."))
		w.Script("the left half", model.Runs("echo $APPROVED > left.txt"))
		w.Script("the right half", model.Runs("echo $APPROVED > right.txt"))
		w.Script("pay up", model.Pays())
		w.Me.Say("split up")
		left, right, payment := w.Me.CardWith("left.txt"), w.Me.CardWith("right.txt"), w.Me.CardWith("Pay")
		w.Me.Tap(left, hubtest.AllowTask)
		w.Has(w.Me.Sees("Covered").Text, "right.txt")
		w.Has(w.Me.Tap(right, "Approve"), "already answered")
		hubtest.Equal(w, "the note for what is not covered", w.Me.Tap(payment, "Deny"), "")
		w.Me.Sees("All done.")
		hubtest.Equal(w, "which had the powers of a tap", w.File("left.txt")+w.File("right.txt"), "false\nfalse\n")
		w.Me.Ask("/audit", "allowed by the task's allowance")
	})
}
