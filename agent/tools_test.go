package agent_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

func TestDeferredToolsStayOnceUnlocked(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", use(`search_tools {"query":"tides"}`, `search_tools {"query":"zzz"}`), use("change"))
		w.decide(true, "")
		first := w.requests[0]
		w.has(first.System, "- almanac: Tell the tides\n")
		w.want(!first.offers("almanac"), "it was offered before the search")
		w.equal(w.last().Tools[:len(first.Tools)], first.Tools)
		w.equal(w.last().Tools[len(first.Tools)].Name, "almanac")
		w.has(w.results()[1], "no tool matches")

		w.ask("next", use(`almanac {"text":"unsearched"}`))
		w.equal(w.requests[3].Tools, w.requests[2].Tools)
		w.has(w.acts, "almanac unsearched")
	})
}

func TestGroupsLoadWhenAskedAndCannotFloodARequest(t *testing.T) {
	test(t, func(w *world) {
		var served []tools.Tool
		var searches []string
		for i := range 100 {
			served = append(served, tools.Tool{Spec: tools.Spec{Name: fmt.Sprint("mcp_big_", i), Deferred: true}})
			searches = append(searches, fmt.Sprintf(`search_tools {"query":"mcp_big_%d"}`, i))
		}
		w.groups = []tools.Group{
			{Prefix: "mcp_big_", Load: func(context.Context) ([]tools.Tool, error) {
				w.act("load")
				return served, nil
			}},
			{Prefix: "mcp_down_", Load: func(context.Context) ([]tools.Tool, error) {
				return nil, errors.New("it is down")
			}},
		}
		w.ask("hello")
		w.equal(w.acts, "[]")
		w.ask("go", use(append(searches, "mcp_down_x")...))
		w.equal(len(w.last().Tools)-len(w.requests[0].Tools), 64)
		w.want(w.last().offers("mcp_big_99"), "the newest is not offered")
		w.has(w.results()[100], "it is down")
	})
}

func TestAFailedSearchSaysWhatToDoEvenIfAServerIsDown(t *testing.T) {
	test(t, func(w *world) {
		w.groups = []tools.Group{{Prefix: "mcp_down_", Load: func(context.Context) ([]tools.Tool, error) {
			w.act("load")
			return nil, errors.New("it is down")
		}}}
		w.ask("go", use(`search_tools {"query":"read_file, look"}`))
		w.equal(fmt.Sprint(w.results(), w.acts), "[Already callable: read_file, look] []")
		w.ask("go", use(`search_tools {"query":"zzz"}`))
		w.has(w.results()[1], "no tool matches", "- almanac", "Not searched: it is down")
	})
}

const delegate = `spawn_subagent {"task":"TASK"}`

func TestASubAgentWorksApartAndReturnsItsAnswer(t *testing.T) {
	test(t, func(w *world) {
		w.assignment.Private, w.settings.Persona = false, "PERSONA"
		w.ask("PARENT", use(`spawn_subagent {"task":"TASK","model":"test/small"}`),
			use(look("DETAIL", 0), "diary", delegate), say("FOUND"))
		child := w.requests[2]
		w.equal(w.models(), "[test/main test/small test/small test/main]")
		w.has(child.System+child.text(), "TASK", "DETAIL", "!PARENT", "!PERSONA", `no tool named "diary"`,
			`no tool named "spawn_subagent"`)
		w.equal(w.results(), "[FOUND]")
	})
}

func TestASubAgentsFailureIsAResult(t *testing.T) {
	type c struct {
		call, result string
		moves        []move
	}
	each(t, map[string]c{
		"no task":      {`spawn_subagent {"task":" "}`, "task is empty", nil},
		"no model":     {`spawn_subagent {"task":"x","model":"odd/one"}`, "no such provider", nil},
		"cut short":    {delegate, "HALF\n[Cut off", []move{reply(providers.Reply{Text: "HALF", Truncated: true})}},
		"refused":      {delegate, "refused the request", []move{refuse(providers.BadRequest)}},
		"thirty steps": {delegate, "all 30 steps without reaching an answer.]", busy(30, 30)},
	}, func(w *world, c c) {
		w.ask("go", append([]move{use(c.call)}, c.moves...)...)
		w.has(w.results(), c.result)
		w.ended(journal.Answered)
	})
}

func TestASubAgentsCardsSurviveRestarts(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", use(look("before", 0), w.sub("ONE", use(`change {"text":"one"}`), say("FIRST")),
			w.sub("TWO", use(`change {"text":"two"}`), say("SECOND"))))
		w.want(w.card().Child, "the card is not the sub-agent's")
		w.ok(w.resume())
		w.equal(len(w.cards), 2) // Each sub-agent has one, and a restart shows neither again.
		w.decide(true, "")
		w.crash = func(step agent.Step) bool { return !step.Child } // the answers are in, and the parent has not heard
		w.settle(false, "")
		w.equal(w.resume(), errCrash)
		w.ok(w.resume())
		w.equal(len(w.cards), 2)
		w.equal(w.acts, "[look before change one+]")
		w.equal(w.results(), "[before FIRST SECOND]")
		w.equal(len(w.requests), 6)
	})
}

func TestStopReachesASubAgent(t *testing.T) {
	cases := map[string]string{"working": `note {"then":"stop","seconds":60}`, "waiting": "change"}
	each(t, cases, func(w *world, call string) {
		err := w.try("go", use(delegate), use(call, `note {"text":"never"}`))
		w.want(errors.Is(err, agent.ErrStopped) == strings.Contains(call, "stop"), "%v", err)
		w.end(journal.Stopped)
		w.ask("again", use(delegate), say("FRESH"))
		w.has(w.results()[0], "interrupted")
		w.equal(w.results()[1], "FRESH")
		w.has(w.acts, "!never")
	})
}

// sub is a call that starts a sub-agent with a script of its own.
func (w *world) sub(brief string, moves ...move) string {
	if w.briefs == nil {
		w.briefs = map[string]*[]move{}
	}
	w.briefs[brief] = &moves
	return fmt.Sprintf(`spawn_subagent {"task":%q}`, brief)
}

func (w *world) runChild(child agent.SubAgent) {
	w.Helper()
	w.ok(w.agent().Run(w.Context(), w.child(child), w))
}

func TestSubAgentsWorkFourAtATime(t *testing.T) {
	test(t, func(w *world) {
		var calls []string
		for i := range 6 {
			calls = append(calls, w.sub(fmt.Sprint("TASK", i), after(func() {
				time.Sleep(time.Minute)
			}, say(fmt.Sprint("FOUND", i)))))
		}
		began := time.Now()
		w.ask("go", use(calls...))
		w.equal(time.Since(began), 2*time.Minute)
		w.equal(w.results(), "[FOUND0 FOUND1 FOUND2 FOUND3 FOUND4 FOUND5]")
	})
}

func TestTheHostRunsTheSubAgentsThatAStepLists(t *testing.T) {
	test(t, func(w *world) {
		runParent := func() { w.ok(w.agent().Run(w.Context(), w.assignment, w)) }
		w.inbox = []agent.Input{said("go")}
		w.script = []move{use(w.sub("ONE", use("change"), say("FIRST")), look("between", 0),
			w.sub("TWO", say("SECOND")), "note", w.sub("LATE"))}
		runParent()
		w.equal(w.spawned, "[{c/2.0 ONE } {c/2.2 TWO }]")
		w.runChild(w.spawned[0])
		w.runChild(w.spawned[1])
		w.runChild(w.spawned[1]) // It has ended, so nothing happens.
		w.settle(true, "")
		w.runChild(w.spawned[0])
		runParent()
		w.equal(w.spawned[2:], "[{c/2.4 LATE }]")
		w.runChild(w.spawned[2])
		w.ok(w.resume())
		w.has(w.results(), "FIRST between SECOND", "Done.")
		w.equal(len(w.requests), 6)
	})
}

func TestAnEndingClosesTheRunAndItsSubAgentsOnce(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", use(w.sub("ONE", use("change")), "note"))
		w.assignment.Ending = agent.Ending{Outcome: journal.Stopped, Why: "Sam did."}
		w.ask("UNREAD")
		w.ended(journal.Stopped, "Sam did.")
		w.has(w.record(), "interrupted", "Not run", "UNREAD")
		child, err := w.store.Log("c/2.0")
		w.ok(err)
		w.equal(child.Newest().Outcome, journal.Stopped)
		before := w.record()
		w.ok(w.resume())
		w.equal(w.record(), before)
	})
}
