package delivery_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

func TestFloodWaitQuietsOneChat(t *testing.T) {
	// The pause that a send earns holds for everything. The one that a preview earns holds for previews.
	for method, quiet := range map[string]string{"sendMessage": "", "editMessageText": "editMessageText"} {
		t.Run(method, func(t *testing.T) {
			hubtest.OnTelegram(t, func(w *hubtest.World) {
				var until time.Time
				w.Telegram.Inject(func(c telegramtest.Call) *telegramtest.Fault {
					switch {
					case c.Params["chat_id"] != fmt.Sprint(hubtest.Club):
					case time.Now().Before(until) && (quiet == "" || c.Method == quiet):
						w.Errorf("%s during the flood wait", c.Method)
					case c.Method == method && until.IsZero():
						until = time.Now().Add(40 * time.Second)
						return &telegramtest.Fault{Code: http.StatusTooManyRequests, Description: "Too Many Requests",
							RetryAfter: 40}
					}
					return nil
				})
				w.Script("recite", model.Streams("a b c d e f g h i j k l end"))
				topics := []hubtest.Chat{w.Group(5, hubtest.Owner), w.Group(6, hubtest.Owner)}
				for _, topic := range topics {
					topic.Say("recite")
				}
				w.Pass(20 * time.Second)
				w.Me.Say("hello")
				w.Has(w.Me.Text(), "echo: hello")
				hubtest.Equal(w, "the answer came during the pause", strings.Contains(topics[0].Text(), "l end\n"),
					quiet != "")
				for _, topic := range topics {
					topic.Rests()
					hubtest.Equal(w, "the topic", topic.Text(), "a b c d e f g h i j k l end\n")
				}
			})
		})
	}
}

func TestFloodWaitOnTypingDelaysNoAnswer(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Telegram.FailNext("sendChatAction",
			&telegramtest.Fault{Code: http.StatusTooManyRequests, Description: "Too Many Requests", RetryAfter: 40})
		w.Script("think", model.After(3*time.Second, model.Says("Thought.")))
		w.Me.Say("think")
		w.Pass(4 * time.Second)
		w.Has(w.Me.Text(), "Thought.")
	})
}

func TestAMinuteOfStreamingStaysWithinAGroupsLimit(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		var calls []time.Time
		w.Telegram.Inject(func(c telegramtest.Call) *telegramtest.Fault {
			if c.Params["chat_id"] == fmt.Sprint(hubtest.Club) {
				calls = append(calls, time.Now())
				if len(calls) > 20 && time.Since(calls[len(calls)-21]) < time.Minute {
					w.Errorf("%s is the 21st call in a minute", c.Method)
				}
			}
			return nil
		})
		w.Script("recite", model.Streams(strings.Repeat("word ", 89)+"end"))
		group := w.Group(0, hubtest.Owner)
		group.Say("recite")
		w.Pass(91 * time.Second)
		group.Await("the answer", func(m hubtest.Message) bool { return m.Rings })
		hubtest.Equal(w, "the answer came at once", time.Since(calls[0]) < 91*time.Second, true)
	})
}
