package agent_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/providers"
)

// cut writes 100 tokens of half an answer, and breaks off after do.
func cut(seen providers.Usage, do func()) move {
	return func(_ context.Context, emit func(providers.Event)) (providers.Reply, error) {
		emit(providers.Event{Text: "HALF" + filler(396)})
		do()
		return providers.Reply{Usage: seen}, &providers.Error{Kind: providers.Overload}
	}
}

// costly is a reply that costs $1.
func costly(text string, calls ...string) move {
	return reply(providers.Reply{Text: text, Calls: parse(calls...),
		Usage: providers.Usage{Input: 1000, Output: 499_500}})
}

func TestRetriesFollowTheKindOfError(t *testing.T) {
	type c struct {
		err   error
		calls int
		told  string
	}
	each(t, map[string]c{
		"rate limit":  {&providers.Error{Kind: providers.RateLimit}, 5, "limiting requests"},
		"overload":    {&providers.Error{Kind: providers.Overload}, 5, "not answering"},
		"long wait":   {&providers.Error{Kind: providers.RateLimit, RetryAfter: time.Hour}, 1, "Wait a little"},
		"auth":        {&providers.Error{Kind: providers.Auth, Setting: "TEST_API_KEY"}, 1, "Check TEST_API_KEY"},
		"quota":       {&providers.Error{Kind: providers.Quota}, 1, "Top up"},
		"bad request": {&providers.Error{Kind: providers.BadRequest, Message: "odd field"}, 1, "odd field"},
		"overflow":    {&providers.Error{Kind: providers.Overflow}, 2, "cannot fit"},
		"untyped":     {errors.New("odd"), 1, "cannot be used: odd"},
	}, func(w *world, c c) {
		w.ask("FIRST", times(9, fail(c.err))...)
		w.ended(journal.Failed, mainModel, c.told)
		w.equal(len(w.requests), c.calls)
		w.script = nil
		w.ok(w.resume()) // the Retry button
		w.ended(journal.Answered)
		w.has(w.last().text(), "FIRST")
	})
}

func TestRetryAfterIsHonoured(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", fail(&providers.Error{Kind: providers.RateLimit, RetryAfter: 42 * time.Second}))
		w.equal(w.requests[1].at.Sub(w.requests[0].at), 42*time.Second)
		w.ended(journal.Answered)
	})
}

func TestALocalServerThatIsDownIsTriedAgain(t *testing.T) {
	test(t, func(w *world) {
		w.down = 4
		w.ask("go")
		w.ended(journal.Answered)
		w.down = 5
		w.ask("go")
		w.ended(journal.Failed, "not answering")
		w.down, w.cfg.Fallbacks = 3, []string{"test/spare"}
		w.ask("go")
		w.equal(w.last().model, "test/spare")
	})
}

func TestACutStreamIsBilledAndNotStored(t *testing.T) {
	cases := map[string]providers.Usage{"no usage": {}, "the prompt's alone": {Input: 900, Output: 1}}
	each(t, cases, func(w *world, seen providers.Usage) {
		w.ask("go", cut(seen, func() {}))
		w.has(w.record(), "!HALF", "Done.")
		all, _ := w.usage()
		u := all[0]
		w.want(len(all) == 2 && u.Failed && u.Estimated && u.Input > 500 && u.Output == 100 && *u.Cost > 0,
			"%+v", all)
	})
}

func TestAStoppedCallIsBilled(t *testing.T) {
	test(t, func(w *world) {
		w.equal(w.try("go", cut(providers.Usage{}, func() { w.cancel(agent.ErrStopped) })), agent.ErrStopped)
		_, total := w.usage()
		w.want(total.Calls == 1 && total.Output == 100 && total.Cost != nil, "%+v", total)
	})
}

func TestFallbacksTakeOverForOneRun(t *testing.T) {
	test(t, func(w *world) {
		w.cfg.Fallbacks = []string{mainModel, "test/b", "test/c"}
		w.helper = say("read-only")
		w.ask("go", append(times(3, refuse(providers.Overload)), refuse(providers.Quota),
			use(`judged {"text":"x"}`, delegate))...)
		w.equal(w.models(), "[test/main test/main test/main test/b test/c test/c test/c]")
		w.equal(w.asides[0].model, "test/c")
		w.has(w.notices, "test/b takes over", "test/c takes over")

		w.ask("go", refuse(providers.Auth)) // no outage, so no fallback
		w.ended(journal.Failed, mainModel)
	})
}

func TestTheCapIsCheckedBeforeEveryCall(t *testing.T) {
	each(t, map[string][]move{
		"next step":  {costly("", "look")},
		"retry":      {cut(providers.Usage{Input: 1000, Output: 499_500}, func() {})},
		"classifier": {costly("", `judged {"text":"x"}`)},
		"summary":    {costly("", "summarize_context")},
		"sub-agent":  {costly("", `spawn_subagent {"task":"x"}`)},
	}, func(w *world, moves []move) {
		w.cfg.DailyCap, w.assignment.Unattended = new(1.0), true
		w.ask("go", moves...)
		w.ended(journal.Failed, "cap of $1.00")
		w.equal(len(w.requests)+len(w.asides), 1)

		w.settings.Model = "local/free"
		w.ask("go")
		w.ended(journal.Answered)

		w.settings.Model = mainModel
		time.Sleep(24 * time.Hour)
		w.ask("go")
		w.ended(journal.Answered)
	})
}

func TestUsageIsRecordedByPurpose(t *testing.T) {
	test(t, func(w *world) {
		w.cfg.Helper, w.helper = "test/helper", costly("read-only")
		w.ask("go", refuse(providers.Overload), costly("", `judged {"text":"x"}`, `spawn_subagent {"task":"x"}`),
			costly("child"),
			costly("", "summarize_context"), costly("done"))
		all, total := w.usage()
		var got []string
		for _, u := range all {
			got = append(got, fmt.Sprint(u.Run, " ", u.Purpose, " ", u.Model))
		}
		w.equal(got, []string{"r agent test/main", "r agent test/main", "r classifier test/helper",
			"r sub-agent test/main",
			"r agent test/main", "r summary test/helper", "r agent test/main"})
		w.equal(total, "3M tokens · $6.00")
	})
}

func TestOnlyPricedCallsShowAFigure(t *testing.T) {
	test(t, func(w *world) {
		w.settings.Model = "local/free"
		w.ask("go")
		_, total := w.usage()
		w.has(total, "!$")
		w.ask("ask test/paid", use(`spawn_subagent {"task":"x","model":"test/paid"}`), costly("child"))
		_, total = w.usage()
		w.has(total, "$1.00 + 3 unpriced")
	})
}

func TestReplayDataIsDroppedOnceItIsOfNoUse(t *testing.T) {
	test(t, func(w *world) {
		signed := func(data string, stale bool) move {
			return reply(providers.Reply{Calls: parse("look"), StaleReplay: stale,
				Replay: &providers.Replay{Model: w.settings.Model, Data: []byte(data)}})
		}
		replayed := func() (data []string) {
			for _, m := range w.last().Messages {
				if m.Replay != nil {
					data = append(data, string(m.Replay.Data))
				}
			}
			return data
		}
		w.ask("go", signed("1", false), signed("2", false))
		w.ask("after a restart")
		w.equal(replayed(), "[1 2]")
		w.ask("go", signed("3", true), signed("4", false))
		w.equal(replayed(), "[3 4]")
		w.settings.Model = "test/other"
		w.ask("go", signed("5", false))
		w.equal(replayed(), "[5]")
		w.settings.Model = mainModel
		w.ask("go", use("look"))
		w.equal(replayed(), "[]")
	})
}

func TestAnAnswerThatIsEmptyOrCutShortIsExplained(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", times(2, say(" \n"))...)
		w.ended(journal.Failed, "empty answer")
		w.ask("go", times(2, reply(providers.Reply{Truncated: true}))...)
		w.ended(journal.Failed, "length limit")
		w.ask("go", reply(providers.Reply{Text: "So far", Truncated: true}))
		w.ended(journal.Answered)
		w.has(w.notices, "length limit")
		_, total := w.usage()
		w.equal(total.Calls, 5)
	})
}

func TestProgressIsReported(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", use("look"))
		var types []agent.EventType
		for _, e := range w.events {
			types = append(types, e.Type)
		}
		w.equal(slices.Compact(types), "[model_call tool_start tool_end model_call text]")
	})
}
