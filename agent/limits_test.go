package agent_test

import (
	"testing"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/providers"
)

func TestEveryKindOfCallComesOutOfAnAllowance(t *testing.T) {
	each(t, map[string][]move{
		"next step": {costly("", "nothing")},
		"retry":     {cut(providers.Usage{Input: 1000, Output: 499_500}, func() {})},
		"fallback":  {refuse(providers.Quota), costly("", "nothing")},
	}, func(w *world, moves []move) {
		w.assignment.Member, w.cfg.Fallbacks = true, []string{"test/b"}
		w.cfg.Allowance = func(agent.Assignment) float64 { return 1 }
		w.ask("go", moves...)
		w.ended(journal.Failed, "allowance of $1.00 is used up", "midnight", "/people")
		w.equal(len(w.requests), len(moves))

		w.assignment.Compact = true
		w.ok(w.resume())
		w.equal(len(w.asides), 0)

		w.assignment.Compact, w.settings.Model = false, "local/free"
		w.ask("go")
		w.ended(journal.Answered)
	})
}

func TestAHostedModelWithoutAPriceCountsTowardsTheCap(t *testing.T) {
	test(t, func(w *world) {
		w.cfg.DailyCap, w.settings.Model = new(5.0), "unpriced/new"
		w.ask("go", costly("", "look"))
		w.ended(journal.Failed, "cap of $5.00")
		_, total := w.usage()
		w.want(total.Cost == nil && total.Assumed > 5, "got %+v", total)
	})
}

func TestTheModelCannotPickAnotherProviderForASubAgent(t *testing.T) {
	for _, c := range []struct {
		own, words, chosen string
		allowed            bool
	}{
		{"local/free", "go", "test/paid", false},
		{mainModel, "go", "unpriced/new", false},
		{mainModel, "go", "test/small", true},
		{mainModel, "go", "local/free", true},
		{"local/free", "ask test/paid", "test/paid", true},
	} {
		test(t, func(w *world) {
			w.settings.Model = c.own
			w.ask(c.words, use(`spawn_subagent {"task":"x","model":"`+c.chosen+`"}`))
			w.want((w.models()[1] == c.chosen) == c.allowed, "%+v: called %v", c, w.models())
		})
	}
}
