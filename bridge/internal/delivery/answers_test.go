package delivery_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

func TestLongAnswerArrivesWholeAndRingsOnce(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		var lines []string
		for i := range 300 {
			lines = append(lines, fmt.Sprintf("line %03d of a very long block.", i))
		}
		w.Script("dump",
			model.Says("**From: Sam <sam@example.test>** & a<b\n\n```\n"+strings.Join(lines, "\n")+"\n```"))
		w.Me.Ask("dump", "line 299")
		var shown []string
		for line := range strings.Lines(w.Me.Text()) {
			if strings.HasPrefix(line, "line ") {
				shown = append(shown, strings.TrimSpace(line))
			}
		}
		hubtest.Equal(w, "the lines", strings.Join(shown, "\n"), strings.Join(lines, "\n"))
		w.Has(w.Me.Text(), "From: Sam <sam@example.test> & a<b")
		for i, m := range w.Me.Messages() {
			hubtest.Equal(w, fmt.Sprint("part ", i, " rings"), m.Rings, i == 0)
		}
	})
}

func TestAVeryLongAnswerComesAsItsStartAndAFile(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		text := strings.Repeat("round and round it goes. ", 1600) + "The end."
		w.Script("loop", model.Says(text))
		w.Me.Say("loop")
		hubtest.Equal(w, "the file is the whole answer", w.Me.Receives("answer.md").Content == text, true)
		hubtest.Equal(w, "messages", len(w.Me.Messages()), 3)
	})
}

func TestAnswerThatShowsNothingStillArrives(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		for i, text := range []string{"``` ```", "```\n\n```", "<!-- x -->", "\u200b", "[a]: b", "#", "&nbsp;"} {
			w.Script("blank", model.Streams(text))
			w.Me.Say("blank")
			w.Me.Rests()
			hubtest.Equal(w, fmt.Sprintf("messages after %q", text), len(w.Me.Messages()), i+1)
		}
	})
}

func TestEverythingStaysInItsTopic(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Script("report", model.Writes("r.txt", "r"), model.Calls("send_file", `{"path":"r.txt"}`),
			model.Says(strings.Repeat("word ", 1500)+"end"))
		topic, general := w.Group(55, hubtest.Owner), w.Group(0, hubtest.Owner)
		topic.Ask("/remind 1m stretch", "Set for")
		topic.Tap(topic.Card("report"), "Approve")
		topic.Receives("r.txt")
		topic.Sees("word end")
		topic.Sees("⏰ stretch")
		hubtest.Equal(w, "General", general.Text(), "")

		general.Telegram.Post(telegramtest.Fields{"text": "hello", "message_thread_id": 900,
			"reply_to_message": telegramtest.Message{ID: 900, Chat: hubtest.Club}.Fields()})
		general.Sees("echo: User1: hello")
		w.Lacks(w.Heard(), "report")
	})
}

func TestNothingPings(t *testing.T) {
	hubtest.OnDiscord(t, func(w *hubtest.World) {
		const pings = "@everyone @here <@&77> "
		w.Script("shout", model.Writes("a.txt", pings), model.Streams(pings+"done"))
		channel := w.Discord.Channel("1")
		thread := w.DiscordChat(channel.Thread(channel.Mention("hello")))
		thread.Ask("/remind 1m @everyone @here now", "Set for")
		thread.Tap(thread.Card("shout"), "Approve")
		w.Pass(3 * time.Second)
		shown := thread.Messages() // with the streamed edit
		thread.Rests()
		for _, m := range append(shown, thread.Messages()...) {
			hubtest.Equal(w, fmt.Sprint("pings: ", m), m.Discord.Pings, false)
		}
		hubtest.Equal(w, "messages with the mentions", thread.Count("everyone"), 4)
	})
}

func TestStopAndNewDropWhatIsUnsent(t *testing.T) {
	for _, command := range []string{"/stop", "/new"} {
		t.Run(command, func(t *testing.T) {
			hubtest.OnBoth(t, func(w *hubtest.World) {
				w.BeforeSend(hubtest.Delayed(time.Hour,
					func(m bridge.Message) bool { return hubtest.IsFile(m) || strings.Contains(m.Text, "The end.") }))
				w.Put("big.bin", "content")
				w.Script("send", model.Calls("send_file", `{"path":"big.bin"}`), model.Says("There."))
				w.Script("long", model.Says(strings.Repeat("word ", 1000)+"The end."))
				for _, request := range []string{"send", "long"} {
					w.Me.Say(request)
					w.Pass(time.Minute)
					began := time.Now()
					w.Me.Ask(command, "Stopped.")
					hubtest.Equal(w, "it took effect at once", time.Since(began) < 3*time.Second, true)
				}
				w.Pass(2 * time.Hour)
				w.Lacks(fmt.Sprint(w.Me.Messages())+w.Me.Text(), "big.bin", "The end.")
			})
		})
	}
}
