package delivery_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

func TestOutageDelaysAnswersAndRefusalDropsOne(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Telegram.FailNext("sendMessage", &telegramtest.Fault{Drop: true},
			&telegramtest.Fault{Code: http.StatusBadGateway}, nil,
			&telegramtest.Fault{Code: http.StatusForbidden, Description: "Forbidden: bot was blocked by the user"})
		for _, text := range []string{"one", "two", "three"} {
			w.Me.Say(text)
		}
		w.Me.Rests()
		hubtest.Equal(w, "the chat", w.Me.Text(), "echo: one\necho: three\n")
		w.Has(w.Logs.String(), "refused for good")
		w.Lacks(w.Logs.String(), telegramtest.Token, "three")
	})
}

func TestWhatAFilterRefusesIsExplained(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Me.Act(func() { w.Telegram.Set(telegramtest.Settings{Filter: "darn"}) },
			func() { w.Discord.Set(discordtest.Settings{Filter: "darn"}) })
		w.Me.Ask("darn", "A message of mine was refused")
		w.Script("edit", model.Writes("a.txt", "darn"))
		w.Me.Ask("edit", "that request did not run")
		w.Me.Ask("/status", "Idle")
		w.Me.Rests()
		hubtest.Equal(w, "the file", w.File("a.txt"), "")
	})
}

func TestDiscordSendIsNeverDoubled(t *testing.T) {
	hubtest.OnDiscord(t, func(w *hubtest.World) {
		w.Discord.Break(func(r discordtest.Request) *discordtest.Fault {
			if r.Method != http.MethodPost || !strings.HasSuffix(r.Path, "/messages") {
				return nil
			}
			w.Disk.Die() // the message is posted, but that is never recorded
			return nil
		})
		w.Me.Say("hello")
		w.Me.Sees("echo: hello")
		w.Discord.Break(nil)
		w.Crash()
		w.Me.Rests()
		hubtest.Equal(w, "the chat", w.Me.Text(), "echo: hello\n")
	})
}

func TestPersonalReplyThatCannotBeHiddenIsNotShown(t *testing.T) {
	hubtest.OnDiscord(t, func(w *hubtest.World) {
		w.Discord.Break(func(r discordtest.Request) *discordtest.Fault {
			if r.Method == http.MethodPatch {
				return &discordtest.Fault{Status: http.StatusBadGateway}
			}
			return nil
		})
		channel := w.DiscordChat(w.Discord.Channel("1"))
		channel.Say("/usage")
		w.Kill()
		w.Discord.Break(nil)
		w.Start()
		channel.Sees("send it again")
		w.Lacks(channel.Text(), "Today")
	})
}

type panicky struct{ bridge.Platform }

func (p panicky) Send(ctx context.Context, to bridge.Address, m bridge.Message) (string, error) {
	if strings.Contains(m.Text, "boom") {
		panic("a bug")
	}
	return p.Platform.Send(ctx, to, m)
}

func TestPanicInASendDropsOneMessage(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Wrap = func(p bridge.Platform) bridge.Platform { return panicky{p} }
		w.Restart()
		w.Me.Say("boom")
		w.Me.Ask("hello", "echo: hello")
		w.Has(w.Logs.String(), "sending panicked")
	})
}
