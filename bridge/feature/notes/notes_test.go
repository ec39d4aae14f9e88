package notes_test

import (
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestMemory(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("remember", model.Calls("save_memory", `{"text":"Has a cat named Bo."}`), model.Says("Noted."))
		w.Script("search", model.Calls("search_history", `{"query":"lighthouses"}`))
		w.Me.Ask("I like the lighthouse, remember", "Remembered: Has a cat named Bo.")
		w.Me.Ask("/new", "New conversation")
		w.Crash()
		w.Me.Ask("search", "I like the lighthouse")
		w.Has(w.LastRequest().System, "named Bo")

		if w.Telegram != nil {
			w.Private(hubtest.Partner).Ask("search", "Nothing matches")
			w.Group(0, hubtest.Owner).Ask("/memory", "notes are private")
		} else {
			w.DiscordChat(w.Discord.DM("2")).Ask("search", "Nothing matches")
			w.DiscordChat(w.Discord.Channel("1")).Ask("/memory", "notes are private")
		}
		w.Lacks(w.Heard(), "named Bo")

		w.Me.Tap(w.Me.Ask("/memory", "What I remember"), "Delete 1")
		w.Me.Sees("no notes")
		w.Me.Ask("hello", "echo: hello")
		w.Lacks(w.Heard(), "named Bo")
	})
}

func TestNotesAreShownOnceAndCorrectedByID(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		member := w.Admit(hubtest.Relative, "member")
		w.Script("remember", model.Calls("save_memory", `{"text":"Lives in Bern."}`),
			model.Calls("save_memory", `{"text":"Has a cat."}`), model.Says("Noted."))
		member.Ask("remember", "Noted.")
		hubtest.Equal(w, "lines about notes", member.Count("🧠"), 1)
		w.Has(member.Text(), "Lives in Bern. · Has a cat.")

		member.Ask("/new", "New conversation")
		w.Script("I moved",
			model.Calls("save_memory", `{"text":"Lives in Graz.","replaces":1}`, "delete_memory", `{"id":2}`),
			model.Says("Corrected."))
		member.Ask("I moved", "Corrected.")
		w.Has(w.LastRequest().System, "#1 Lives in Bern. (2027-03-12)")
		w.Lacks(member.Ask("/memory", "1 · Lives in Graz.").Text, "Bern", "cat")

		w.Me.Press(w.Me.Ask("/memory", "no notes"), "/forget 3")
		member.Ask("/memory", "Graz")
	})
}

func TestANoteOutlivesACompaction(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Script("remember", model.Calls("save_memory", `{"text":"Has a cat named Bo."}`), model.Says("Noted."))
		w.Me.Ask("remember", "Noted.")
		for _, word := range []string{"one", "two", "three", "four"} {
			w.Me.Ask(strings.Repeat("filler ", 200)+word, word)
		}
		w.Lacks(w.LastRequest().System, "named Bo") // it stands in the history, and would spoil the cache
		w.Me.Say("/compact")
		w.Me.Rests()
		w.Me.Ask("hello", "echo: hello")
		w.Has(w.LastRequest().System, "named Bo")
	})
}
