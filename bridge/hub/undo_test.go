package hub_test

import (
	"context"
	"testing"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/chart"
)

// buildTool is "build", a command that writes out.txt and then takes a minute.
func (w *world) buildTool() tools.Tool {
	return tools.Define(tools.Spec{Name: "build", Tier: approval.HighRisk}, func(context.Context, tools.Env, struct{}) (tools.Proposal, error) {
		return tools.Proposal{Changes: undo.Scope{Anything: true}, Execute: func(ctx context.Context, _ bool) (tools.Result, error) {
			w.put("out.txt", "built")
			return tools.Result{}, wait.Sleep(ctx, time.Minute)
		}}, nil
	})
}

func TestRedoBringsBackAPersonsEditAfterARestart(t *testing.T) {
	onBoth(t, func(w *world) {
		w.withTools(w.buildTool())
		w.put("thesis.txt", "draft")
		w.script("build it", calls("build", "{}"), answer("Built."))
		w.me.tap(w.me.card("build it"), "Approve")
		w.put("thesis.txt", "draft, and my paragraph")
		pass(time.Minute)
		w.me.sees("Built.")
		w.has(w.me.ask("/undo", "↩️").text, "Restored thesis.txt", "out.txt", "/redo")
		w.crash()
		w.me.ask("/redo", "↪️ Restored out.txt and thesis.txt")
		equal(w, "the files", w.file("thesis.txt")+w.file("out.txt"), "draft, and my paragraphbuilt")
		w.me.ask("/redo", "no /undo to reverse")
		w.me.ask("hello", "echo: hello")
		w.has(w.heard(), "The user ran /redo")
	})
}

func TestUndoSparesWhatSaysoSavedForOthersDuringACommand(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.withTools(w.buildTool(), chart.Tool())
		other := w.private(partner)
		w.script("build it", calls("build", "{}"), answer("Built."))
		w.script("write", write("essay.txt", "mine"), calls("make_chart", `{"kind":"pie","labels":["a"],"series":[{"name":"n","values":[1]}]}`), answer("Written."))
		w.me.tap(w.me.card("build it"), "Approve")
		other.tap(other.card("write"), "Approve")
		other.sees("Written.")
		other.tg.SendFile("document", "lease.txt", "the lease", "keep this")
		other.sees("echo:")
		pass(time.Minute)
		w.me.sees("Built.")
		w.me.ask("/undo", "↩️ Removed what was new: out.txt.\n\n")
		equal(w, "the files", w.file("essay.txt")+w.file("inbox/lease.txt")+w.file("charts/chart.png")[:4], "minethe lease\x89PNG")
	})
}

func TestUndoPassesOverASilentScheduledRun(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.script("edit", write("mine.txt", "mine"), answer("Edited."))
		w.me.tap(w.me.card("edit"), "Always")
		w.me.sees("Edited.")
		w.script("plan", calls("set_reminder", `{"text":"keep the log","when":"1m","task":true}`), answer("Planned."))
		w.script("keep the log", write("log.txt", "entry"), answer("NOTHING_TO_REPORT"))
		w.me.tap(w.me.card("plan"), "Approve")
		pass(2 * time.Minute)
		report := w.me.ask("/undo", "Removed what was new: mine.txt.")
		equal(w, "the log", w.file("log.txt"), "entry")
		w.me.tap(report, "Undo a scheduled run's changes")
		w.me.sees("Removed what was new: log.txt.")
	})
}

func TestLaterChangesAreOverwrittenOnlyFromTheLatestReport(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.put("a.txt", "old")
		w.script("edit", write("a.txt", "new"), answer("Edited."))
		w.me.tap(w.me.card("edit"), "Approve")
		w.me.sees("Edited.")
		w.put("a.txt", "by hand")
		report := w.me.ask("/undo", "I changed nothing")
		w.me.tap(report, "Overwrite the later changes")
		w.me.sees("↩️ Restored a.txt")
		w.me.ask("/redo", "↪️ Restored a.txt")
		w.has(w.me.tap(report, "Overwrite the later changes"), "out of date")
		equal(w, "the file", w.file("a.txt"), "by hand")
	})
}
