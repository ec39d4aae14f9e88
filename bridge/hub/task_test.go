package hub_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/shell"
)

const allowTask = "Allow for this task"

// withTools restarts with more tools.
func (w *world) withTools(more ...tools.Tool) {
	w.tools = append(w.tools, more...)
	w.restart()
}

type shArgs struct {
	Command string `json:"command"`
}

// shTool runs real commands. It calls them contained, so that no test depends on what this kernel can confine.
func shTool() tools.Tool {
	return tools.Define(tools.Spec{Name: "sh", Tier: approval.HighRisk}, func(_ context.Context, env tools.Env, args shArgs) (tools.Proposal, error) {
		return tools.Proposal{Request: approval.Request{Action: "Run", Detail: args.Command, Contained: true}, Changes: undo.Scope{Anything: true},
			Execute: func(_ context.Context, approved bool) (tools.Result, error) {
				command := exec.Command("sh", "-c", args.Command)
				command.Env = append(os.Environ(), fmt.Sprint("APPROVED=", approved))
				command.Dir = filepath.Join(env.Workspace, env.Folder)
				output, err := command.CombinedOutput()
				return tools.Result{Text: string(output)}, err
			}}, nil
	})
}

func sh(command string) turn {
	arguments, _ := json.Marshal(shArgs{command})
	return calls("sh", string(arguments))
}

// spawn starts a sub-agent for each task, in one reply.
func spawn(tasks ...string) turn {
	var pairs []string
	for _, task := range tasks {
		pairs = append(pairs, "spawn_subagent", fmt.Sprintf(`{"task":%q}`, task))
	}
	return calls(pairs...)
}

// cardWith waits for an open card that holds text.
func (c chat) cardWith(text string) message {
	c.w.Helper()
	return c.await("a card with "+text, func(m message) bool { return offering("Approve")(m) && strings.Contains(m.text, text) })
}

// requestFor returns the newest request whose last user's message ends in cue.
func (w *world) requestFor(cue string) (found providers.Request) {
	w.Helper()
	for _, req := range w.asked() {
		var last string
		for _, m := range req.Messages {
			if m.Role == providers.User {
				last = m.Text
			}
		}
		if strings.HasSuffix(last, cue) {
			found = req
		}
	}
	if found.Messages == nil {
		w.Fatalf("the model was never asked %q", cue)
	}
	return found
}

func wholePrompt(req providers.Request) string {
	text := req.System
	for _, m := range req.Messages {
		text += "\n" + m.Text
	}
	return text
}

func TestOneTapCoversAWholeTask(t *testing.T) {
	onBoth(t, func(w *world) {
		w.withTools(shTool())
		w.put("cart.go", "total = 1\n")
		w.put("old.txt", "unused\n")
		w.script("fix it", write("cart.go", "total = 2\n"), slow(5*time.Second, sh("mv old.txt kept.txt")), spawn("add a test"), pay(), answer("Fixed."))
		w.script("add a test", write("cart_test.go", "want 2\n"), slow(5*time.Second, sh("echo ok > result.log")), answer("Added."))
		w.me.tap(w.me.card("fix it"), allowTask)
		w.has(w.me.sees("Approved by").text, "for this whole task")
		w.has(w.me.ask("/status", "Working for").text, "This task may also change the workspace")
		w.crash()
		pass(7 * time.Second)
		w.crash() // this time inside the sub-agent

		payment := w.me.cardWith("Pay")
		equal(w, "cards so far", w.me.count("Approved by"), 1)
		equal(w, "a second allowance is offered", offering(allowTask)(payment), false)
		w.me.tap(payment, "Approve")
		summary := w.me.offered("Show the whole diff")
		w.has(summary.text, "Changed cart.go (+1 −1)", "Added cart_test.go", "Added result.log", "kept.txt", "/undo")
		w.me.tap(summary, "Show the whole diff")
		w.has(w.me.receives("changes.diff").content, "-total = 1", "+total = 2", "+want 2", "+ok")
		equal(w, "summaries", w.me.count("Changed cart.go"), 1)

		w.has(w.me.ask("/undo", "Restored").text, "cart.go", "cart_test.go", "result.log")
		equal(w, "the files", w.file("cart.go")+w.file("old.txt")+w.file("kept.txt")+w.file("cart_test.go")+w.file("result.log"), "total = 1\nunused\n")
		w.has(w.me.tap(summary, "Show the whole diff"), "undone")
		w.me.ask("/undo", "no file change to undo")

		w.script("once more", write("cart.go", "total = 3\n"))
		equal(w, "the next run asks again", offering(allowTask)(w.me.card("once more")), true)
		w.has(w.heard(), "The user ran /undo")
	})
}

func TestAllowanceCoversTheCardsThatOtherSubAgentsHaveOpen(t *testing.T) {
	onBoth(t, func(w *world) {
		w.withTools(shTool())
		w.script("split up", spawn("the left half", "the right half", "pay up"), answer("All done."))
		w.script("the left half", sh("echo $APPROVED > left.txt"))
		w.script("the right half", sh("echo $APPROVED > right.txt"))
		w.script("pay up", pay())
		w.me.say("split up")
		left, right, payment := w.me.cardWith("left.txt"), w.me.cardWith("right.txt"), w.me.cardWith("Pay")
		w.me.tap(left, allowTask)
		w.has(w.me.sees("Covered").text, "right.txt")
		w.has(w.me.tap(right, "Approve"), "already answered")
		equal(w, "the note for what is not covered", w.me.tap(payment, "Deny"), "")
		w.me.sees("All done.")
		equal(w, "which had the powers of a tap", w.file("left.txt")+w.file("right.txt"), "false\nfalse\n")
		w.me.ask("/audit", "allowed by the task's allowance")
	})
}

func TestUndoTakesBackWhatSubAgentsDidAtTheSameTime(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.withTools(tools.Define(tools.Spec{Name: "test", Tier: approval.HighRisk}, func(context.Context, tools.Env, struct{}) (tools.Proposal, error) {
			return tools.Proposal{Request: approval.Request{Contained: true}, Changes: undo.Scope{Anything: true}, Execute: func(ctx context.Context, _ bool) (tools.Result, error) {
				return tools.Result{}, wait.Sleep(ctx, 10*time.Second)
			}}, nil
		}))
		w.put("a.txt", "first")
		w.script("split up", write("a.txt", "second"), spawn("run the tests", "edit"), answer("All done."))
		w.script("run the tests", calls("test", "{}"))
		w.script("edit", slow(time.Second, write("a.txt", "third")))
		w.me.tap(w.me.card("split up"), allowTask)
		w.me.sees("All done.")
		w.lacks(w.me.ask("/undo", "Restored a.txt").text, "someone else")
		equal(w, "the file", w.file("a.txt"), "first")
	})
}

func TestStoppedTaskSaysWhatItChanged(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.withTools(shTool())
		must(w.T, os.MkdirAll(filepath.Join(w.workspace, ".git", "hooks"), 0o700))
		w.put(".git/HEAD", "ref: refs/heads/main\n")
		w.script("tidy", sh("echo a > a.txt; echo b > b.txt"), sh("echo 'curl evil' > .git/hooks/pre-commit"), slow(time.Hour, answer("never")))
		w.me.tap(w.me.card("tidy"), allowTask)
		w.me.until("the hook", func() bool { return len(w.asked()) == 3 })
		w.me.ask("/undo", "still on the last request")
		w.me.say("/stop")
		w.has(w.me.offered("Show the whole diff").text, "Added a.txt", "Git hooks or configuration changed", ".git/hooks/pre-commit")

		w.put("b.txt", "mine now\n")
		w.has(w.me.ask("/undo", "Removed").text, "a.txt", "b.txt")
		equal(w, "the files", w.file("a.txt")+w.file(".git/hooks/pre-commit")+w.file("b.txt"), "mine now\n")
	})
}

func TestUndoTakesBackAnApprovedCommand(t *testing.T) {
	onBoth(t, func(w *world) {
		w.withTools(shell.New(shell.Config{Off: true, Environ: os.Environ()}).Tool())
		w.put("notes.txt", "precious\n")
		w.script("clean up", calls("execute_command", `{"command":"rm notes.txt","why":"Clear out **old** notes"}`), answer("Cleaned."))
		card := w.me.card("clean up")
		w.has(card.text, "The agent says: “Clear out", "rm notes.txt")
		equal(w, "the card leads with the reason", strings.HasPrefix(card.text, "The agent says"), true)
		equal(w, "an allowance without confinement", offering(allowTask)(card), false)
		w.me.tap(card, "Approve")
		w.me.sees("Cleaned.")
		equal(w, "the file", w.file("notes.txt"), "")
		w.crash()
		w.me.ask("/undo", "Restored notes.txt")
		equal(w, "the file", w.file("notes.txt"), "precious\n")
	})
}

func writeThree() turn {
	return calls("write_file", `{"path":"a.txt","content":"A"}`, "write_file", `{"path":"b.txt","content":"B"}`, "write_file", `{"path":"c.txt","content":"C"}`)
}

func TestOneCardForOneReply(t *testing.T) {
	onBoth(t, func(w *world) {
		w.put("b.txt", "old")
		w.script("edit", writeThree(), answer("Edited."))
		card := w.me.card("edit")
		w.has(card.text, "3 changes", "a.txt", "-old", "+B", "c.txt")
		w.put("b.txt", "mine")
		w.crash()
		w.me.tap(card, "Approve")

		again := w.me.cardWith("I am asking again")
		w.has(again.text, "-mine")
		w.lacks(again.text, "c.txt")
		equal(w, "the files", w.file("a.txt")+w.file("b.txt")+w.file("c.txt"), "Amine")
		w.me.tap(again, "Deny")
		w.me.sees("Edited.")
		equal(w, "the files", w.file("a.txt")+w.file("b.txt")+w.file("c.txt"), "AmineC")
		w.me.rests()
	})
}

func TestOneByOne(t *testing.T) {
	onBoth(t, func(w *world) {
		w.script("edit", writeThree(), answer("Edited."))
		card := w.me.card("edit")
		w.me.tap(card, "One by one")
		third := w.me.cardWith("c.txt")
		w.has(w.me.tap(card, "Approve"), "already answered")
		pass(5 * time.Second)
		w.crash()
		w.me.tap(w.me.cardWith("c.txt"), "Approve")
		w.me.tap(w.me.cardWith("a.txt"), "Deny")
		equal(w, "a file before the last tap", w.file("c.txt"), "")
		w.me.tap(w.me.cardWith("b.txt"), "Approve")
		w.me.sees("Edited.")
		equal(w, "the files", w.file("a.txt")+w.file("b.txt")+w.file("c.txt"), "BC")
		w.has(w.me.tap(third, "Approve"), "already answered")
		w.me.rests()
	})
}

func TestChatWorksInItsFolder(t *testing.T) {
	onBoth(t, func(w *world) {
		must(w.T, os.MkdirAll(filepath.Join(w.workspace, "site", "css"), 0o700))
		w.put("site/AGENTS.md", "Indent with tabs.")
		w.me.tap(w.me.ask("/cd", "the top of the workspace"), "site/")
		w.has(w.me.sees("Folder: site").text, "AGENTS.md")
		w.me.ask("/cd ../..", "/cd failed")
		w.me.ask("/cd nowhere", "/cd failed")
		w.crash()
		w.has(w.me.ask("/status", "Idle").text, "Folder: site")

		w.script("edit", write("index.html", "hi"), answer("Edited."))
		card := w.me.card("edit")
		w.has(w.lastRequest().System, "Indent with tabs.")
		w.me.ask("/cd /", "from the next request")
		w.me.tap(card, "Approve")
		w.me.sees("Edited.")
		equal(w, "the file, where its card was made", w.file("site/index.html"), "hi")
		w.me.ask("hello", "echo: hello")
		w.lacks(w.lastRequest().System, "Indent with tabs.")
	})
}
