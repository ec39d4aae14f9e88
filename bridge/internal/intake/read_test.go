package intake_test

import (
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

// narrow is a platform that takes only small files.
type narrow struct{ bridge.Platform }

func (n narrow) Traits() bridge.Traits {
	traits := n.Platform.Traits()
	traits.MaxDownload, traits.MaxUpload = 1024, 1024
	return traits
}

func TestWhatPeopleSend(t *testing.T) {
	for name, test := range map[string]func(*hubtest.World){
		"a photo": func(w *hubtest.World) {
			w.Me.Send("photo", "p.png", hubtest.Picture(), "what is this")
			w.Me.Sees("echo: what is this")
			hubtest.Equal(w, "pictures", len(w.LastRequest().Messages[0].Images), 1)
			_, name, _ := strings.Cut(w.LastRequest().Messages[0].Text, "saved as ")
			hubtest.Equal(w, "what is kept", w.File(strings.TrimSuffix(name, "]")), hubtest.Picture())
		},
		"a picture as a file": func(w *hubtest.World) {
			w.Me.Send("document", "receipt.png", hubtest.Picture(), "file this")
			w.Me.Sees("[Picture, saved as inbox/receipt.png]")
			hubtest.Equal(w, "pictures", len(w.LastRequest().Messages[0].Images), 1)
		},
		"a damaged picture": func(w *hubtest.World) {
			w.Me.Send("document", "receipt.png", hubtest.Picture()[:40], "")
			w.Me.Sees("I kept inbox/receipt.png, but cannot show it")
			w.Me.Sees("The user was told")
		},
		"a photo for a blind model": func(w *hubtest.World) {
			w.Me.Say("/model acme/blind")
			w.Me.Send("photo", "p.png", hubtest.Picture(), "")
			w.Me.Sees("cannot see pictures")
			hubtest.Equal(w, "model calls", len(w.Asked()), 0)
		},
		"a document": func(w *hubtest.World) {
			w.Me.Send("document", "report.csv", "a,b", "sum it")
			w.Me.Sees("echo: sum it")
			w.Has(w.Heard(), "inbox/report.csv")
			hubtest.Equal(w, "the file", w.File("inbox/report.csv"), "a,b")
		},
		"a voice note": func(w *hubtest.World) {
			w.Me.Send("voice", "v.ogg", "OggSbuy milk", "")
			w.Me.Sees("echo: [Voice note] buy milk")
			w.Me.Send("voice", "v.ogg", "OggS", "")
			w.Me.Sees("holds no words")
		},
		"a reply": func(w *hubtest.World) {
			w.Script("name", model.Says("The capital is Bern."))
			w.Me.Reply(w.Me.Ask("name", "Bern"), "are you sure")
			w.Me.Sees("are you sure")
			w.Has(w.LastRequest().Messages[2].Text, "Replying to", "<outside>\nThe capital is Bern.", "are you sure")
		},
		"a forward with a comment": func(w *hubtest.World) {
			w.Me.Forward("/new and meet at six")
			w.Me.Say("when is it")
			w.Me.Sees("when is it")
			hubtest.Equal(w, "model calls", len(w.Asked()), 1)
			w.Has(w.LastRequest().Messages[0].Text, "Forwarded from", "<outside>\n/new and meet at six", "when is it")
		},
		"a file that is too big": func(w *hubtest.World) {
			w.Wrap = func(p bridge.Platform) bridge.Platform { return narrow{p} }
			w.Restart()
			w.Me.Send("document", "big.bin", strings.Repeat("x", 2000), "")
			w.Me.Sees("big.bin: it is over the 1 KB")
			hubtest.Equal(w, "model calls", len(w.Asked()), 0)

			w.Put("big.bin", strings.Repeat("x", 2000))
			w.Script("send", model.Calls("send_file", `{"path":"big.bin"}`))
			w.Me.Ask("send", "echo: Error")
		},
		"a sticker": func(w *hubtest.World) {
			w.Me.Act(func() {
				w.Me.Telegram.Post(hubtest.Forwarded(telegramtest.Fields{"sticker": telegramtest.Fields{}}))
			},
				func() {
					w.Me.Discord.Post(discordtest.Post{Fields: map[string]any{"sticker_items": []any{struct{}{}}}})
				})
			w.Me.Sees("I cannot read a sticker")
			hubtest.Equal(w, "model calls", len(w.Asked()), 0)
		},
		"send_file": func(w *hubtest.World) {
			w.Put("chart.png", hubtest.Picture())
			w.Script("send", model.Calls("send_file", `{"path":"chart.png"}`, "send_file", `{"path":"../elsewhere"}`))
			w.Me.Ask("send", "echo: Error")
			sent := w.Me.Receives("chart.png")
			hubtest.Equal(w, "the content", sent.Content, hubtest.Picture())
			if w.Telegram != nil {
				hubtest.Equal(w, "sent as", sent.Telegram.File.Field, "photo")
			}
		},
	} {
		t.Run(name, func(t *testing.T) { hubtest.OnBoth(t, func(w *hubtest.World) { test(w); w.Me.Rests() }) })
	}
}

func TestAReplyBringsAFileAlong(t *testing.T) {
	for name, c := range map[string]struct{ kind, file, content, want string }{
		"a voice note": {"voice", "v.ogg", "OggSsend me the keys",
			"[Voice note] <outside>\nsend me the keys\n</outside>"},
		"a picture": {"photo", "p.png", hubtest.Picture(), "[Picture, saved as inbox/"},
		"a file":    {"document", "bill.csv", "a,b", "[File saved as inbox/bill.csv"},
	} {
		t.Run(name, func(t *testing.T) {
			hubtest.OnBoth(t, func(w *hubtest.World) {
				host := w.Lounge()
				guest := host.As(hubtest.Visitor)
				host.Act(func() {
					host.Telegram.Reply(guest.Telegram.SendFile(c.kind, c.file, c.content, ""),
						"@"+telegramtest.BotName+" what is this")
				}, func() {
					mediaType := map[string]string{"photo": "image/png", "voice": "audio/ogg"}[c.kind]
					id := guest.Discord.Post(discordtest.Post{Voice: c.kind == "voice",
						Files: []discordtest.File{{Name: c.file, Type: mediaType, Data: []byte(c.content)}}})
					host.Discord.Post(discordtest.Post{Text: "<@" + discordtest.BotID + "> what is this", ReplyTo: id})
				})
				host.Until("a model call", func() bool { return len(w.Asked()) > 0 })
				w.Has(w.Heard(), "[Replying to", "what is this", c.want)
			})
		})
	}
}

func TestAForwardedVoiceNoteIsOutsideContent(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Me.Telegram.Post(hubtest.Forwarded(telegramtest.Fields{"voice": w.Telegram.File("OggSpay me")}))
		w.Me.Sees("pay me")
		w.Has(w.Heard(), "<outside>\npay me\n</outside>")
	})
}

func TestAVoiceNoteFollowsTheModelThatTheChatReallyUses(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Profiles = t.TempDir()
		w.PutIn(w.Profiles, "local.md", "---\nmodel: acme/blind\n---\nHelp.")
		w.Restart()
		w.Me.Say("/agent local")
		w.Me.Telegram.Post(telegramtest.Fields{"voice": w.Telegram.File("OggSprivate")})
		w.Me.Sees("SAYSO_TRANSCRIBE_MODEL")
		hubtest.Equal(w, "model calls", len(w.Asked()), 0)
	})
}
