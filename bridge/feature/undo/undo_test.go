package undo_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/shell"
)

func TestUndoTakesBackAnApprovedCommand(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.WithTools(shell.New(shell.Config{Off: true, Environ: os.Environ()}).Tool())
		w.Put("notes.txt", "precious\n")
		w.Script("clean up",
			model.Calls("execute_command", `{"command":"rm notes.txt","why":"Clear out **old** notes"}`),
			model.Says("Cleaned."))
		card := w.Me.Card("clean up")
		w.Has(card.Text, "The agent says: “Clear out", "rm notes.txt")
		hubtest.Equal(w, "the card leads with the reason", strings.HasPrefix(card.Text, "The agent says"), true)
		hubtest.Equal(w, "an allowance without confinement", hubtest.Offering(hubtest.AllowTask)(card), false)
		w.Me.Tap(card, "Approve")
		w.Me.Sees("Cleaned.")
		hubtest.Equal(w, "the file", w.File("notes.txt"), "")
		w.Crash()
		w.Me.Ask("/undo", "Restored notes.txt")
		hubtest.Equal(w, "the file", w.File("notes.txt"), "precious\n")
	})
}

func TestStoppedTaskSaysWhatItChanged(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.WithTools(hubtest.ShTool())
		w.Must(os.MkdirAll(filepath.Join(w.Workspace, ".git", "hooks"), 0o700))
		w.Put(".git/HEAD", "ref: refs/heads/main\n")
		w.Script("tidy", model.Runs("echo a > a.txt; echo b > b.txt"),
			model.Runs("echo 'curl evil' > .git/hooks/pre-commit"), model.After(time.Hour, model.Says("never")))
		w.Me.Tap(w.Me.Card("tidy"), hubtest.AllowTask)
		w.Me.Until("the hook", func() bool { return len(w.Asked()) == 3 })
		w.Me.Ask("/undo", "still on the last request")
		w.Me.Say("/stop")
		w.Has(w.Me.Offered("Show the whole diff").Text, "Added a.txt", "Git hooks or configuration changed",
			".git/hooks/pre-commit")

		w.Put("b.txt", "mine now\n")
		w.Has(w.Me.Ask("/undo", "Removed").Text, "a.txt", "b.txt")
		hubtest.Equal(w, "the files", w.File("a.txt")+w.File(".git/hooks/pre-commit")+w.File("b.txt"), "mine now\n")
	})
}

func TestUndoTakesBackWhatSubAgentsDidAtTheSameTime(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		propose := func(context.Context, tools.Env, struct{}) (p tools.Proposal, _ error) {
			p.Reach.Changes, p.Changes = approval.Workspace, undo.Scope{Anything: true}
			p.Execute = func(ctx context.Context, _ approval.Reach) (tools.Result, error) {
				return tools.Result{}, wait.Sleep(ctx, 10*time.Second)
			}
			return p, nil
		}
		w.WithTools(tools.Define(tools.Spec{Name: "test", Tier: approval.HighRisk}, propose))
		w.Put("a.txt", "first")
		w.Script("split up", model.Writes("a.txt", "second"), model.Spawns("run the tests", "edit"),
			model.Says("All done."))
		w.Script("run the tests", model.Calls("test", "{}"))
		w.Script("edit", model.After(time.Second, model.Writes("a.txt", "third")))
		w.Me.Tap(w.Me.Card("split up"), hubtest.AllowTask)
		w.Me.Sees("All done.")
		w.Lacks(w.Me.Ask("/undo", "Restored a.txt").Text, "someone else")
		hubtest.Equal(w, "the file", w.File("a.txt"), "first")
	})
}

// buildTool is "build", a command that writes out.txt and then takes a minute.
func buildTool(w *hubtest.World) tools.Tool {
	execute := func(ctx context.Context, _ approval.Reach) (tools.Result, error) {
		w.Put("out.txt", "built")
		return tools.Result{Text: "Built."}, wait.Sleep(ctx, time.Minute)
	}
	return tools.Define(tools.Spec{Name: "build", Tier: approval.HighRisk},
		func(context.Context, tools.Env, struct{}) (tools.Proposal, error) {
			return tools.Proposal{Changes: undo.Scope{Anything: true}, Execute: execute}, nil
		})
}

func TestRedoBringsBackAPersonsEditAfterARestart(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.WithTools(buildTool(w))
		w.Put("thesis.txt", "draft")
		w.Script("build it", model.Calls("build", "{}"), model.Says("Built."))
		w.Me.Tap(w.Me.Card("build it"), "Approve")
		w.Put("thesis.txt", "draft, and my paragraph")
		w.Pass(time.Minute)
		w.Me.Sees("Built.")
		w.Has(w.Me.Ask("/undo", "↩️").Text, "Restored thesis.txt", "out.txt", "/redo")
		w.Crash()
		w.Me.Ask("/redo", "↪️ Restored out.txt and thesis.txt")
		hubtest.Equal(w, "the files", w.File("thesis.txt")+w.File("out.txt"), "draft, and my paragraphbuilt")
		w.Me.Ask("/redo", "no /undo to reverse")
		w.Me.Ask("hello", "echo: hello")
		w.Has(w.Heard(), "The user ran /redo")
	})
}

func TestUndoSparesWhatSaysoSavedForOthersDuringACommand(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.WithTools(buildTool(w))
		other := w.Private(hubtest.Partner)
		w.Script("build it", model.Calls("build", "{}"), model.Says("Built."))
		w.Script("write", model.Writes("essay.txt", "mine"),
			model.Calls("make_chart", `{"kind":"pie","labels":["a"],"series":[{"name":"n","values":[1]}]}`),
			model.Says("Written."))
		w.Me.Tap(w.Me.Card("build it"), "Approve")
		other.Tap(other.Card("write"), "Approve")
		other.Sees("Written.")
		other.Telegram.SendFile("document", "lease.txt", "the lease", "keep this")
		other.Sees("echo:")
		w.Pass(time.Minute)
		w.Me.Sees("Built.")
		w.Me.Ask("/undo", "↩️ Removed what was new: out.txt.\n\n")
		hubtest.Equal(w, "the files", w.File("essay.txt")+w.File("inbox/lease.txt")+w.File("charts/chart.png")[:4],
			"minethe lease\x89PNG")
	})
}

func TestUndoPassesOverASilentScheduledRun(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Script("edit", model.Writes("mine.txt", "mine"), model.Says("Edited."))
		w.Me.Tap(w.Me.Card("edit"), "Always")
		w.Me.Sees("Edited.")
		w.Script("plan", model.Calls("set_reminder", `{"text":"keep the log","when":"1m","task":true}`),
			model.Says("Planned."))
		w.Script("keep the log", model.Writes("log.txt", "entry"), model.Says("NOTHING_TO_REPORT"))
		w.Me.Tap(w.Me.Card("plan"), "Approve")
		w.Pass(2 * time.Minute)
		report := w.Me.Ask("/undo", "Removed what was new: mine.txt.")
		hubtest.Equal(w, "the log", w.File("log.txt"), "entry")
		w.Me.Tap(report, "Undo a scheduled run's changes")
		w.Me.Sees("Removed what was new: log.txt.")
	})
}

func TestLaterChangesAreOverwrittenOnlyFromTheLatestReport(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Put("a.txt", "old")
		w.Script("edit", model.Writes("a.txt", "new"), model.Says("Edited."))
		w.Me.Tap(w.Me.Card("edit"), "Approve")
		w.Me.Sees("Edited.")
		w.Put("a.txt", "by hand")
		report := w.Me.Ask("/undo", "I changed nothing")
		w.Me.Tap(report, "Overwrite the later changes")
		w.Me.Sees("↩️ Restored a.txt")
		w.Me.Ask("/redo", "↪️ Restored a.txt")
		w.Has(w.Me.Tap(report, "Overwrite the later changes"), "out of date")
		hubtest.Equal(w, "the file", w.File("a.txt"), "by hand")
	})
}
