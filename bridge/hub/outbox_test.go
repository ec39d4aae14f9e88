package hub_test

import (
	"context"
	"fmt"
	"net/http"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/providers"
)

func TestLongAnswerArrivesWholeAndRingsOnce(t *testing.T) {
	onBoth(t, func(w *world) {
		var lines []string
		for i := range 300 {
			lines = append(lines, fmt.Sprintf("line %03d of a very long block.", i))
		}
		w.script("dump", answer("**From: Sam <sam@example.test>** & a<b\n\n```\n"+strings.Join(lines, "\n")+"\n```"))
		w.me.ask("dump", "line 299")
		var shown []string
		for line := range strings.Lines(w.me.text()) {
			if strings.HasPrefix(line, "line ") {
				shown = append(shown, strings.TrimSpace(line))
			}
		}
		equal(w, "the lines", strings.Join(shown, "\n"), strings.Join(lines, "\n"))
		w.has(w.me.text(), "From: Sam <sam@example.test> & a<b")
		for i, m := range w.me.messages() {
			equal(w, fmt.Sprint("part ", i, " rings"), m.rings, i == 0)
		}
	})
}

func TestAnswerThatShowsNothingStillArrives(t *testing.T) {
	onBoth(t, func(w *world) {
		for i, text := range []string{"``` ```", "```\n\n```", "<!-- x -->", "\u200b", "[a]: b", "#", "&nbsp;"} {
			w.script("blank", streamed(text))
			w.me.say("blank")
			w.me.rests()
			equal(w, fmt.Sprintf("messages after %q", text), len(w.me.messages()), i+1)
		}
	})
}

func TestFloodWaitQuietsOneChat(t *testing.T) {
	// The pause that a send earns holds for everything. The one that a preview earns holds for previews.
	for method, quiet := range map[string]string{"sendMessage": "", "editMessageText": "editMessageText"} {
		t.Run(method, func(t *testing.T) {
			onTelegram(t, func(w *world) {
				var until time.Time
				w.tg.Inject(func(c telegramtest.Call) *telegramtest.Fault {
					switch {
					case c.Params["chat_id"] != fmt.Sprint(club):
					case time.Now().Before(until) && (quiet == "" || c.Method == quiet):
						w.Errorf("%s during the flood wait", c.Method)
					case c.Method == method && until.IsZero():
						until = time.Now().Add(40 * time.Second)
						return &telegramtest.Fault{Code: http.StatusTooManyRequests, Description: "Too Many Requests", RetryAfter: 40}
					}
					return nil
				})
				w.script("recite", streamed("a b c d e f g h i j k l end"))
				topics := []chat{w.group(5, owner), w.group(6, owner)}
				for _, topic := range topics {
					topic.say("recite")
				}
				pass(20 * time.Second)
				w.me.say("hello")
				w.has(w.me.text(), "echo: hello")
				equal(w, "the answer came during the pause", strings.Contains(topics[0].text(), "l end\n"), quiet != "")
				for _, topic := range topics {
					topic.rests()
					equal(w, "the topic", topic.text(), "a b c d e f g h i j k l end\n")
				}
			})
		})
	}
}

func TestFloodWaitOnTypingDelaysNoAnswer(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.tg.FailNext("sendChatAction", &telegramtest.Fault{Code: http.StatusTooManyRequests, Description: "Too Many Requests", RetryAfter: 40})
		w.script("think", slow(3*time.Second, answer("Thought.")))
		w.me.say("think")
		pass(4 * time.Second)
		w.has(w.me.text(), "Thought.")
	})
}

func TestAMinuteOfStreamingStaysWithinAGroupsLimit(t *testing.T) {
	onTelegram(t, func(w *world) {
		var calls []time.Time
		w.tg.Inject(func(c telegramtest.Call) *telegramtest.Fault {
			if c.Params["chat_id"] == fmt.Sprint(club) {
				if calls = append(calls, time.Now()); len(calls) > 20 && time.Since(calls[len(calls)-21]) < time.Minute {
					w.Errorf("%s is the 21st call in a minute", c.Method)
				}
			}
			return nil
		})
		w.script("recite", streamed(strings.Repeat("word ", 89)+"end"))
		group := w.group(0, owner)
		group.say("recite")
		pass(91 * time.Second)
		group.await("the answer", func(m message) bool { return m.rings })
		equal(w, "the answer came at once", time.Since(calls[0]) < 91*time.Second, true)
	})
}

func TestOutageDelaysAnswersAndRefusalDropsOne(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.tg.FailNext("sendMessage", &telegramtest.Fault{Drop: true}, &telegramtest.Fault{Code: http.StatusBadGateway}, nil,
			&telegramtest.Fault{Code: http.StatusForbidden, Description: "Forbidden: bot was blocked by the user"})
		for _, text := range []string{"one", "two", "three"} {
			w.me.say(text)
		}
		w.me.rests()
		equal(w, "the chat", w.me.text(), "echo: one\necho: three\n")
		w.has(w.log.String(), "refused for good")
		w.lacks(w.log.String(), telegramtest.Token, "three")
	})
}

func TestDiscordSendIsNeverDoubled(t *testing.T) {
	onDiscord(t, func(w *world) {
		w.dc.Break(func(r discordtest.Request) *discordtest.Fault {
			if r.Method != http.MethodPost || !strings.HasSuffix(r.Path, "/messages") {
				return nil
			}
			w.disk.die() // the message is posted, but that is never recorded
			return nil
		})
		w.me.say("hello")
		w.me.sees("echo: hello")
		w.dc.Break(nil)
		w.crash()
		w.me.rests()
		equal(w, "the chat", w.me.text(), "echo: hello\n")
	})
}

func TestPersonalReplyThatCannotBeHiddenIsNotShown(t *testing.T) {
	onDiscord(t, func(w *world) {
		w.dc.Break(func(r discordtest.Request) *discordtest.Fault {
			if r.Method == http.MethodPatch {
				return &discordtest.Fault{Status: http.StatusBadGateway}
			}
			return nil
		})
		channel := w.discord(w.dc.Channel("1"))
		channel.say("/usage")
		w.kill()
		w.dc.Break(nil)
		w.start()
		channel.sees("send it again")
		w.lacks(channel.text(), "Today")
	})
}

func TestEverythingStaysInItsTopic(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.script("report", write("r.txt", "r"), calls("send_file", `{"path":"r.txt"}`), answer(strings.Repeat("word ", 1500)+"end"))
		topic, general := w.group(55, owner), w.group(0, owner)
		topic.ask("/remind 1m stretch", "Set for")
		topic.tap(topic.card("report"), "Approve")
		topic.receives("r.txt")
		topic.sees("word end")
		topic.sees("⏰ stretch")
		equal(w, "General", general.text(), "")

		general.tg.Post(telegramtest.Fields{"text": "hello", "message_thread_id": 900, "reply_to_message": telegramtest.Message{ID: 900, Chat: club}.Fields()})
		general.sees("echo: User1: hello")
		w.lacks(w.heard(), "report")
	})
}

func TestNothingPings(t *testing.T) {
	onDiscord(t, func(w *world) {
		const pings = "@everyone @here <@&77> "
		w.script("shout", write("a.txt", pings), streamed(pings+"done"))
		channel := w.dc.Channel("1")
		thread := w.discord(channel.Thread(channel.Mention("hello")))
		thread.ask("/remind 1m @everyone @here now", "Set for")
		thread.tap(thread.card("shout"), "Approve")
		pass(3 * time.Second)
		shown := thread.messages() // with the streamed edit
		thread.rests()
		for _, m := range append(shown, thread.messages()...) {
			equal(w, fmt.Sprint("pings: ", m), m.dc.Pings, false)
		}
		equal(w, "messages with the mentions", thread.count("everyone"), 4)
	})
}

func TestProgressEndsWithTheRun(t *testing.T) {
	for name, c := range map[string]struct {
		last    turn
		command string
		want    string
	}{
		"answer":       {last: answer("Done."), want: "Done."},
		"empty answer": {last: answer(""), want: "empty answer"},
		"error":        {last: failure(providers.Auth), want: "refused the key"},
		"card":         {last: pay(), want: "Pay"},
		"stop":         {command: "/stop", want: "Stopped."},
		"new":          {command: "/new", want: "Stopped. New conversation."},
		"button":       {command: "Stop", want: "Stopped."},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(w *world) {
				typing := func() (n int) {
					if w.tg != nil {
						return len(w.tg.Calls("sendChatAction"))
					}
					for _, r := range w.dc.Requests() {
						n += strings.Count(r.Path, "/typing")
					}
					return n
				}
				if w.tg != nil {
					w.tg.FailNext("sendChatAction", nil, &telegramtest.Fault{Hang: true})
				}
				w.script("work", slow(6*time.Second, c.last))
				w.script("or answer in words.]", c.last) // the model is asked again after an empty reply
				w.me.say("work")
				progress := w.me.offered("Stop")
				equal(w, "progress rings", progress.rings, false)
				pass(4500 * time.Millisecond)
				if c.command == "Stop" {
					w.me.tap(progress, "Stop")
					w.has(w.me.tap(progress, "Stop"), "has ended")
				} else if c.command != "" {
					w.me.say(c.command)
				}
				w.me.sees(c.want)
				before := typing()
				pass(time.Minute)
				equal(w, "typing calls during the run", before, 2)
				equal(w, "typing calls a minute later", typing(), before)
				shown := slices.DeleteFunc(w.me.messages(), func(m message) bool { return m.dc.Ephemeral })
				equal(w, "messages", len(shown), 1)
			})
		})
	}
}

func TestProgressShowsTheWorkAndClosesWithAReceipt(t *testing.T) {
	onBoth(t, func(w *world) {
		w.script("plan", calls("manage_todos", `{"todos":[{"text":"buy milk","status":"pending"}]}`),
			func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error) {
				emit(providers.Event{Kind: providers.ThinkingStart})
				emit(providers.Event{Kind: providers.ThinkingChunk, Text: "private thoughts"})
				return slow(3*time.Second, calls("spawn_subagent", `{"task":"look around"}`))(ctx, emit)
			}, answer("Done."))
		w.script("look around", slow(3*time.Second, answer("Nothing here.")))
		w.me.say("plan")
		w.has(w.me.sees("Thinking").text, "buy milk")
		w.me.sees("look around")
		w.me.rests()
		equal(w, "the chat", w.me.text(), "✓ 2 tool calls (manage_todos, spawn_subagent) · 4.4k tokens · $0.018\nDone.\n")
	})
}

func TestFloodGetsOneRefusalAndSlowsNobody(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.script("work", slow(time.Hour, answer("never")))
		w.me.say("work")
		for i := range 400 {
			w.me.tg.Say(fmt.Sprint("spam ", i))
		}
		other := w.private(partner)
		other.say("hello")
		w.has(other.text(), "echo: hello")
		waiting, _, _, err := w.disk.Backlog()
		must(w.T, err)
		equal(w, "messages that wait", waiting, 50)
		w.me.ask("/stop", "Stopped.")
		w.me.rests()
		equal(w, "refusals", w.me.count("too many messages"), 1)
		w.me.ask("hello", "echo: hello")
	})
}

func TestTapsDuringARunAreLimitedToo(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.script("pay up", pay())
		menu := w.me.ask("/policy", "Policy")
		card := w.me.card("pay up")
		for range 300 {
			w.me.tg.Press(menu.tg, "read-only")
		}
		w.me.tap(card, "Approve")
		equal(w, "payments", w.paid.Load(), 1)
		if _, posts, _, _ := w.disk.Backlog(); posts > 160 {
			w.Errorf("%d posts wait", posts)
		}
	})
}

func TestRunsQueueForASlotAndCardsHoldNone(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.cfg.MaxRuns = 1
		w.restart()
		w.script("pay up", pay())
		w.script("work", slow(10*time.Second, answer("Worked.")))
		w.group(5, owner).card("pay up")
		w.me.say("work")
		other := w.private(partner)
		other.ask("hello", "Waiting for my turn")
		working, queued := w.bridge.Runs()
		equal(w, "runs at work and queued", [2]int{working, queued}, [2]int{1, 1})
		other.sees("echo: hello")
		other.rests()
	})
}

func TestIdleChatsAndWaitingCardsHoldNoGoroutines(t *testing.T) {
	onTelegram(t, func(w *world) {
		ours := func() int {
			var stacks strings.Builder
			must(w.T, pprof.Lookup("goroutine").WriteTo(&stacks, 2))
			return strings.Count(stacks.String(), "synctest bubble")
		}
		before := ours()
		w.script("pay up", pay())
		for topic := range int64(10) {
			w.group(topic+10, owner).card("pay up")
			w.group(topic+10, visitor).say("hello")
		}
		w.me.ask("/remind 2h stretch", "Set for")
		if ours() <= before {
			w.Fatal("busy chats are not counted")
		}
		pass(5 * time.Minute)
		equal(w, "goroutines", ours(), before)
	})
}
