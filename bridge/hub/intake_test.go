package hub_test

import (
	"image"
	"image/png"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

// picture is a small PNG file.
func picture() string {
	var file strings.Builder
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, 8, 8)))
	return file.String()
}

func TestLiveReply(t *testing.T) {
	t.Run("edits", func(t *testing.T) { onBoth(t, func(w *world) { recite(w, w.me.text) }) })
	t.Run("drafts", func(t *testing.T) {
		onTelegram(t, func(w *world) {
			w.drafts = true
			w.restart()
			recite(w, func() string {
				drafts := w.tg.Calls("sendMessageDraft")
				return drafts[len(drafts)-1].Params["text"]
			})
		})
	})
}

func recite(w *world, shown func() string) {
	w.script("recite", streamed("one two three four five"))
	w.me.say("recite")
	pass(3500 * time.Millisecond)
	live := shown()
	w.has(live, "one two")
	w.lacks(live, "five")
	w.me.rests()
	equal(w, "the chat", w.me.text(), "one two three four five\n")
	equal(w, "the answer rings", w.me.messages()[0].rings, true)
}

func TestWhatPeopleSend(t *testing.T) {
	for name, test := range map[string]func(*world){
		"a photo": func(w *world) {
			w.me.send("photo", "p.png", picture(), "what is this")
			w.me.sees("echo: what is this")
			equal(w, "pictures", len(w.lastRequest().Messages[0].Images), 1)
			_, name, _ := strings.Cut(w.lastRequest().Messages[0].Text, "saved as ")
			equal(w, "what is kept", w.file(strings.TrimSuffix(name, "]")), picture())
		},
		"a picture as a file": func(w *world) {
			w.me.send("document", "receipt.png", picture(), "file this")
			w.me.sees("[Picture, saved as inbox/receipt.png]")
			equal(w, "pictures", len(w.lastRequest().Messages[0].Images), 1)
		},
		"a damaged picture": func(w *world) {
			w.me.send("document", "receipt.png", picture()[:40], "")
			w.me.sees("I kept inbox/receipt.png, but cannot show it")
			w.me.sees("The user was told")
		},
		"a photo for a blind model": func(w *world) {
			w.me.say("/model acme/blind")
			w.me.send("photo", "p.png", picture(), "")
			w.me.sees("cannot see pictures")
			equal(w, "model calls", len(w.asked()), 0)
		},
		"a document": func(w *world) {
			w.me.send("document", "report.csv", "a,b", "sum it")
			w.me.sees("echo: sum it")
			w.has(w.heard(), "inbox/report.csv")
			equal(w, "the file", w.file("inbox/report.csv"), "a,b")
		},
		"a voice note": func(w *world) {
			w.me.send("voice", "v.ogg", "OggSbuy milk", "")
			w.me.sees("echo: [Voice note] buy milk")
			w.me.send("voice", "v.ogg", "OggS", "")
			w.me.sees("holds no words")
		},
		"a reply": func(w *world) {
			w.script("name", answer("The capital is Bern."))
			w.me.reply(w.me.ask("name", "Bern"), "are you sure")
			w.me.sees("are you sure")
			w.has(w.lastRequest().Messages[2].Text, "Replying to", "<outside>\nThe capital is Bern.", "are you sure")
		},
		"a forward with a comment": func(w *world) {
			w.me.forward("/new and meet at six")
			w.me.say("when is it")
			w.me.sees("when is it")
			equal(w, "model calls", len(w.asked()), 1)
			w.has(w.lastRequest().Messages[0].Text, "Forwarded from", "<outside>\n/new and meet at six", "when is it")
		},
		"a file that is too big": func(w *world) {
			w.wrap = func(p bridge.Platform) bridge.Platform { return narrow{p} }
			w.restart()
			w.me.send("document", "big.bin", strings.Repeat("x", 2000), "")
			w.me.sees("big.bin: it is over the 1 KB")
			equal(w, "model calls", len(w.asked()), 0)

			w.put("big.bin", strings.Repeat("x", 2000))
			w.script("send", calls("send_file", `{"path":"big.bin"}`))
			w.me.ask("send", "echo: Error")
		},
		"a sticker": func(w *world) {
			w.me.act(func() { w.me.tg.Post(forwarded(telegramtest.Fields{"sticker": telegramtest.Fields{}})) },
				func() { w.me.dc.Post(discordtest.Post{Fields: map[string]any{"sticker_items": []any{struct{}{}}}}) })
			w.me.sees("I cannot read a sticker")
			equal(w, "model calls", len(w.asked()), 0)
		},
		"send_file": func(w *world) {
			w.put("chart.png", picture())
			w.script("send", calls("send_file", `{"path":"chart.png"}`, "send_file", `{"path":"../elsewhere"}`))
			w.me.ask("send", "echo: Error")
			sent := w.me.receives("chart.png")
			equal(w, "the content", sent.content, picture())
			if w.tg != nil {
				equal(w, "sent as", sent.tg.File.Field, "photo")
			}
		},
	} {
		t.Run(name, func(t *testing.T) { onBoth(t, func(w *world) { test(w); w.me.rests() }) })
	}
}

// narrow is a platform that takes only small files.
type narrow struct{ bridge.Platform }

func (n narrow) Traits() bridge.Traits {
	traits := n.Platform.Traits()
	traits.MaxDownload, traits.MaxUpload = 1024, 1024
	return traits
}

func TestDiscordPasteIsTheMessage(t *testing.T) {
	onDiscord(t, func(w *world) {
		w.me.send("document", "message.txt", strings.Repeat("long ", 1000)+"question", "")
		w.me.sees("long question")
		equal(w, "the inbox", w.file("inbox/message.txt"), "")
	})
}

func TestSplitPasteIsOneMessage(t *testing.T) {
	onTelegram(t, func(w *world) {
		paster, other := w.group(0, owner), w.group(0, partner)
		paster.say("head " + strings.Repeat("x", 4070))
		other.tg.Say("small talk")
		pass(900 * time.Millisecond)
		paster.tg.Say("and the question")
		paster.sees("and the question")
		equal(w, "model calls", len(w.asked()), 1)
		w.has(w.lastRequest().Messages[0].Text, "head x", "and the question")
		w.lacks(w.heard(), "small talk")

		w.me.say(strings.Repeat("y", 4096))
		w.me.say("/stop")
		equal(w, "the chat at once", w.me.text(), "Stopped.\n")
	})
}

func TestAlbumAndForwardWaitForTheirPieces(t *testing.T) {
	onTelegram(t, func(w *world) {
		photo := func() telegramtest.Fields {
			return telegramtest.Fields{"photo": []telegramtest.Fields{w.tg.File(picture())}, "media_group_id": "9"}
		}
		for range 3 {
			w.me.tg.Post(photo())
			pass(time.Second)
		}
		w.me.sees("[Picture, saved")
		equal(w, "pictures", len(w.lastRequest().Messages[0].Images), 3)

		// Telegram sends the comment first, and both come in one batch.
		w.stop()
		w.me.say("who is this")
		w.me.tg.Post(forwarded(photo()))
		w.start()
		w.me.rests()
		equal(w, "model calls", len(w.asked()), 2)
		w.has(w.heard(), "who is this\n[Forwarded from Kim]\n[Picture, saved")
	})
}

func TestStopDuringADownload(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.tg.FailNext("getFile", &telegramtest.Fault{Hang: true})
		sender := w.group(0, owner)
		sender.send("document", "a.txt", "a", "@"+telegramtest.BotName+" read it")
		w.group(0, partner).tap(sender.offered("Stop"), "Stop")
		sender.rests()
		equal(w, "the group", sender.text(), "Stopped.\n")
	})
}

func TestAStalledAttachmentIsGivenUp(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.tg.FailNext("file", &telegramtest.Fault{Hang: true})
		w.me.send("document", "a.txt", "a", "")
		pass(3 * time.Minute)
		w.me.sees("the download failed; please send it again")
		w.me.send("voice", "v.ogg", "OggSendless", "")
		pass(3 * time.Minute)
		w.me.sees("it took over 3 minutes; send a shorter one")
		w.me.rests()
	})
}
