package agent_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

func (w *world) withConfinement() { w.cfg.Confinement = func() error { return nil } }

// takeBack undoes the run, and says what that did.
func (w *world) takeBack() string {
	outcome, err := w.cfg.Undo.Move(w.Context(),
		undo.Request{Chat: w.assignment.Chat, Folders: []string{w.assignment.Workspace}})
	w.ok(err)
	return outcome.Text
}

func TestWhatACommandDidCanBeUndoneHoweverItEnded(t *testing.T) {
	each(t, map[string]func(*world){
		"finished": func(w *world) { w.ask("go", use(`command {"text":"made"}`)) },
		"stopped": func(w *world) {
			w.equal(w.try("go", use(`command {"text":"made","then":"stop","seconds":9}`)), agent.ErrStopped)
			w.assignment.Ending.Outcome = journal.Stopped
			w.ok(w.resume())
		},
		"crashed": func(w *world) {
			w.crash = records(journal.Finished)
			w.equal(w.try("go", use(`command {"text":"made"}`)), errCrash)
			w.ok(w.resume())
		},
	}, func(w *world, play func(*world)) {
		w.withConfinement()
		w.settings.Gate.Task = true
		play(w)
		w.equal(w.acts, "[command made]") // It ran once, and without the rights of an approved call.
		w.equal(w.read("made"), "x")
		w.takeBack()
		w.equal(w.read("made"), "")
	})
}

func TestAnAllowanceNeedsACheckpointAndConfinement(t *testing.T) {
	type c struct {
		spoil     func(*world)
		uncovered string
		cards     int
	}
	each(t, map[string]c{
		"no checkpoint":  {func(w *world) { w.cfg.Undo = undo.Open("", undo.Released{}) }, "/undo cannot", 2},
		"no confinement": {func(w *world) { w.cfg.Confinement = func() error { return errCrash } }, "!/undo", 1},
	}, func(w *world, c c) {
		w.withConfinement()
		w.ask("go", use(`command {"text":"a"}`), use(`command {"text":"b"}`))
		w.want(w.waiting().Task, "no allowance is offered")
		c.spoil(w)
		w.settings.Gate.Task = true
		w.decide(true, "")
		for range c.cards {
			w.want(w.waiting() != nil && !w.waiting().Task, "want a card with no allowance, got %+v",
				w.waiting())
			w.has(w.waiting().Uncovered, c.uncovered)
			w.decide(true, "")
		}
		w.equal(w.acts, "[command a+ command b+]")
	})
}

func TestTheCommandOnWhichATaskIsAllowedKeepsToTheAllowance(t *testing.T) {
	test(t, func(w *world) {
		w.withConfinement()
		w.ask("go", use(`command {"text":"a"}`), use(`command {"text":"b"}`), use(`command {"text":"c"}`))
		w.decide(true, "")
		w.settings.Gate.Task = true
		w.decide(true, "")
		w.equal(w.acts, "[command a+ command b command c]")
		w.equal(w.takeBack(), "Removed what was new: a, b and c.")
	})
}

func TestCommandsThatRunUnaskedWithoutACheckpointSaySoOnce(t *testing.T) {
	test(t, func(w *world) {
		w.cfg.Undo, w.settings.Gate.Policy = undo.Open("", undo.Released{}), approval.HighRisk
		w.ask("go", use(`command {"text":"a"}`, `command {"text":"b"}`))
		w.equal([]int{len(w.acts), len(w.notices)}, "[2 1]")
		w.has(w.notices, "/undo cannot")
	})
}

func TestACommandThatNamesWhatHasNoCopyGetsACardOfItsOwn(t *testing.T) {
	type c struct {
		gate approval.Gate
		asks bool
	}
	each(t, map[string]c{
		"allowed task": {approval.Gate{Policy: approval.LowRisk, Task: true}, true},
		"granted":      {approval.Gate{Policy: approval.LowRisk, Standing: []string{"command"}}, false},
		"high-risk":    {approval.Gate{Policy: approval.HighRisk}, false},
	}, func(w *world, c c) {
		w.withConfinement()
		w.ok(os.Mkdir(filepath.Join(w.assignment.Workspace, "node_modules"), 0o700))
		w.settings.Gate = c.gate
		w.ask("go", use(`command {"text":"a"}`), use(`command {"text":"node_modules/b"}`))
		if c.asks {
			w.equal(w.acts, "[command a]")
			w.has(w.waiting().Uncovered, "/undo could not bring back node_modules/")
			w.decide(true, "")
			// The tap gives it no more than the allowance's rights.
			w.equal(w.acts, "[command a command node_modules/b]")
		}
		w.equal([]int{len(w.acts), len(w.notices)}, "[2 0]")
	})
}

func TestTheFileChangesOfOneReplyShareACard(t *testing.T) {
	edit := func(from, to string) string {
		return fmt.Sprintf(`edit_file {"path":"a","old_string":%q,"new_string":%q}`, from, to)
	}
	changes := use(`write_file {"path":"a","content":"one"}`, edit("one", "two"), edit("two", "three"),
		`write_file {"path":"b","content":"B"}`,
		`judged {"text":"x"}`, `write_file {"path":"c","content":"C"}`)
	test(t, func(w *world) {
		w.helper = say("read-only")
		w.ask("go", changes)
		w.equal([]int{len(w.card().Entries), len(w.asides)}, "[4 0]")
		w.write("b", "by a person")
		w.decide(true, "")
		w.want(w.read("a") == "three" && w.waiting().Renewed && len(w.card().Entries) == 1,
			"a is %q, and the card %+v", w.read("a"), w.card())
		w.decide(false, "")
		w.decide(true, "")
		w.equal(w.read("b")+w.read("c"), "by a personC")
		w.equal(w.takeBack(), "Removed what was new: a and c.")
	})
}

func TestACardsCallsWaitUntilAllAreDecided(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", use(`write_file {"path":"a","content":"A"}`, `write_file {"path":"b","content":"B"}`))
		both := w.card().Entries
		w.open[0].Entries = both[:1]
		w.decide(true, "")
		w.equal(w.read("a"), "")
		_, err := w.agent().Decide("c", []string{both[0].Call}, journal.Decision{}, "")
		w.has(err, "does not wait")
		w.open = []agent.Step{{Conversation: "c", Entries: both[1:]}}
		w.decide(false, "")
		w.equal(w.read("a")+w.read("b"), "A")
	})
}

func TestAFoldersGuideIsReadOncePerRun(t *testing.T) {
	test(t, func(w *world) {
		w.write("AGENTS.md", "\uFEFFTOP\r\n"+filler(100_000))
		w.ask("go", use(`write_file {"path":"AGENTS.md","content":"REWRITTEN"}`))
		w.decide(true, "")
		w.has(w.last().System, ":\nTOP\nword", "!REWRITTEN")
		w.want(len(w.last().System) < 18<<10, "the prompt has %d bytes", len(w.last().System))
		w.ask("next")
		w.has(w.last().System, "REWRITTEN")

		outside := filepath.Join(w.TempDir(), "private")
		w.ok(os.WriteFile(outside, []byte("PRIVATE"), 0o600))
		w.ok(os.Mkdir(filepath.Join(w.assignment.Workspace, "site"), 0o700))
		w.ok(os.Symlink(outside, filepath.Join(w.assignment.Workspace, "site", "AGENTS.md")))
		w.settings.Folder = "site"
		w.ask("next")
		w.has(w.last().System, "site", "could not be read", "!PRIVATE", "!REWRITTEN")
	})
}

func TestOnlyOwnersGetReadPathsSecretsAndSkills(t *testing.T) {
	cases := map[string]agent.Assignment{"owner": {}, "member": {Member: true}, "guest": {Guest: true}}
	each(t, cases, func(w *world, assignment agent.Assignment) {
		logs := w.TempDir()
		w.ok(os.WriteFile(filepath.Join(logs, "log"), []byte("LOGWORD"), 0o600))
		w.extra = []tools.Tool{{Spec: tools.Spec{Name: "http_request"}}}
		w.assignment.Member, w.assignment.Guest = assignment.Member, assignment.Guest
		w.cfg.ReadPaths, w.cfg.SecretNames = []string{logs}, []string{"DEPLOY_TOKEN"}
		w.cfg.SkillIndex = func() string { return "SKILLLINE" }
		w.ask("go", use(fmt.Sprintf(`read_file {"path":%q}`, filepath.Join(logs, "log"))))
		not := map[bool]string{true: "!"}[assignment.Member || assignment.Guest]
		w.has(w.last().System, not+logs, not+"DEPLOY_TOKEN", not+"SKILLLINE", not+"spawn_subagent")
		w.has(w.results(), not+"LOGWORD")
		w.equal(w.last().offers("diary"), not == "")
		w.equal(w.last().offers("search_tools"), !assignment.Guest)
	})
}

func TestNoPartOfASecretLeavesTheAgent(t *testing.T) {
	test(t, func(w *world) {
		stream := func(_ context.Context, emit func(providers.Event)) (providers.Reply, error) {
			for _, kind := range []providers.EventKind{providers.ThinkingChunk, providers.TextChunk} {
				for _, c := range "a " + theKey + " is" {
					emit(providers.Event{Kind: kind, Text: string(c)})
				}
			}
			return providers.Reply{Text: theKey}, nil
		}
		atTheCut := strings.Repeat("x", 103) + theKey // A headline has 120 characters.
		w.settings.Persona = theKey
		w.ask(theKey, use(`change {"text":"`+atTheCut+`"}`, `manage_todos {"todos":[{"text":"`+theKey+`"}]}`), stream)
		card := *w.waiting()
		w.decide(true, theKey)
		var text string
		for _, e := range w.events {
			if e.Type == agent.TextChunk {
				text += e.Text
			}
		}
		w.equal(text, "a [secret] is")
		w.has(fmt.Sprint(card, w.events, w.audit, w.last().System, w.last().Messages, w.log().LastReply().Text),
			"!"+theKey[:6])
		w.equal(w.acts, "[change "+atTheCut+"+]")
	})
}

func TestACallStartsAfreshAfterASignIn(t *testing.T) {
	signedIn := false
	setUp := func(w *world, tier approval.Tier) {
		signedIn = false
		w.extra = []tools.Tool{tools.Simple(tools.Spec{Name: "remote", Tier: tier}, "Call", nil,
			func(context.Context, tools.Env, struct{}) (tools.Result, error) {
				if !signedIn {
					return tools.Result{}, fmt.Errorf("calling: %w",
						&tools.SignInError{Server: "crm", URL: "https://crm.example/LINK"})
				}
				return tools.Result{Text: "RAN"}, nil
			})}
	}
	cases := map[string]approval.Tier{"unasked": approval.ReadOnly, "approved": approval.HighRisk}
	each(t, cases, func(w *world, tier approval.Tier) {
		setUp(w, tier)
		if w.ask("go", use("remote", look("beside", 0))); tier == approval.HighRisk {
			w.decide(true, "")
		}
		w.equal(w.waiting().SignIn.URL, "https://crm.example/LINK")
		signedIn = true
		w.decide(true, "")
		w.equal(w.results(), "[RAN beside]")
		w.equal(w.acts, "[look beside]")
	})
	test(t, func(w *world) {
		setUp(w, approval.LowRisk)
		w.ask("go", use("remote"), use("remote"))
		w.settings.Gate.Policy = approval.ReadOnly
		w.decide(true, "")
		w.want(w.waiting() != nil && w.waiting().SignIn == nil, "a sign-in counted as an approval")
		w.settings.Gate.Policy = approval.LowRisk
		w.decide(false, "")
		w.decide(false, "")
		w.assignment.Unattended = true
		w.ask("go", use("remote"))
		w.has(w.results(), "did not sign in", "/mcp", "!LINK")
	})
}
