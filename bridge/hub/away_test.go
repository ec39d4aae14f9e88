package hub_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

func TestSubAgentsWorkSideBySide(t *testing.T) {
	onBoth(t, func(w *world) {
		var tasks []string
		for i := range 5 {
			tasks = append(tasks, fmt.Sprint("study part ", i))
			w.script(tasks[i], slow(20*time.Second, answer(fmt.Sprint("finding ", i))))
		}
		w.script("research", spawn(tasks...))
		w.script("and be brief", answer("In brief."))
		began := time.Now()
		w.me.say("research")
		progress := w.me.sees("↳ study part 3")
		w.has(progress.text, tasks[:4]...)
		w.lacks(progress.text, tasks[4])
		w.me.ask("and be brief", "when the sub-agents have reported")
		equal(w, "acknowledged at once", time.Since(began) < 10*time.Second, true)
		w.has(w.me.ask("/status", "Working for").text, tasks[:4]...)

		w.me.sees("In brief.")
		equal(w, "rounds of sub-agents", time.Since(began)/(20*time.Second), 2)
		w.has(w.heard(), "finding 0", "finding 4")
		w.has(w.me.sees("5 tool calls").text, "7.7k tokens") // of seven model calls
		w.lacks(w.me.text(), "finding")
		w.me.rests()
	})
}

func TestEachSubAgentHasItsOwnCard(t *testing.T) {
	onBoth(t, func(w *world) {
		w.script("split up", spawn("the left half", "the right half"), answer("Both done."))
		w.script("the left half", write("left.txt", "L"))
		w.script("the right half", slow(5*time.Second, write("right.txt", "R")))
		w.me.say("split up")
		w.has(w.me.sees("↳ the right half").text, "↳ the left half\n› Waiting for you")
		left, right := w.me.cardWith("left.txt"), w.me.cardWith("right.txt")
		w.has(left.text, "Asked by a sub-agent: the left half")
		w.has(right.text, "Asked by a sub-agent: the right half")
		pass(5 * time.Second)
		w.crash()
		w.me.tap(right, "Approve")
		w.me.until("the right file, while the left card waits", func() bool { return w.file("right.txt") == "R" })
		w.me.tap(left, "Deny")
		w.me.sees("Both done.")
		equal(w, "the left file", w.file("left.txt"), "")
		w.me.rests()
	})
}

func TestReplyReachesTheCardThatItIsTo(t *testing.T) {
	onBoth(t, func(w *world) {
		w.script("split up", spawn("pick a colour", "pay up"), answer("Both done."))
		w.script("pick a colour", calls("ask_user", `{"question":"Which colour?"}`))
		w.script("pay up", slow(5*time.Second, pay()))
		newer := w.me.card("split up")
		pass(time.Second)
		w.me.reply(w.me.sees("Which colour?"), "teal")
		w.has(w.me.sees("💬").text, "teal")
		equal(w, "the note", w.me.tap(newer, "Approve"), "")
		w.me.sees("Both done.")
		equal(w, "payments", w.paid.Load(), 1)
	})
}

func TestStopReachesAllSubAgents(t *testing.T) {
	onBoth(t, func(w *world) {
		w.script("split up", spawn("pay up", "think", "think"))
		w.script("pay up", pay())
		w.script("think", slow(time.Minute, pay()))
		card := w.me.card("split up")
		w.me.ask("/stop", "Stopped.")
		w.has(w.me.tap(card, "Approve"), "already answered")
		w.me.rests()
		w.me.rests()
		working, queued := w.bridge.Runs()
		equal(w, "runs", working+queued, 0)
		equal(w, "model calls", len(w.asked()), 4)
		w.me.ask("hello", "echo: hello")
	})
}

func TestSubAgentsNeedNoSecondSlot(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.cfg.MaxRuns = 1
		w.restart()
		w.script("split up", spawn("one", "two"), answer("Both done."))
		w.me.ask("split up", "Both done.")
	})
}

func TestChatIsIdleWhileAToolWaitsForAnAnswer(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.withTools(tools.Simple(tools.Spec{Name: "book", Tier: approval.LowRisk}, "Book", nil, func(ctx context.Context, env tools.Env, _ struct{}) (tools.Result, error) {
			seat, err := env.Ask(ctx, tools.Question{Text: "Which seat?"})
			return tools.Result{Text: "Booked " + seat}, cmp.Or(err, wait.Sleep(ctx, 5*time.Second))
		}))
		w.script("book it", calls("book", "{}"))
		w.me.ask("book it", "Which seat?")
		ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
		defer cancel()
		must(w.T, w.bridge.Idle(ctx))
		w.me.say("12A")
		w.me.offered("Stop")
		w.me.sees("echo: Booked 12A")
		w.me.rests()
	})
}

// withStuckTool adds the tool "stuck", which ignores its context for an hour. The test must let that pass.
func (w *world) withStuckTool() {
	w.script("hang", calls("stuck", "{}"))
	w.withTools(tools.Simple(tools.Spec{Name: "stuck", Tier: approval.LowRisk}, "Hang", nil, func(context.Context, tools.Env, struct{}) (tools.Result, error) {
		time.Sleep(time.Hour)
		return tools.Result{Text: "At last.", Notice: "At last."}, nil
	}))
}

func (w *world) within(limit time.Duration, what string, act func()) {
	w.Helper()
	began := time.Now()
	if act(); time.Since(began) > limit {
		w.Errorf("%s took %s", what, time.Since(began))
	}
}

func TestStopDoesNotWaitForATool(t *testing.T) {
	onBoth(t, func(w *world) {
		w.cfg.MaxRuns = 1
		w.withStuckTool()
		w.me.ask("hang", "Hang")
		w.within(1500*time.Millisecond, "/stop", func() { w.me.ask("/stop", "Stopped.") })
		w.within(4*time.Second, "the next answer", func() { w.me.ask("hello", "echo: hello") })
		w.has(w.heard(), "interrupted")
		pass(time.Hour)
		w.lacks(w.me.text(), "At last.")
		w.me.rests()
	})
}

func TestShutdownDoesNotWaitForATool(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.withStuckTool()
		w.me.ask("hang", "Hang")
		w.within(9*time.Second, "the shutdown", w.stop)
		w.start()
		w.me.sees("outcome is unknown")
		pass(time.Hour)
	})
}

// hangingModels never says whether it has the model "acme/typo".
type hangingModels struct{ *models }

func (m hangingModels) Open(ctx context.Context, name string) (providers.Model, providers.Info, error) {
	if name == "acme/typo" {
		<-ctx.Done()
		return nil, providers.Info{}, ctx.Err()
	}
	return m.models.Open(ctx, name)
}

func TestStopDoesNotWaitForACommand(t *testing.T) {
	onBoth(t, func(w *world) {
		w.cfg.Models = hangingModels{w.models}
		w.restart()
		w.script("think", slow(10*time.Second, pay()))
		w.me.say("think")
		w.me.say("/model acme/typo")
		w.me.say("and another thing")
		w.within(1500*time.Millisecond, "/stop", func() { w.me.ask("/stop", "Stopped.") })
		w.me.rests()
		equal(w, "model calls", len(w.asked()), 1)
		w.me.ask("hello", "echo: hello")
		equal(w, "the model", w.lastRequest().Messages[1].Text, "and another thing")
	})
}

// withProfiles restarts with the profile "reader", which has one tool, and a broken one.
func (w *world) withProfiles() {
	w.profiles = w.TempDir()
	must(w.T, os.WriteFile(filepath.Join(w.profiles, "reader.md"), []byte("---\ndescription: Only reads\nmodel: acme/blind\ntools: read_file\n---\nQuote your sources."), 0o600))
	must(w.T, os.WriteFile(filepath.Join(w.profiles, "typo.md"), []byte("---\ntool: read_file\n---\n"), 0o600))
	w.restart()
}

func (w *world) ranAsReader(cue string, want bool) {
	w.Helper()
	req := w.requestFor(cue)
	equal(w, "the profile's tools, for "+cue, !slices.ContainsFunc(req.Tools, func(t providers.ToolSpec) bool { return t.Name == "write_file" }), want)
	if want {
		w.has(req.System, "Quote your sources.")
	}
}

func TestChatPicksAProfile(t *testing.T) {
	onBoth(t, func(w *world) {
		w.withProfiles()
		w.me.ask("/agent nobody", "no such profile")
		menu := w.me.ask("/agent", "Only reads")
		w.has(menu.text, "Skipped: typo.md: tool")
		w.me.tap(menu, "reader")
		w.crash()
		w.has(w.me.ask("/status", "Idle").text, "Agent: reader", "acme/blind")
		w.script("pay up", pay())
		w.me.ask("pay up", "no tool named")
		w.ranAsReader("pay up", true)

		must(w.T, os.Remove(filepath.Join(w.profiles, "reader.md")))
		w.me.ask("hello", "pick another /agent")
		w.me.ask("/agent none", "no profile now")
		w.me.card("pay up")
	})
}

func TestTheOperatorsProfileCannotBeLeft(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.cfg.Profile = "reader"
		w.withProfiles()
		w.me.ask("/agent none", "back on reader")
		w.me.ask("/status", "Agent: reader")
	})
}

func TestAProfilesNameMayBeInAnyCase(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.withProfiles()
		w.script("later", calls("set_reminder", `{"text":"read the news","when":"5m","agent":"Reader"}`))
		w.has(w.me.card("later").text, "As the agent Reader")
	})
}

func TestScheduleAndTriggerNameAProfile(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.withProfiles()
		w.script("wrong", calls("set_reminder", `{"text":"look","when":"5m","agent":"nobody"}`))
		w.me.ask("wrong", "no agent profile named")
		w.script("later", calls("set_reminder", `{"text":"read the news","when":"5m","agent":"reader"}`), answer("Scheduled."))
		card := w.me.card("later")
		w.has(card.text, "As the agent reader")
		w.me.tap(card, "Approve")
		w.me.sees("Scheduled.")
		w.hook(w.newTrigger(`{"name":"ci","prompt":"read the log","agent":"reader"}`), "")
		pass(6 * time.Minute)
		w.ranAsReader("read the news", true)
		w.ranAsReader("read the log", true)
		w.me.ask("hello", "echo: hello")
		w.ranAsReader("hello", false)
	})
}
