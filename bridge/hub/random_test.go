package hub_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/providers"
)

// TestRandomUseComesToRest has two owners and a guest type, tap, call a trigger and
// restart at random in one group. Whatever the order, nothing may be left stuck or run unasked.
func TestRandomUseComesToRest(t *testing.T) {
	for seed := range seeds(15) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			onTelegram(t, func(w *world) { useAtRandom(w, rand.New(rand.NewPCG(seed, 1))) })
		})
	}
}

func useAtRandom(w *world, random *rand.Rand) {
	w.script("pay up", slow(time.Second, pay()), slow(2*time.Second, pay()), streamed("All paid up."))
	w.script("delegate", calls("spawn_subagent", `{"task":"pay up"}`, "spawn_subagent", `{"task":"pay up"}`, "get_time", "{}"))
	w.script("ask", calls("ask_user", `{"question":"Sure?","options":["yes"]}`), slow(3*time.Second, answer("Good.")))
	w.script("fail", slow(time.Second, failure(providers.Auth)))
	w.script("edit", writeThree(), slow(time.Second, calls("count", "{}")), spawn("pay up", "ask"))
	w.script("build", launch(15*time.Second), slow(time.Second, launch(time.Minute)))
	w.script("later", calls("set_reminder", `{"text":"delegate","when":"10s","task":true}`))
	w.script("make a trigger", calls("create_trigger", `{"name":"ci","prompt":"edit"}`))
	texts := []string{"pay up", "delegate", "ask", "fail", "hello", "edit", "edit", "build", "later",
		"/stop", "/new", "/status", "/compact", "/undo", "/redo", "/remind 3s tea", "/jobs", "/reminders"}
	people := []chat{w.group(7, owner), w.group(7, owner), w.group(7, partner), w.group(7, visitor)}
	pauses := []time.Duration{0, 0, time.Millisecond, time.Second, 2 * time.Second, 10 * time.Second, 30 * time.Second}
	w.cfg.ApprovalTimeout = time.Minute
	jobs := &launcher{}
	w.withTools(jobs.tool(), countTool())
	people[0].tap(people[0].card("make a trigger"), "Approve")
	address := hookAddress(w.me.sees("/hooks/"))

	for range 60 {
		person := people[random.IntN(len(people))]
		switch n := random.IntN(20); {
		case n == 0:
			w.restart()
		case n == 1:
			person.tg.Post(telegramtest.Fields{"sticker": telegramtest.Fields{}, "media_group_id": "1",
				"reply_to_message": telegramtest.Message{ID: 900, Chat: club, Topic: 7}.Fields()})
		case n == 2:
			w.hook(address, "{}")
		case n < 11:
			text := texts[random.IntN(len(texts))]
			if text[0] != '/' {
				text = "@" + telegramtest.BotName + " " + text
			}
			person.tg.Say(text) // without waiting, so that acts overlap
		default:
			if m, ok := person.find(func(m message) bool { return len(m.labels) > 0 && random.IntN(4) > 0 }); ok {
				person.tg.Press(m.tg, m.labels[max(random.IntN(len(m.labels)+1)-1, 0)])
			}
		}
		time.Sleep(pauses[random.IntN(len(pauses))])
	}

	pass(20 * time.Minute)
	if m, left := people[0].find(func(m message) bool { return slices.Contains(m.labels, "Stop") || slices.Contains(m.labels, "Approve") }); left {
		w.Errorf("left behind: %v", m)
	}
	must(w.T, w.bridge.Idle(w.Context()))
	equal(w, "at rest", w.atRest(people[0]), true)
	working, queued := w.bridge.Runs()
	equal(w, "runs and jobs", working+queued+int(jobs.running.Load()), 0)
	var approved int
	for _, m := range people[0].messages() {
		if strings.HasPrefix(m.text, "Pay") && strings.Contains(m.text, "Approved by") {
			approved++
		}
	}
	if paid := int(w.paid.Load()); paid > approved {
		w.Errorf("paid %d times on %d approvals", paid, approved)
	}
	w.lacks(w.log.String(), "level=ERROR")
	people[0].ask("at last", "echo: User1: at last")
}
