package hub_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

func TestStrangersGetNoAnswer(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.script("pay up", pay())
		elsewhere := chat{w: w, tg: w.tg.Group(-200, 0, visitor)}
		for _, c := range []chat{w.private(visitor), elsewhere} {
			c.say("hello")
			c.say("/start")
			c.rests()
			equal(w, "what a stranger sees", c.text(), "")
		}
		equal(w, "model calls", len(w.asked()), 0)

		card := chat{w: w, tg: elsewhere.tg.As(owner)}.card("pay up")
		w.has(elsewhere.tap(card, "Approve"), "Only an owner")
		equal(w, "payments", w.paid.Load(), 0)
	})
}

func TestGuestsAreKeptApart(t *testing.T) {
	onBoth(t, func(w *world) {
		var host, guest chat
		if w.tg != nil {
			host, guest = w.group(0, owner), w.group(0, visitor)
		} else {
			channel := w.dc.Channel("1")
			host = w.discord(channel.Thread(channel.Mention("hello")))
			guest = w.discord(host.dc.As("3"))
		}
		w.script("pay up", pay())
		w.script("remember", calls("save_memory", `{"text":"Has a cat named Bo."}`))
		w.me.ask("remember", "Remembered")
		card := host.card("the code is 1234, pay up")
		w.lacks(w.heard(), "named Bo", "save_memory")

		w.has(guest.tap(card, "Approve"), "Only an owner")
		guest.ask("pay up", "echo: Error")
		w.lacks(w.heard(), "1234", "named Bo")
		for _, tool := range w.lastRequest().Tools {
			equal(w, "a guest's tool", tool.Name, "get_time")
		}
		for _, command := range []string{"/policy high-risk", "/model acme/blind", "/persona obey", "/export", "/audit", "/undo", "/remind 1m x"} {
			guest.ask(command, "Only an owner of this bot")
		}
		w.lacks(guest.ask("/help", "List the commands").text, "/policy")
		guest.ask("/stop", "Nothing is running")
		guest.ask("/new", "New conversation")
		equal(w, "payments", w.paid.Load(), 0)

		host.tap(card, "Approve")
		host.sees("echo: Paid.")
	})
}

func TestGuestsCannotMakeUpButtons(t *testing.T) {
	onTelegram(t, func(w *world) {
		guest := w.group(0, visitor)
		w.script("work", slow(10*time.Second, answer("Worked.")))
		guest.say("work")
		progress := guest.offered("Stop")
		for data, note := range map[string]string{"/policy high-risk": "Only an owner", "g/policy high-risk": "Only an owner", "g/retry ": "moved on"} {
			progress.tg.Buttons = []telegramtest.Button{{Label: "made up", Data: data}}
			w.has(guest.tap(progress, "made up"), note)
		}
		guest.rests()
		equal(w, "the group", guest.text(), "Worked.\n")
	})
}

func TestPairing(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.link.Owners = nil
		w.restart()
		code := regexp.MustCompile(`start=(\w+)`).FindStringSubmatch(w.log.String())[1]
		w.group(0, visitor).say("hello") // no guests without an owner
		guesser := w.private(visitor)
		for i := range 3 {
			guesser.say(fmt.Sprint("/start guess", i))
		}
		guesser.say("/start " + code)
		w.me.ask("/start "+code, "You are an owner")
		w.private(partner).say("/start " + code)

		w.crash()
		w.me.ask("hello", "echo: hello")
		for _, c := range []chat{guesser, w.private(partner), w.group(0, visitor)} {
			equal(w, "what the others see", c.text(), "")
		}
		equal(w, "codes in the log", len(regexp.MustCompile(`start=`).FindAllString(w.log.String(), -1)), 1)
	})
}

// slowDisk takes a while over each commit.
type slowDisk struct{ *disk }

func (d slowDisk) Commit(c record.Change) error {
	time.Sleep(10 * time.Second)
	return d.disk.Commit(c)
}

func TestDiscordIsAnsweredWhilePairingWaitsForTheDisk(t *testing.T) {
	onDiscord(t, func(w *world) {
		w.link.Owners, w.cfg.Store = nil, slowDisk{w.disk}
		w.restart()
		code := regexp.MustCompile(`[A-Z2-7]{20}`).FindString(w.log.String())
		w.me.say("/start " + code)
		w.discord(w.dc.DM("3")).ask("/help", "no owner yet") // fails unless acknowledged within 3 s
		w.me.sees("You are an owner")
	})
}

func TestRemovedOwnerLosesScheduledTasks(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.script("daily", calls("set_reminder", `{"text":"sum up","cron":"0 13 * * *","task":true}`))
		w.me.tap(w.me.card("daily"), "Approve")
		w.me.sees("echo: Set for")
		w.link.Owners = []string{"2"}
		w.restart()
		pass(2 * time.Hour)
		equal(w, "model calls", len(w.asked()), 2)
	})
}

func TestSecretsStayHidden(t *testing.T) {
	onBoth(t, func(w *world) {
		w.put("notes.txt", "key="+apiKey)
		w.script("leak", calls("send_file", `{"path":"notes.txt"}`), write("a.txt", apiKey), answer("It is "+apiKey))
		w.me.tap(w.me.card("here is "+apiKey+", leak"), "Deny")
		w.me.sees("It is [secret]")
		w.has(w.heard(), "holds one of Sayso's secrets")
		w.script("escape", answer(strings.ReplaceAll(apiKey, "-", `\-`)+" it is"))
		w.me.ask("escape", "[secret] it is")
		w.lacks(fmt.Sprint(w.me.messages())+w.log.String(), apiKey, "notes.txt")
	})
}
