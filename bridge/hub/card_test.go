package hub_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools/shell"
)

func TestApproveRunsWhatTheCardShowed(t *testing.T) {
	onBoth(t, func(w *world) {
		w.put("list.txt", "milk\n")
		w.script("edit", write("list.txt", "eggs\n"), answer("Changed."))
		card := w.me.card("edit")
		w.has(card.text, "list.txt", "-milk", "+eggs")
		equal(w, "the card rings", card.rings, true)

		w.put("list.txt", "tea\n")
		w.me.tap(card, "Approve")
		w.has(w.me.sees("I am asking again").text, "-tea")
		w.has(w.me.tap(card, "Approve"), "already answered")
		equal(w, "the file", w.file("list.txt"), "tea\n")

		w.me.tap(w.me.offered("Approve"), "Approve")
		w.me.sees("Changed.")
		equal(w, "the file", w.file("list.txt"), "eggs\n")
		equal(w, "settled cards", w.me.count("Approved by"), 2)
		w.me.rests()
	})
}

func TestWaysToRefuseACard(t *testing.T) {
	for name, c := range map[string]struct{ say, shown, told string }{
		"Deny":  {"", "Denied by", "denied"},
		"typed": {"not before Monday", "Denied by", "denied this call, and wrote: not before Monday"},
		"/stop": {"/stop", "Cancelled", "Not run"},
		"/new":  {"/new", "Cancelled", ""},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(w *world) {
				w.script("pay up", pay())
				card := w.me.card("pay up")
				w.crash()
				if c.say == "" {
					w.me.tap(card, "Deny")
				} else {
					w.me.say(c.say)
				}
				w.me.sees(c.shown)
				w.has(w.me.tap(card, "Approve"), "already answered")
				w.me.ask("hello", "echo: hello")
				w.has(w.heard(), c.told)
				w.me.rests()
				equal(w, "payments", w.paid.Load(), 0)
			})
		})
	}
}

func TestWhoseMessageJoinsARun(t *testing.T) {
	onTelegram(t, func(w *world) {
		first, second := w.group(0, owner), w.group(0, partner)
		w.script("pay up", slow(3*time.Second, pay()), answer("Paid up."))
		first.say("pay up")
		first.say("from the savings account") // before the card, so no denial
		card := first.offered("Approve")
		second.ask("what time is it", "once the waiting card is settled")
		w.crash()
		second.tap(card, "Approve")
		first.sees("Approved by User2")
		first.sees("echo: User2: what time is it")
		joined := w.asked()[1].Messages
		equal(w, "the end of the second request", joined[len(joined)-1].Text, "User1: from the savings account")
		equal(w, "notices", first.count("waiting card"), 1)
		equal(w, "payments", w.paid.Load(), 1)
	})
}

func TestCommandsAndTapsDoNotWaitForARun(t *testing.T) {
	onBoth(t, func(w *world) {
		w.script("pay up", slow(10*time.Second, pay()))
		w.me.say("pay up")
		began := time.Now()
		w.me.ask("/status", "Working for")
		w.me.tap(w.me.ask("/reasoning", "Pick a level"), "high")
		w.me.sees("Reasoning: high")
		equal(w, "answered before the model", time.Since(began) < 2*time.Second, true)

		w.me.offered("Approve")
		w.me.tap(w.me.ask("/status", "Waiting for you"), "Show the card")
		pass(5 * time.Second)
		shown := w.me.messages()
		equal(w, "cards", w.me.count("Pay"), 1)
		w.me.tap(shown[len(shown)-1], "Approve")
		w.me.sees("echo: Paid.")
		equal(w, "the next step's reasoning", w.lastRequest().Reasoning, providers.High)
		w.me.rests()
	})
}

func TestLongCardComesWithItsFile(t *testing.T) {
	onBoth(t, func(w *world) {
		w.script("edit", write("big.txt", "\u202egnp.exe\n"+strings.Repeat("a line of the new file\n", 400)+"the last line\n"))
		card := w.me.card("edit")
		w.has(card.text, "Read the file above")
		w.has(w.me.messages()[0].content, "+the last line")
		w.lacks(card.text+w.me.messages()[0].content, "\u202e")
		w.me.tap(card, "Approve")
		w.me.rests()
	})
}

func TestCardIsWithheldWithoutItsFile(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.tg.FailNext("sendDocument", telegramtest.BadRequest("not enough rights to send documents to the chat"))
		w.script("edit", write("big.txt", strings.Repeat("a line of the new file\n", 400)))
		w.me.ask("edit", "that request did not run")
		w.me.rests()
		w.lacks(w.me.text(), "big.txt")
		w.me.ask("never mind", "echo: never mind")
		w.has(w.heard(), "Not run")
	})
}

func TestTapWithoutItsTopicFindsTheCard(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.script("pay up", pay())
		topic := w.group(55, owner)
		card := topic.card("pay up")
		w.crash()
		card.tg.Topic = 0
		w.has(w.group(0, visitor).tap(card, "Approve"), "Only an owner")
		topic.tap(card, "Approve")
		topic.sees("echo: Paid.")
		topic.rests()
		tags, err := w.disk.Values("tag")
		must(w.T, err)
		equal(w, "tags left in the store", len(tags), 0)
	})
}

func TestAlwaysLastsUntilNewOrRevoked(t *testing.T) {
	onBoth(t, func(w *world) {
		w.script("first", write("a.txt", "a"), write("b.txt", "b"), answer("Both written."))
		w.script("second", write("c.txt", "c"))
		for _, end := range []func(){
			func() { w.me.say("/new") },
			func() { w.me.tap(w.me.ask("/policy", "1 standing grant"), "Revoke file changes") },
		} {
			w.put("a.txt", "")
			w.put("b.txt", "")
			w.me.tap(w.me.card("first"), "Always: file changes until /new")
			w.me.rests()
			equal(w, "the files", w.file("a.txt")+w.file("b.txt"), "ab")
			end()
			w.me.card("second")
			w.me.say("/stop")
			w.me.rests()
		}
		equal(w, "the file without a grant", w.file("c.txt"), "")
	})
}

func TestGrantCoversNoSecondCommand(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.tools = append(w.tools, shell.New(shell.Config{Off: true, Environ: os.Environ()}).Tool())
		w.cfg.AutoApprove = []string{"echo"}
		w.restart()
		for _, command := range []string{`echo hi && touch marker`, `echo hi; touch marker`, `echo hi\ntouch marker`, `echo $(touch marker)`, `echo hi > marker`} {
			w.script("run it", calls("execute_command", `{"command":"`+command+`"}`))
			card := w.me.card("run it")
			w.has(card.text, "marker")
			w.me.tap(card, "Deny")
			w.me.rests()
		}
		left, err := os.ReadDir(w.workspace)
		must(w.T, err)
		equal(w, "files in the workspace", len(left), 0)
		if os.PathSeparator == '/' { // grants cover no command on Windows
			w.script("run it", calls("execute_command", `{"command":"echo hi"}`))
			w.me.ask("run it", "echo: hi")
		}
	})
}

func TestQuestionOutlivesARestart(t *testing.T) {
	for name, c := range map[string]struct {
		options string
		reply   func(chat, message)
		want    string
	}{
		"a button": {`"red","blue"`, func(c chat, m message) { c.tap(m, "blue") }, "blue"},
		"a list":   {`"a","b","c","d","\u200b","teal"`, func(c chat, m message) { c.tap(m, "teal") }, "teal"},
		"typed":    {`"red"`, func(c chat, _ message) { c.say("green") }, "green"},
		"a reply":  {``, func(c chat, m message) { c.reply(m, "green") }, "green"},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(w *world) {
				w.script("paint", calls("ask_user", `{"question":"Which colour?","options":[`+c.options+`]}`), answer("Painted."))
				question := w.me.ask("paint", "Which colour?")
				equal(w, "the question rings", question.rings, true)
				pass(time.Second)
				w.crash()
				c.reply(w.me, question)
				w.me.sees("Painted.")
				w.has(w.heard(), "The user answered", c.want)
				settled := w.me.sees("💬")
				w.has(settled.text, "1: "+c.want)
				equal(w, "buttons left", len(settled.labels), 0)
			})
		})
	}
}

func TestRetry(t *testing.T) {
	onBoth(t, func(w *world) {
		w.script("pay up", pay(), failure(providers.Overload))
		w.me.tap(w.me.card("pay up"), "Approve")
		failed := w.me.offered("Retry")
		w.has(failed.text, "acme/large is not answering", "/model")
		equal(w, "model calls", len(w.asked()), 1+5)

		w.script("pay up", pay(), answer("Paid up."))
		w.crash()
		w.me.tap(failed, "Retry")
		w.me.sees("Paid up.")
		w.has(w.me.tap(failed, "Retry"), "moved on")
		equal(w, "payments", w.paid.Load(), 1)
	})
}
