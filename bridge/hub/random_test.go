package hub_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/providers"
)

func useAtRandom(w *hubtest.World, random *rand.Rand) {
	w.Script("pay up", model.After(time.Second, model.Pays()), model.After(2*time.Second, model.Pays()),
		model.Streams("All paid up."))
	w.Script("delegate",
		model.Calls("spawn_subagent", `{"task":"pay up"}`, "spawn_subagent", `{"task":"pay up"}`, "get_time", "{}"))
	w.Script("ask", model.Calls("ask_user", `{"question":"Sure?","options":["yes"]}`),
		model.After(3*time.Second, model.Says("Good.")))
	w.Script("fail", model.After(time.Second, model.Fails(providers.Auth)))
	w.Script("edit", model.WritesThree(), model.After(time.Second, model.Calls("count", "{}")),
		model.Spawns("pay up", "ask"))
	w.Script("build", model.Launches(15*time.Second), model.After(time.Second, model.Launches(time.Minute)))
	w.Script("later", model.Calls("set_reminder", `{"text":"delegate","when":"10s","task":true}`))
	w.Script("make a trigger", model.Calls("create_trigger", `{"name":"ci","prompt":"edit"}`))
	texts := []string{"pay up", "delegate", "ask", "fail", "hello", "edit", "edit", "build", "later",
		"/stop", "/new", "/status", "/compact", "/undo", "/redo", "/remind 3s tea", "/jobs", "/reminders"}
	people := []hubtest.Chat{w.Group(7, hubtest.Owner), w.Group(7, hubtest.Owner), w.Group(7, hubtest.Partner),
		w.Group(7, hubtest.Visitor)}
	pauses := []time.Duration{0, 0, time.Millisecond, time.Second, 2 * time.Second, 10 * time.Second, 30 * time.Second}
	w.ApprovalTimeout = time.Minute
	jobs := &hubtest.Launcher{}
	w.WithTools(jobs.Tool(), hubtest.CountTool())
	people[0].Tap(people[0].Card("make a trigger"), "Approve")
	address := hubtest.HookAddress(w.Me.Sees("/hooks/"))

	for range 60 {
		person := people[random.IntN(len(people))]
		switch n := random.IntN(20); {
		case n == 0:
			w.Restart()
		case n == 1:
			person.Telegram.Post(telegramtest.Fields{"sticker": telegramtest.Fields{}, "media_group_id": "1",
				"reply_to_message": telegramtest.Message{ID: 900, Chat: hubtest.Club, Topic: 7}.Fields()})
		case n == 2:
			w.Hook(address, "{}")
		case n < 11:
			text := texts[random.IntN(len(texts))]
			if text[0] != '/' {
				text = "@" + telegramtest.BotName + " " + text
			}
			person.Telegram.Say(text) // without waiting, so that acts overlap
		default:
			picked := func(m hubtest.Message) bool { return len(m.Labels) > 0 && random.IntN(4) > 0 }
			if m, ok := person.Find(picked); ok {
				person.Telegram.Press(m.Telegram, m.Labels[max(random.IntN(len(m.Labels)+1)-1, 0)])
			}
		}
		time.Sleep(pauses[random.IntN(len(pauses))])
	}

	w.Pass(20 * time.Minute)
	isOpen := func(m hubtest.Message) bool {
		return slices.Contains(m.Labels, "Stop") || slices.Contains(m.Labels, "Approve")
	}
	if m, left := people[0].Find(isOpen); left {
		w.Errorf("left behind: %v", m)
	}
	w.Must(w.Idle(w.Context()))
	hubtest.Equal(w, "at rest", atRest(w, people[0]), true)
	working, queued := w.Runs()
	hubtest.Equal(w, "runs and jobs", working+queued+int(jobs.Running.Load()), 0)
	var approved int
	for _, m := range people[0].Messages() {
		if strings.HasPrefix(m.Text, "Pay") && strings.Contains(m.Text, "Approved by") {
			approved++
		}
	}
	if paid := int(w.Paid.Load()); paid > approved {
		w.Errorf("paid %d times on %d approvals", paid, approved)
	}
	w.Lacks(w.Logs.String(), "level=ERROR")
	people[0].Ask("at last", "echo: User1: at last")
}

// TestRandomUseComesToRest has two owners and a guest type, tap, call a trigger and
// restart at random in one group. Whatever the order, nothing may be left stuck or run unasked.
func TestRandomUseComesToRest(t *testing.T) {
	for seed := range hubtest.Seeds(15) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			hubtest.OnTelegram(t, func(w *hubtest.World) { useAtRandom(w, rand.New(rand.NewPCG(seed, 1))) })
		})
	}
}
