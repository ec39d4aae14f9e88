package undo_test

import (
	"testing"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestUndoLeavesWhatWasEditedByHand(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Put("a.txt", "old")
		w.Script("edit", model.Writes("a.txt", "new"), model.Writes("b.txt", "new"), model.Says("Edited."))
		card := w.Me.Card("edit")
		w.Me.Tap(card, "Always")
		w.Me.Sees("Edited.")

		w.Script("more", model.Writes("c.txt", "new"), model.Says("Added."))
		w.Me.Ask("more", "Added.")
		w.Put("b.txt", "edited by hand")
		w.Put("c.txt", "edited by hand")
		w.Me.Tap(w.Me.Ask("/undo", "I changed nothing"), "Skip")
		w.Has(w.Me.Ask("/undo", "Restored a.txt").Text, "those changes stay: b.txt")
		hubtest.Equal(w, "the files", w.File("a.txt")+", "+w.File("b.txt"), "old, edited by hand")
		w.Me.Ask("/undo", "no file change")
		w.Me.Ask("hello", "echo: hello")
		w.Has(w.Heard(), "Restored a.txt")
	})
}
