package hub_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/tools"
)

// busyDay plays a run with a job, two sub-agents whose cards are open at once and
// an allowance, while a trigger's run waits for a card of its own. Then it undoes the task.
func busyDay(w *world, fatal int, after bool) (writes int) {
	jobs := &launcher{}
	w.withTools(jobs.tool(), countTool())
	address := w.newTrigger(ciTrigger)
	w.script("explain the build", pay(), answer("Explained."))
	w.script("get going", launch(40*time.Second), spawn("the left half", "the right half"), calls("count", "{}"), answer("All done."))
	w.script("the left half", calls("write_file", `{"path":"a.txt","content":"a"}`, "write_file", `{"path":"b.txt","content":"b"}`))
	w.script("the right half", slow(100*time.Millisecond, write("c.txt", "c")))
	w.script("2 errors\n</outside>", answer("The job has ended."))
	pass(5 * time.Second)
	w.disk.with(func() { w.disk.writes, w.disk.fatal, w.disk.after = 0, fatal, after })

	tapped := map[int64]bool{}
	until := func(what string, done func() bool) {
		w.Helper()
		w.me.until(what, func() bool {
			pass(900 * time.Millisecond)
			select {
			case <-w.done:
				w.start()
				return false
			default:
			}
			for _, card := range w.me.messages() {
				if i := slices.IndexFunc(card.labels, func(l string) bool { return l == "One by one" || l == allowTask }); offering("Approve")(card) && !tapped[card.tg.ID] {
					tapped[card.tg.ID] = true
					w.me.tg.Press(card.tg, card.labels[max(i, 0)])
				}
			}
			return done()
		})
	}
	w.me.say("get going")
	until("a call to the trigger", func() bool { return w.hook(address, "{}", "Idempotency-Key", "1") == http.StatusAccepted })
	until("the end of all work", func() bool { return w.me.count("All done.") > 0 && w.atRest(w.me) })

	changed, unknown := w.file("a.txt")+w.file("b.txt")+w.file("c.txt")+w.file("count.txt"), w.me.count("outcome is unknown")
	acted := len(changed) + int(w.paid.Load()+jobs.started.Load())
	if len(w.file("count.txt")) > 1 || w.paid.Load() > 1 || jobs.started.Load() > 1 || acted < 6-unknown {
		w.Errorf("wrote %q, paid %d times and started %d jobs: %v", changed, w.paid.Load(), jobs.started.Load(), w.me.messages())
	}
	if jobs.started.Load() > 0 && w.me.count("The job has ended.")+w.me.count("interrupted this background job") == 0 {
		w.Errorf("the job was not reported: %v", w.me.messages())
	}
	w.has(w.me.text(), "Explained.", "To take the changes back")
	w.lacks(w.me.text(), "went wrong")
	if _, open := w.me.find(offering("Approve")); open && fatal == 0 {
		w.Errorf("a card is left: %v", w.me.messages())
	}

	w.me.say("/undo")
	until("the undo", func() bool { return w.me.count("↩️") > 0 && w.atRest(w.me) })
	if report, unsure := w.me.find(offering("Take those back too")); unsure { // The job was still running beside the command.
		w.me.tg.Press(report.tg, "Take those back too")
		until("the second undo", func() bool { return w.me.count("↩️") > 1 && w.atRest(w.me) })
	}
	if left := w.file("a.txt") + w.file("b.txt") + w.file("c.txt"); left != "" || w.file("count.txt") != "" {
		w.Errorf("/undo left %q and %q: %v", left, w.file("count.txt"), w.me.messages())
	}
	w.disk.with(func() { writes = w.disk.writes })
	return writes
}

// countTool is "count", which adds a mark to count.txt as a confined command would.
func countTool() tools.Tool {
	return tools.Define(tools.Spec{Name: "count", Tier: approval.HighRisk}, func(_ context.Context, env tools.Env, _ struct{}) (tools.Proposal, error) {
		return tools.Proposal{Request: approval.Request{Action: "Count", Contained: true}, Changes: undo.Scope{Anything: true},
			Execute: func(context.Context, bool) (tools.Result, error) {
				name := filepath.Join(env.Workspace, "count.txt")
				marks, _ := os.ReadFile(name)
				return tools.Result{}, os.WriteFile(name, append(marks, '|'), 0o600)
			}}, nil
	})
}

// atRest reports whether nothing waits in the store, and the owners' chat at a place on Telegram has no run and no wait.
func (w *world) atRest(c chat) bool {
	inbox, outbox, cards, err := w.disk.Backlog()
	must(w.T, err)
	key := fmt.Sprint("telegram:", c.tg.ID)
	if c.tg.Topic != 0 {
		key += fmt.Sprint(":", c.tg.Topic)
	}
	stored, err := w.disk.Chat(key)
	must(w.T, err)
	return stored.Conversation != "" && stored.Run.ID == "" && len(stored.Others)+len(stored.Waits)+inbox+outbox+cards+w.tg.Unconfirmed() == 0
}
