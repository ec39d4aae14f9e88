package models_test

import (
	"testing"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestUsageShowsTheCostAndAChart(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Put("a.txt", "old")
		w.Script("edit", model.Writes("a.txt", "new"), model.Writes("b.txt", "new"), model.Says("Edited."))
		card := w.Me.Card("edit")
		w.Me.Tap(card, "Always")
		w.Me.Sees("Edited.")
		w.Has(w.Me.Ask("/usage", "Today").Text, "acme/large: 3.3k tokens · $0.013")
		hubtest.Equal(w, "the chart", w.Me.Receives("usage.png").Content[:4], "\x89PNG")
	})
}
