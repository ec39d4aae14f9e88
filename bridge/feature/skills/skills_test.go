package skills_test

import (
	"strings"
	"testing"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestSkillsAreSavedRunAndTakenBack(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Env["SAYSO_SKILLS_DIR"], w.Policy, w.AutoApprove = w.TempDir(), approval.HighRisk, []string{"save_skill"}
		w.Restart()
		// index is the system prompt of a new request, which lists the skills.
		index := func() string {
			w.Me.Ask("hello", "echo: hello")
			return w.LastRequest().System
		}
		const skill = `{"name":"bill","description":"Bill a client","instructions":"Add up the hours."}`
		w.Script("Learn it", model.Calls("save_skill", skill), model.Says("Learnt."))
		learn := func() {
			w.Me.Say("Learn it")
			card := w.Me.CardWith("Add up the hours.")
			hubtest.Equal(w, "buttons", strings.Join(card.Labels, " "), "Approve Deny")
			w.Me.Tap(card, "Approve")
			w.Me.Rests()
			w.Has(index(), "- bill: ")
		}
		learn()
		w.Me.Ask("/undo", "bill/SKILL.md")
		w.Lacks(index(), "bill")
		learn()

		w.PutIn(w.Env["SAYSO_SKILLS_DIR"], "deploy/SKILL.md",
			"---\ndescription: Ship\ndisable-model-invocation: true\n---\nShip $ARGUMENTS.")
		w.Script("Ship v2.", model.Says("Shipped."))
		w.Me.Ask("/skills deploy v2", "Shipped.")
		w.Me.Ask("/skills remove deploy", "did not save")
		list := w.Me.Ask("/skills", "saved by the agent")
		w.Has(list.Text, "only you can start it")
		w.Me.Tap(list, "Open 1: bill")
		w.Me.Tap(w.Me.Offered("Remove"), "Remove")
		w.Me.Tap(w.Me.Offered("Delete it"), "Delete it")
		w.Me.Until("the skill is gone", func() bool { return !strings.Contains(index(), "bill") })
	})
}
