package card_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

func TestLongCardComesWithItsFile(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("edit",
			model.Writes("big.txt",
				"\u202egnp.exe\n"+strings.Repeat("a line of the new file\n", 400)+"the last line\n"))
		card := w.Me.Card("edit")
		w.Has(card.Text, "Read the file above")
		w.Has(w.Me.Messages()[0].Content, "+the last line")
		w.Lacks(card.Text+w.Me.Messages()[0].Content, "\u202e")
		w.Me.Tap(card, "Approve")
		w.Me.Rests()
	})
}

func TestCardIsWithheldWithoutItsFile(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Telegram.FailNext("sendDocument", telegramtest.BadRequest("not enough rights to send documents to the chat"))
		w.Script("edit", model.Writes("big.txt", strings.Repeat("a line of the new file\n", 400)))
		w.Me.Ask("edit", "that request did not run")
		w.Me.Rests()
		w.Lacks(w.Me.Text(), "big.txt")
		w.Me.Ask("never mind", "echo: never mind")
		w.Has(w.Heard(), "Not run")
	})
}

func TestACardSpellsOutWhatAPlatformWouldDrop(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("edit", model.Writes("run.sh", "echo hi \u030a# ; touch x\n\tindented\n"))
		w.Has(w.Me.Card("edit").Text, "+echo hi ⟨U+030A⟩# ; touch x\n+⇥   indented")
	})
}

func TestInAGroupAnswersReplyAndCardsNotifyTheAsker(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		asker := w.Room().As(hubtest.Partner)
		w.Script("pay up", model.Pays(), model.Says("Paid up."))
		var id string
		if w.Telegram != nil {
			id = asker.Mention("pay up")
		} else {
			id = asker.Post("pay up")
		}
		notified := func(m hubtest.Message) string {
			return strings.Trim(fmt.Sprint(m.Telegram.Mentions, m.Discord.Mentions), "[] ")
		}
		card := asker.Offered("Approve")
		hubtest.Equal(w, "whom the card notifies", notified(card), "2")
		asker.As(hubtest.Owner).Tap(card, "Approve")
		done := asker.Sees("Paid up.")
		hubtest.Equal(w, "whom the answer notifies", notified(done), "")
		for _, m := range []hubtest.Message{card, done} {
			hubtest.Equal(w, "what it replies to",
				m.Discord.ReplyTo+strings.TrimPrefix(fmt.Sprint(m.Telegram.ReplyTo), "0"), id)
		}
	})
}
