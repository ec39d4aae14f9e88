package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/providers"
)

// busy makes n calls that go round distinct arguments.
func busy(n, distinct int) (moves []move) {
	for i := range n {
		moves = append(moves, use(look(fmt.Sprint(i%distinct), 0)))
	}
	return moves
}

func TestBudgetNoticesPressAndAreNeverStored(t *testing.T) {
	test(t, func(w *world) {
		w.cfg.MaxIterations = 20
		moves := busy(19, 19)
		moves[4] = use("change") // the count outlives a card and a restart
		w.ask("go", append(moves, reply(providers.Reply{Text: "ANSWER", Calls: parse("note")}))...)
		w.decide(true, "")
		w.equal(len(w.requests), 20)
		for i, r := range w.requests {
			switch step := i + 1; {
			case step >= 18:
				w.has(r.Notice, "final", "!consolidate")
			case step >= 14:
				w.has(r.Notice, "consolidate", "!final")
			default:
				w.equal(r.Notice, "")
			}
			w.equal(r.MustAnswer, i == 19)
		}
		w.ended(journal.Answered)
		w.has(w.acts, "!note")
		w.has(w.record(), "ANSWER", "!consolidate", "!final")
		w.ask("next")
		w.equal(w.last().Notice, "")
	})
}

func TestALastStepWithoutAnAnswerFails(t *testing.T) {
	test(t, func(w *world) {
		w.cfg.MaxIterations = 3
		w.ask("go", busy(9, 9)...)
		w.ended(journal.Failed, "all 3 steps")
		w.equal(len(w.acts), 2)
	})
}

func TestMeltdown(t *testing.T) {
	type c struct {
		advices int
		moves   []move
	}
	each(t, map[string]c{
		"nine equal calls":   {0, busy(9, 1)},
		"three in turn":      {1, busy(10, 3)},
		"four in turn":       {0, busy(30, 4)},
		"the window resets":  {1, busy(19, 1)},
		"and can fill again": {2, busy(20, 1)},
		"spelt differently": {1, times(2, use(`look {"text":"a","size":1}`, `look {"size":1,"text":"a"}`,
			`look { "text":"a", "size":1 }`,
			`look {"text":"\u0061","size":1}`, `look {"size": 1, "text": "a"}`))},
	}, func(w *world, c c) {
		w.ask("go", c.moves...)
		w.ask("next", use(look("0", 0)))
		w.equal(strings.Count(w.last().text(), "different approach"), c.advices)
	})
}
