package intake_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

func TestDiscordPasteIsTheMessage(t *testing.T) {
	hubtest.OnDiscord(t, func(w *hubtest.World) {
		w.Me.Send("document", "message.txt", strings.Repeat("long ", 1000)+"question", "")
		w.Me.Sees("long question")
		hubtest.Equal(w, "the inbox", w.File("inbox/message.txt"), "")
	})
}

func TestSplitPasteIsOneMessage(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		paster, other := w.Group(0, hubtest.Owner), w.Group(0, hubtest.Partner)
		paster.Say("head " + strings.Repeat("x", 4070))
		other.Telegram.Say("small talk")
		w.Pass(900 * time.Millisecond)
		paster.Telegram.Say("and the question")
		paster.Sees("and the question")
		hubtest.Equal(w, "model calls", len(w.Asked()), 1)
		w.Has(w.LastRequest().Messages[0].Text, "head x", "and the question")
		w.Lacks(w.Heard(), "small talk")

		w.Me.Say(strings.Repeat("y", 4096))
		w.Me.Say("/stop")
		hubtest.Equal(w, "the chat at once", w.Me.Text(), "Stopped.\n")
	})
}

func TestAlbumAndForwardWaitForTheirPieces(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		photo := func() telegramtest.Fields {
			return telegramtest.Fields{"photo": []telegramtest.Fields{w.Telegram.File(hubtest.Picture())},
				"media_group_id": "9"}
		}
		for range 3 {
			w.Me.Telegram.Post(photo())
			w.Pass(time.Second)
		}
		w.Me.Sees("[Picture, saved")
		hubtest.Equal(w, "pictures", len(w.LastRequest().Messages[0].Images), 3)

		// Telegram sends the comment first, and both come in one batch.
		w.Stop()
		w.Me.Say("who is this")
		w.Me.Telegram.Post(hubtest.Forwarded(photo()))
		w.Start()
		w.Me.Rests()
		hubtest.Equal(w, "model calls", len(w.Asked()), 2)
		w.Has(w.Heard(), "who is this\n[Forwarded from Kim]\n[Picture, saved")
	})
}
