package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/providers"
)

// fill is the percentage of the window that a request takes.
func (w *world) fill(r request) float64 {
	return float64(100*window.NewCounter().Estimate(r.model, r.Request)) / float64(w.window)
}

// chat has turns of 5% of a small window each, until done.
func (w *world) chat(done func() bool) {
	w.window = 20_000
	for !done() {
		w.want(len(w.requests) < 100, "it never happened")
		w.ask(fmt.Sprintf("TURN%02d %s", len(w.requests), filler(3950)))
	}
}

func (w *world) turns(n int) {
	n += len(w.requests)
	w.chat(func() bool { return len(w.requests) == n })
}

func (w *world) summarised() bool { return w.log().Summary != nil }

func TestCompactionBeginsPastFourFifths(t *testing.T) {
	test(t, func(w *world) {
		w.chat(w.summarised)
		n := len(w.requests)
		before, after := w.fill(w.requests[n-2]), w.fill(w.last())
		w.want(before > 75 && before <= 80 && after > 15 && after < 30, "the window went from %.0f%% to %.0f%%",
			before, after)
		w.has(w.last().Messages[0].Text, "GIST")
		w.equal(w.last().System, w.requests[0].System)
		w.equal(len(w.notices), 1)
		w.has(w.notices, "summarised")
		w.has(w.record(), "TURN00")
		w.want(len(w.log().Entries) < 15, "what the summary covers is still read")

		var summarised strings.Builder
		for _, r := range w.asides {
			summarised.WriteString(r.text())
			w.want(w.fill(r) < 60, "a page fills %.0f%% of the helper's window", w.fill(r))
		}
		for i := range n {
			turn := fmt.Sprintf("TURN%02d", i)
			w.want(strings.Contains(summarised.String(), turn) != strings.Contains(w.last().text(), turn),
				"%s must be summarised or kept", turn)
		}

		w.asides = nil
		w.chat(func() bool { return w.asides != nil })
		w.has(w.asides[0].text(), "GIST", "!TURN00")
	})
}

func TestCompactionOnRequest(t *testing.T) {
	test(t, func(w *world) {
		compact := func() {
			w.assignment.Compact = true
			w.ok(w.resume())
			w.assignment.Compact = false
		}
		compact()
		w.has(w.notices, "too little")
		w.turns(4)
		w.helper = refuse(providers.BadRequest)
		compact()
		w.ended(journal.Failed, "nothing was lost")
		w.helper = say("GIST")
		compact()
		w.ended(journal.Answered)
		w.equal(len(w.requests), 4)
		w.turns(3)
		w.has(w.last().text(), "GIST", "!TURN00")

		w.helper, w.asides = say("NEWER"), nil
		w.ask("go", use("summarize_context"), use("look"))
		w.has(w.last().text(), "NEWER", "!TURN04")
		w.equal(len(w.asides), 1)
	})
}

func TestAnOverflowCompactsOnce(t *testing.T) {
	test(t, func(w *world) {
		w.turns(4)
		w.ask("NOW", refuse(providers.Overflow))
		w.ended(journal.Answered)
		w.has(w.last().text(), "GIST", "NOW", "!TURN00")

		w.turns(4)
		w.asides = nil
		w.ask("AGAIN", times(2, refuse(providers.Overflow))...)
		w.ended(journal.Failed, "cannot fit")
		w.equal(len(w.asides), 1)
	})
}

func TestAFailedSummaryLosesNothingAndIsTriedAgain(t *testing.T) {
	each(t, map[string]move{"failed": refuse(providers.Overload), "empty": say(" ")}, func(w *world, bad move) {
		w.helper = bad
		w.chat(func() bool { return w.asides != nil })
		w.ended(journal.Answered)
		w.has(w.last().text(), "TURN00")
		w.equal(w.notices, "[]")
		w.helper = say("GIST")
		w.ask("next")
		w.has(w.last().text(), "GIST", "!TURN00")
	})
}

func TestTrimmingIsTheLastResort(t *testing.T) {
	test(t, func(w *world) {
		w.helper = refuse(providers.BadRequest)
		w.chat(w.summarised)
		n := len(w.requests)
		before, after := w.fill(w.requests[n-2]), w.fill(w.last())
		w.want(before > 90 && before <= 95 && after > 60 && after < 71, "the window went from %.0f%% to %.0f%%",
			before, after)
		w.has(w.last().Messages[0].Text, "dropped")
		w.has(w.last().Messages[1].Text, "TURN") // a whole turn comes first
		w.has(w.notices, "trimmed")
		w.has(w.record(), "TURN00")
	})
}

func TestTrimmingSparesThreeTurns(t *testing.T) {
	test(t, func(w *world) {
		w.window, w.helper = 20_000, refuse(providers.BadRequest)
		for _, turn := range []string{"ONE", "TWO", "THREE", "FOUR"} {
			w.ask(turn + filler(21_000))
		}
		w.has(w.last().text(), "!ONE", "TWO", "THREE", "FOUR")
	})
}

func TestTrimmingMakesRoomForWhatItCarriesAlong(t *testing.T) {
	test(t, func(w *world) {
		w.window, w.helper = 20_000, refuse(providers.BadRequest)
		w.ask("ONE", use(`load_skill {"text":"SKILL","size":12000}`))
		for _, turn := range []string{"TWO", "THREE", "FOUR"} {
			w.ask(turn + filler(22_000))
		}
		w.want(w.fill(w.last()) <= 95, "the request fills %.0f%%", w.fill(w.last()))
		w.has(w.last().text(), "SKILL", "FOUR")
	})
}

func TestOneHugeTurnShrinksAndKeepsWhatMatters(t *testing.T) {
	cases := map[string]move{"summarised": say("GIST"), "trimmed": refuse(providers.BadRequest)}
	each(t, cases, func(w *world, helper move) {
		w.window, w.helper, w.cfg.MaxIterations = 10_000, helper, 60
		moves := []move{use(`manage_todos {"todos":[{"text":"OLD"}]}`, `update_task_state {"findings":"FINDING"}`,
			`load_skill {"text":"SKILL","size":3000}`, `search_tools {"query":"almanac"}`),
			use(`manage_todos {"todos":[{"text":"TODO","status":"doing"}]}`)}
		for i := range 57 {
			moves = append(moves, use(look(fmt.Sprint("STEP", i, " "), 2000)))
		}
		w.ask("REQUEST", moves...)
		w.ended(journal.Answered)
		for _, r := range w.requests {
			w.want(w.fill(r) <= 95, "a request fills %.0f%%", w.fill(r))
		}
		w.has(w.last().text(), "REQUEST", "▸ TODO", "!OLD", "FINDING", "SKILL"+filler(2995), "!STEP0 ", "STEP56")
		w.want(len(w.notices) > 2 && w.last().offers("almanac") && w.last().MustAnswer,
			"the run lost its place after %v", w.notices)
	})
}

func TestOneHugeMessageIsShownInPart(t *testing.T) {
	test(t, func(w *world) {
		w.window = 10_000
		w.ask(filler(20_000)+"MIDDLE"+filler(80_000)+"QUESTION", use(`retrieve_tool_result {"id":"1","offset":20000}`))
		w.has(w.requests[0].text(), "QUESTION", "!MIDDLE", `retrieve_tool_result(id="1")`)
		w.has(w.results(), "MIDDLE")
	})
}

func TestNothingIsTrimmedForACallThatCannotBeMade(t *testing.T) {
	each(t, map[string]int{"window of 500": 500, "cap": 4000}, func(w *world, size int) {
		w.turns(4)
		w.window, w.cfg.DailyCap = size, new(0.0)
		w.ask("go")
		w.ended(journal.Failed, map[int]string{500: "window of 500", 4000: "cap"}[size])
		w.want(!w.summarised(), "the view was cut")
	})
}

func TestTodosAndFindingsHaveLimits(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", use(`manage_todos {"todos":[`+strings.Repeat(`{"text":"x"},`, 30)+`{"text":"x"}]}`,
			`manage_todos {"todos":[{"text":"x","status":"soon"}]}`,
			`update_task_state {"findings":"`+filler(4097)+`"}`))
		w.has(w.results(), "at most 30", "not one of", "at most 4096")
	})
}

func TestMeasureLeavesOutAReplyWhoseCallsAreOpen(t *testing.T) {
	test(t, func(w *world) {
		measure := func() int {
			tokens, err := w.agent().Measure(w.Context(), w.assignment, w.settings,
				providers.Info{Name: mainModel, Window: w.window})
			w.ok(err)
			return tokens
		}
		empty := measure()
		w.ask(filler(4000), use("change"))
		used := measure() - empty
		w.want(used == 1013 || used == 1014, "the message takes %d tokens", used) // Each count is rounded down.
	})
}

func TestAdviceAtTheEndOfARunReachesTheNext(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", use("change"))
		step, err := w.agent().Abandon(w.assignment,
			agent.Abandonment{Ending: agent.Ending{Outcome: journal.Failed}, Restored: true})
		w.ok(err)
		w.put(step)
		w.ask("next")
		w.has(w.last().text(), "interrupted", "restored from a backup", "tell the user.]\nnext")
	})
}
