package conversation_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestChatPicksAProfile(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.WithProfiles()
		w.Me.Ask("/agent nobody", "no such profile")
		menu := w.Me.Ask("/agent", "Only reads")
		w.Has(menu.Text, "Skipped: typo.md: tool")
		w.Me.Tap(menu, "reader")
		w.Crash()
		w.Has(w.Me.Ask("/status", "Idle").Text, "Agent: reader", "acme/blind")
		w.Script("pay up", model.Pays())
		w.Me.Ask("pay up", "no tool named")
		w.RanAsReader("pay up", true)

		w.Must(os.Remove(filepath.Join(w.Profiles, "reader.md")))
		w.Me.Ask("hello", "pick another /agent")
		w.Me.Ask("/agent none", "no profile now")
		w.Me.Card("pay up")
	})
}

func TestTheOperatorsProfileCannotBeLeft(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Profile = "reader"
		w.WithProfiles()
		w.Me.Ask("/agent none", "back on reader")
		w.Me.Ask("/status", "Agent: reader")
	})
}
