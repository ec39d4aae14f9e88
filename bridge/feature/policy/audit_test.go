package policy_test

import (
	"testing"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestAuditSaysWhoOrWhatApprovedEachAction(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Put("a.txt", "old")
		w.Script("edit", model.Writes("a.txt", "new"), model.Writes("b.txt", "new"), model.Says("Edited."))
		card := w.Me.Card("edit")
		w.Me.Tap(card, "Always")
		w.Me.Sees("Edited.")
		w.Has(w.Me.Ask("/audit", "Recent actions").Text, "a.txt", "approved by", "b.txt", "grant file changes")
	})
}
