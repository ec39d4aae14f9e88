package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/providers"
)

func reads(n, size int) (moves []move) {
	for i := range n {
		moves = append(moves, use(look(fmt.Sprintf("N%02d", i), size)))
	}
	return moves
}

// rewrites lists the requests that do not begin with the one before.
func (w *world) rewrites() (at []int) {
	for i, r := range w.requests[1:] {
		if !strings.HasPrefix(r.text(), w.requests[i].text()) {
			at = append(at, i+1)
		}
	}
	return at
}

func TestResultsStayWholeUntilABatch(t *testing.T) {
	type c struct {
		window   int
		volatile bool
		batches  string
	}
	each(t, map[string]c{
		"the budget":          {1_000_000, false, "[10 17]"},
		"a read-only disk":    {1_000_000, true, "[10 17]"},
		"a quarter of 64,000": {64_000, false, "[6 10 14 18]"},
	}, func(w *world, c c) {
		w.window, w.cfg.Volatile, w.cfg.KeepResults = c.window, c.volatile, 32_000
		w.ask("go", reads(20, 16_000)...)
		w.ask("next")
		w.equal(w.rewrites(), c.batches)
		w.has(w.last().text(), "N18word", "N19word", "!N02word")
		w.has(w.results()[0], map[bool]string{false: "retrieve_tool_result", true: "re-run look"}[c.volatile])
		w.has(w.record(), "!N02word")
		for i, r := range w.requests[:20] {
			warned := slices.ContainsFunc(r.Messages, func(m providers.Message) bool { return m.Volatile })
			w.want(warned == slices.Contains(w.rewrites(), i+1),
				"request %d is wrong about what the next will change", i)
		}
	})
}

func TestOnlyANewRunWithAColdCacheStartsWithABatch(t *testing.T) {
	test(t, func(w *world) {
		w.cfg.KeepResults = 32_000
		w.ask("go", append(reads(5, 16_000), use("almanac"), use("change"))...)
		time.Sleep(time.Hour)
		w.decide(true, "")
		w.ask("warm")
		w.equal(w.rewrites(), "[]")
		unlocks := func() (names []string) {
			for _, m := range w.last().Messages {
				names = append(names, m.Unlocks...)
			}
			return names
		}
		w.equal(unlocks(), "[almanac]")

		time.Sleep(time.Hour)
		w.ask("cold")
		w.ask("warm again")
		w.equal(len(w.rewrites()), 1)
		w.has(w.last().text(), "N04word", "!N02word")
		w.want(!w.last().offers("almanac") && unlocks() == nil, "the tool is still unlocked")
		w.ask("again", use("almanac"))
		w.equal(unlocks(), "[almanac]")
	})
}

func TestAResultsPicturesLeaveAndReturnWithIt(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", use(`snap {"text":"PIXELS"}`), use("look"), use(`retrieve_tool_result {"id":"3"}`))
		w.equal(len(w.requests[1].Messages[2].Images), 1)
		w.has(w.results()[0], "Pictures and", "offloaded")
		w.equal(w.pictures(), "[PIXELS]")

		w.cfg.KeepResults, w.requests, w.assignment.Conversation = 32_000, nil, "many"
		w.ask("go", times(20, use(`snap {"text":"x"}`))...)
		w.want(len(w.rewrites()) <= 3, "pictures left one by one, at %v", w.rewrites())
	})
}
