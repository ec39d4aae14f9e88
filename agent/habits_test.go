package agent_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

func TestACallWrittenAsTextGoesThroughTheGate(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", say("On it.\n<tool_call>\n"+
			`{"name":"change","arguments":{"text":7,"size":"3"}}`+"\n</tool_call>"))
		w.equal(w.acts, "[]")
		w.decide(true, "")
		w.equal(w.acts, "[change 7+]")
		w.equal(w.results(), "[7wo]")
		w.has(w.last().text(), "On it.", "!tool_call")
	})
}

func TestATextThatMayBeACallIsAskedForOnceMore(t *testing.T) {
	test(t, func(w *world) {
		fenced := say("```json\n" + `{"name":"look","arguments":{}}` + "\n```")
		w.ask("show me a call", fenced, fenced)
		w.ended(journal.Answered)
		w.has(w.last().text(), "written as text")
		w.has(w.log().LastReply().Text, "```json")
		w.equal(w.acts, "[]")
	})
}

func TestACallAsTextOnTheLastStepIsNoAnswer(t *testing.T) {
	test(t, func(w *world) {
		w.cfg.MaxIterations = 1
		for _, text := range []string{`<tool_call>[{"name":"look","arguments":{}}]</tool_call>`,
			`<tool_call>{"name":"look","argu</tool_call>`} {
			w.ask("go", say(text))
			w.ended(journal.Failed, "used all 1 steps")
		}
		w.equal(w.acts, "[]")
	})
}

func TestACutCallIsToldAndNeverRuns(t *testing.T) {
	cut := func(whole ...string) move {
		return reply(providers.Reply{Text: "Writing.", Calls: parse(whole...), Truncated: true,
			Cut: &providers.Call{Name: "note", Arguments: `{"te`}})
	}
	test(t, func(w *world) {
		w.ask("alone", cut())
		w.has(w.last().text(), "cut off", "note did not run")
		w.ask("beside another", cut(look("a", 0)))
		w.has(w.last().text(), "a\n[A call was cut off")
		w.ask("as text", reply(providers.Reply{Text: `<tool_call>{"name":"note","argu`, Truncated: true}))
		w.equal(strings.Count(w.last().text(), "cut off"), 3)
		w.ended(journal.Answered)
		w.ask("for ever", times(3, cut())...)
		w.ended(journal.Failed, "length limit")
		w.equal(w.acts, "[look a]")
	})
}

// picky refuses each request that holds BAD in a text or a picture.
func (w *world) picky(blame providers.Blame, otherwise ...move) []move {
	return times(100, func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error) {
		if strings.Contains(w.last().text()+strings.Join(w.pictures(), ""), "BAD") {
			return providers.Reply{}, &providers.Error{Kind: providers.BadRequest, Blame: blame, Message: "REASON"}
		}
		if len(otherwise) > 0 {
			next := otherwise[0]
			otherwise = otherwise[1:]
			return next(ctx, emit)
		}
		return say("Done.")(ctx, emit)
	})
}

func (w *world) pictures() (all []string) {
	for _, m := range w.last().Messages {
		for _, image := range m.Images {
			all = append(all, string(image.Data))
		}
	}
	return all
}

func TestOnlyARefusedPictureIsLeftOut(t *testing.T) {
	test(t, func(w *world) {
		send := func(pictures ...string) {
			w.inbox = []agent.Input{said("see")}
			for _, p := range pictures {
				w.inbox[0].Images = append(w.inbox[0].Images, providers.Image{Data: []byte(p)})
			}
			w.script = w.picky(providers.BlamePicture)
			w.ok(w.resume())
		}
		send("a", "BAD1", "b", "BAD2")
		w.has(w.notices, "refused 2 pictures,", "REASON")
		before := len(w.requests)
		send("c")
		w.equal(w.pictures(), "[a b c]")
		w.equal(len(w.requests), before+1)
		all, _ := w.usage()
		w.equal(len(all), len(w.requests))
	})
}

func TestOnlyARefusedResultIsLeftOut(t *testing.T) {
	cases := map[string]providers.Blame{"blamed": providers.BlameText, "unexplained": ""}
	each(t, cases, func(w *world, blame providers.Blame) {
		calls := slices.Repeat([]string{look("good", 0)}, 40)
		calls[27] = look("BAD", 0)
		w.ask("go", w.picky(blame, use(calls...))...)
		w.has(w.notices, "refused a result of look,")
		w.ask("next", w.picky(blame)...)
		w.ended(journal.Answered)
		w.equal(strings.Count(w.last().text(), "good"), 39)
	})
}

func TestARefusedMessageDoesNotSpoilTheNext(t *testing.T) {
	test(t, func(w *world) {
		w.ask("BAD", w.picky(providers.BlameText)...)
		w.ended(journal.Failed, "REASON")
		w.ask("fine", w.picky(providers.BlameText)...)
		w.ended(journal.Answered)
	})
}

func TestAPassingErrorIsNotBlamedOnAResult(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", use(look("KEPT", 0)), refuse(providers.BadRequest))
		w.ask("next")
		w.equal(fmt.Sprint(w.results(), w.notices), "[KEPT] []")
	})
}

func TestTheStartOfEachOfManyResultsIsSeen(t *testing.T) {
	each(t, map[string][2]int{"large": {100_000, 9000}, "small": {32_000, 2000}}, func(w *world, c [2]int) {
		w.window = c[0]
		var calls []string
		for i := range 200 {
			calls = append(calls, look(fmt.Sprintf("N%03d", i), c[1]))
		}
		w.ask("go", use(calls...), use(`retrieve_tool_result {"id":"3"}`))
		seen := w.requests[1].text()
		for i := range calls {
			w.has(seen, fmt.Sprintf("N%03dword", i), fmt.Sprintf(`(id="%d")`, i+3))
		}
		w.equal(len(w.results()[200]), c[1])
		w.equal(w.summaries, 0)
	})
}

func TestAMessageCarriesTheTimeAndZoneThatItWasSentIn(t *testing.T) {
	test(t, func(w *world) {
		w.inbox = []agent.Input{{Text: "late", Time: time.Date(2026, 3, 1, 20, 5, 0, 0, time.UTC)}}
		w.settings.Zone = "Asia/Tokyo"
		w.ask("now")
		w.settings.Zone = "Europe/Rome"
		w.ask("later")
		w.has(w.last().Messages[0].Text, "late", "Monday 2026-03-02 05:05 Asia/Tokyo")
		w.has(w.last().Messages[3].Text, "Saturday 2000-01-01 01:00 Europe/Rome")
	})
}

func TestASearchSaysThatThereAreMore(t *testing.T) {
	test(t, func(w *world) {
		var served []tools.Tool
		for i := range 9 {
			served = append(served, tools.Tool{Spec: tools.Spec{Name: fmt.Sprint("mcp_sea_", i), Deferred: true}})
		}
		w.groups = []tools.Group{{Prefix: "mcp_sea_",
			Load:         func(context.Context) ([]tools.Tool, error) { return served, nil },
			Instructions: func() string { return "SERVERRULE" }}}
		w.ask("go", use(`search_tools {"query":"sea"}`), use(`search_tools {"query":"mcp_sea_8"}`))
		w.has(w.results()[0], "1 more match", "mcp_sea_8", "SERVERRULE")
		w.equal(w.results()[1], "Now callable: mcp_sea_8")
	})
}

func TestMeasureCountsTheWholeRequest(t *testing.T) {
	test(t, func(w *world) {
		tokens, err := w.agent().Measure(w.Context(), w.assignment, w.settings,
			providers.Info{Name: mainModel, Window: w.window})
		w.ok(err)
		w.ask("hi")
		_, total := w.usage()
		w.want(tokens > 500 && total.Input-tokens < 20, "measured %d of %d tokens", tokens, total.Input)
	})
}

func TestAMissingOrUnwillingModelFallsBackAtOnce(t *testing.T) {
	cases := map[string]providers.Kind{"not found": providers.NotFound, "refusal": providers.Refusal}
	each(t, cases, func(w *world, kind providers.Kind) {
		w.ask("go", fail(&providers.Error{Kind: kind, Message: "REASON"}))
		w.ended(journal.Failed, "REASON")
		w.cfg.Fallbacks = []string{"test/spare"}
		w.ask("go", fail(&providers.Error{Kind: kind, Message: "REASON"}))
		w.equal(w.models(), "[test/main test/main test/spare]")
		w.has(w.notices, "test/spare takes over")
		w.ask("go", refuse(providers.Runaway))
		w.ended(journal.Failed, "did not stop")
	})
}

func TestALimitThatTheProviderNamesBecomesTheWindow(t *testing.T) {
	test(t, func(w *world) {
		for range 8 {
			w.ask(filler(6000))
		}
		before := len(w.requests)
		w.ask("go", fail(&providers.Error{Kind: providers.Overflow, Limit: 6000}), use(look("A", 30_000)))
		w.ended(journal.Answered)
		w.window = 6000
		for _, r := range slices.Concat(w.requests[before+1:], w.asides) {
			w.want(w.fill(r) <= 95, "a request has %.0f%% of the limit", w.fill(r))
		}
	})
}

func TestAReceiptSumsUpARunThroughASummary(t *testing.T) {
	test(t, func(w *world) {
		w.ask("earlier", use(look("", 5)))
		w.ask("go "+filler(9000), use(`look {"size":3000,"seconds":2}`, look("", 10)), use("summarize_context"),
			use(delegate), use(look("", 7)), say("FOUND"))
		receipts, err := w.store.Receipts(time.Time{})
		w.ok(err)
		child, run := receipts[1], receipts[2]
		w.equal(w.summaries, 1)
		w.equal([]any{run.Run, run.Outcome, run.Steps, run.Duration, run.Results["look"]},
			"[r answered 4 2000 {2 3010}]")
		w.equal([]any{child.Steps, child.Results}, "[2 map[look:{1 7}]]")
		all, _ := w.usage()
		for _, u := range all {
			w.want((u.SubAgent == child.SubAgent) == (u.Purpose == "sub-agent"), "whose call is %+v?", u)
		}
	})
}

func TestACallThatTheServerDroppedUnlocksTheDeferredTools(t *testing.T) {
	test(t, func(w *world) {
		dropped := reply(providers.Reply{Usage: providers.Usage{Input: 900, Output: 50}})
		w.ask("long ago")
		time.Sleep(time.Hour)
		w.requests = nil
		w.ask("when are the tides?", dropped, use("almanac"))
		w.want(!w.requests[0].offers("almanac") && w.requests[1].offers("almanac"), "the second request must offer it")
		w.equal(w.last().Tools, w.requests[1].Tools)
		w.ask("again", dropped, dropped)
		w.ended(journal.Failed, "does not exist")
	})
}

func TestTheThirdSameFailureBringsAdvice(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", times(10, use("read_file"))...)
		w.has(w.requests[2].text(), "!three times")
		w.has(w.requests[3].text(), "three times")
		w.equal(strings.Count(w.last().text(), "three times"), 1)
		w.has(w.last().text(), "different approach", "sum up")
	})
}

func TestAnEmptyReplyIsAskedForOnceMore(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", use("note"), say(""), say("NOTED"))
		w.ended(journal.Answered)
		w.has(w.last().text(), "reply was empty")
		w.equal(w.last().Tools, w.requests[0].Tools)
	})
}

func TestATemplatesMarksAreTakenOffAToolsName(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", use(`functions.note {"text":"a"}`, `note<|channel|>commentary {"text":"b"}`,
			`default_api.note {"text":"c"}`,
			`functions.note:3 {"text":"d"}`, `github.note {"text":"e"}`))
		w.equal(w.acts, "[note a note b note c note d]")
		w.has(w.results()[4], `no tool named "github.note"`)
	})
}

func TestTodosTakeTheUsualWordsForAStatus(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", use(`manage_todos {"todos":[{"text":"a","status":"completed"},`+
			`{"text":"b","status":"In_Progress"},{"text":"c"}]}`,
			`manage_todos {"todos":[{"text":"a","status":"odd"}]}`))
		w.equal(w.log().Memo(w.log().Last).Todos, "[{a done} {b doing} {c }]")
		w.has(w.results()[1], "not one of pending, doing, done")
	})
}

func TestANamedLimitEndsWhenTheServersWindowChanges(t *testing.T) {
	test(t, func(w *world) {
		running := w.agent()
		ask := func(moves ...move) {
			w.inbox, w.script = []agent.Input{said("go")}, moves
			w.ok(running.Run(w.Context(), w.assignment, w))
		}
		ask(fail(&providers.Error{Kind: providers.Overflow, Limit: 512}))
		ask()
		w.ended(journal.Failed, "window of 512 tokens")
		w.window = 32_000 // The user has loaded the model again, with more room.
		ask()
		w.ended(journal.Answered)
	})
}

func TestASkillThatIsTooLongForTheWindowCanBePagedThrough(t *testing.T) {
	test(t, func(w *world) {
		w.window = 32_000
		w.ask("go", use(`load_skill {"size":72000}`), use(`retrieve_tool_result {"id":"3","offset":60000}`))
		w.has(w.requests[1].text(), `retrieve_tool_result(id="3") with offset`)
		w.equal(len(w.results()[len(w.results())-1]), 12_000)
	})
}
