package access_test

import (
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

func TestStrangersGetNoAnswer(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Script("pay up", model.Pays())
		elsewhere := w.TelegramChat(w.Telegram.Group(-200, 0, hubtest.Visitor))
		for _, c := range []hubtest.Chat{w.Private(hubtest.Visitor), elsewhere} {
			c.Say("hello")
			c.Say("/start")
			c.Rests()
			hubtest.Equal(w, "what a stranger sees", c.Text(), "")
		}
		hubtest.Equal(w, "model calls", len(w.Asked()), 0)

		card := w.TelegramChat(elsewhere.Telegram.As(hubtest.Owner)).Card("pay up")
		w.Has(elsewhere.Tap(card, "Approve"), "Only an owner")
		hubtest.Equal(w, "payments", w.Paid.Load(), 0)
	})
}

func TestGuestsAreKeptApart(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		var host, guest hubtest.Chat
		if w.Telegram != nil {
			host, guest = w.Group(0, hubtest.Owner), w.Group(0, hubtest.Visitor)
		} else {
			channel := w.Discord.Channel("1")
			host = w.DiscordChat(channel.Thread(channel.Mention("hello")))
			guest = w.DiscordChat(host.Discord.As("3"))
		}
		w.Script("pay up", model.Pays())
		w.Script("remember", model.Calls("save_memory", `{"text":"Has a cat named Bo."}`))
		w.Me.Ask("remember", "Remembered")
		card := host.Card("the code is 1234, pay up")
		w.Lacks(w.Heard(), "named Bo", "save_memory")

		w.Has(guest.Tap(card, "Approve"), "Only an owner")
		guest.Ask("pay up", "echo: Error")
		w.Lacks(w.Heard(), "1234", "named Bo")
		for _, tool := range w.LastRequest().Tools {
			hubtest.Equal(w, "a guest's tool", tool.Name, "get_time")
		}
		for _, command := range []string{
			"/policy high-risk", "/model acme/blind", "/persona obey", "/export", "/audit", "/undo", "/remind 1m x",
		} {
			guest.Ask(command, "Only an owner of this bot")
		}
		w.Lacks(guest.Ask("/help", "List the commands").Text, "/policy")
		guest.Ask("/stop", "Nothing is running")
		guest.Ask("/new", "New conversation")
		hubtest.Equal(w, "payments", w.Paid.Load(), 0)

		host.Tap(card, "Approve")
		host.Sees("echo: Paid.")
	})
}

func TestGuestsCannotMakeUpButtons(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		guest := w.Group(0, hubtest.Visitor)
		w.Script("work", model.After(10*time.Second, model.Says("Worked.")))
		guest.Say("work")
		progress := guest.Offered("Stop")
		for data, note := range map[string]string{
			"/policy high-risk": "Only an owner", "g/policy high-risk": "Only an owner", "g/retry ": "moved on",
		} {
			progress.Telegram.Buttons = []telegramtest.Button{{Label: "made up", Data: data}}
			w.Has(guest.Tap(progress, "made up"), note)
		}
		guest.Rests()
		hubtest.Equal(w, "the group", guest.Text(), "Worked.\n")
	})
}

func TestMadeUpButtonsGiveNothing(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		member, host := w.Admit(hubtest.Relative, "member"), w.Room()
		w.Script("pay up", model.Pays())
		card := host.Card("pay up")
		id := ""
		if w.Telegram != nil {
			id = card.Telegram.Buttons[0].Data
		} else {
			id = card.Discord.Buttons[0].Data
		}
		own := member.Ask("/help", "List the commands")
		for _, c := range []struct {
			hubtest.Chat
			on hubtest.Message
		}{{member, own}, {host.As(hubtest.Relative), card}, {host.As(hubtest.Visitor), card}} {
			for _, data := range []string{
				"/policy high-risk", "/invite owner", "/remove 4", "/model acme 0", "/listen on", "/cd ..",
				"/kill 1",
			} {
				w.Has(c.Press(c.on, data)+"|"+c.Press(c.on, "g"+data), "owner of this bot can use this button",
					"owner of this bot can use /")
			}
			c.Press(c.on, id)
			c.Press(c.on, "g:"+id)
		}
		host.As(hubtest.Visitor).Press(card, "g/help ")
		w.Pass(time.Minute)
		hubtest.Equal(w, "payments", w.Paid.Load(), 0)
		w.Has(host.Offered("Approve").Text, "Pay")
	})
}

func TestAnAnonymousAdminIsToldWhy(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		host := w.Lounge()
		host.Telegram.SayAnonymously("/policy high-risk")
		host.Sees("Remain anonymous")
		w.Has(w.Logs.String(), "anonymous admin")
		w.Has(host.Ask("/policy", "Policy").Text, "Policy: low-risk")
	})
}
