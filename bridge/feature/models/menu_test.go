package models_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/providers"
)

func TestModelMenuWithLongNames(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		long := "acme/" + strings.Repeat("x", 95)
		w.Relist(func(list []providers.Info) []providers.Info {
			for end := range strings.FieldsSeq("a b c d e f g h") {
				list = append(list, providers.Info{Name: long + "-" + end, Window: 8000, Tools: true, Listed: true})
			}
			return append(list, providers.Info{Name: "acme/talker", Window: 8000, Listed: true})
		})
		w.Me.Tap(w.Me.Ask("/model", "Pick a provider"), "acme")
		w.Me.Tap(w.Me.Sees("Page 1 of 2"), "Older")
		menu := w.Me.Sees("Page 2 of 2")
		w.Lacks(strings.Join(menu.Labels, " "), "talker")

		w.Relist(func(list []providers.Info) []providers.Info { slices.Reverse(list); return list })
		w.Me.Tap(menu, "x-h")
		w.Me.Sees("Model: " + long + "-h")
		w.Relist(func(list []providers.Info) []providers.Info { return slices.Delete(list, 2, 3) })
		w.Me.Tap(menu, "x-g")
		w.Me.Sees("out of date")
		w.Me.Ask("/model acme/talker", "cannot use tools")
		if w.Discord != nil {
			hubtest.Equal(w, "suggestions", strings.Join(w.Me.Discord.Suggest("model", "blin"), " "), "acme/blind")
			hubtest.Equal(w, "a stranger's suggestions", len(w.Discord.DM("3").Suggest("model", "blin")), 0)
		}
	})
}
