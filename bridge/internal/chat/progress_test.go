package chat_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

func recite(w *hubtest.World, shown func() string) {
	w.Script("recite", model.Streams("one two three four five"))
	w.Me.Say("recite")
	w.Pass(3500 * time.Millisecond)
	live := shown()
	w.Has(live, "one two")
	w.Lacks(live, "five")
	w.Me.Rests()
	hubtest.Equal(w, "the chat", w.Me.Text(), "one two three four five\n")
	hubtest.Equal(w, "the answer rings", w.Me.Messages()[0].Rings, true)
}

func TestLiveReply(t *testing.T) {
	t.Run("edits", func(t *testing.T) { hubtest.OnBoth(t, func(w *hubtest.World) { recite(w, w.Me.Text) }) })
	t.Run("drafts", func(t *testing.T) {
		hubtest.OnTelegram(t, func(w *hubtest.World) {
			w.Drafts = true
			w.Restart()
			recite(w, func() string {
				drafts := w.Telegram.Calls("sendMessageDraft")
				return drafts[len(drafts)-1].Params["text"]
			})
		})
	})
}

func TestProgressEndsWithTheRun(t *testing.T) {
	for name, c := range map[string]struct {
		last    model.Turn
		command string
		want    string
	}{
		"answer":       {last: model.Says("Done."), want: "Done."},
		"empty answer": {last: model.Says(""), want: "empty answer"},
		"error":        {last: model.Fails(providers.Auth), want: "refused the key"},
		"card":         {last: model.Pays(), want: "Pay"},
		"stop":         {command: "/stop", want: "Stopped."},
		"new":          {command: "/new", want: "Stopped. New conversation."},
		"button":       {command: "Stop", want: "Stopped."},
	} {
		t.Run(name, func(t *testing.T) {
			hubtest.OnBoth(t, func(w *hubtest.World) {
				typing := func() (n int) {
					if w.Telegram != nil {
						return len(w.Telegram.Calls("sendChatAction"))
					}
					for _, r := range w.Discord.Requests() {
						n += strings.Count(r.Path, "/typing")
					}
					return n
				}
				if w.Telegram != nil {
					w.Telegram.FailNext("sendChatAction", nil, &telegramtest.Fault{Hang: true})
				}
				w.Script("work", model.After(6*time.Second, c.last))
				w.Script("or answer in words.]", c.last) // the model is asked again after an empty reply
				w.Me.Say("work")
				progress := w.Me.Offered("Stop")
				hubtest.Equal(w, "progress rings", progress.Rings, false)
				w.Pass(4500 * time.Millisecond)
				if c.command == "Stop" {
					w.Me.Tap(progress, "Stop")
					w.Has(w.Me.Tap(progress, "Stop"), "has ended")
				} else if c.command != "" {
					w.Me.Say(c.command)
				}
				w.Me.Sees(c.want)
				before := typing()
				w.Pass(time.Minute)
				hubtest.Equal(w, "typing calls during the run", before, 2)
				hubtest.Equal(w, "typing calls a minute later", typing(), before)
				shown := slices.DeleteFunc(w.Me.Messages(),
					func(m hubtest.Message) bool { return m.Discord.Ephemeral })
				hubtest.Equal(w, "messages", len(shown), 1)
			})
		})
	}
}

func TestProgressShowsTheWorkAndClosesWithAReceipt(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("plan", model.Calls("manage_todos", `{"todos":[{"text":"buy milk","status":"pending"}]}`),
			func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error) {
				emit(providers.Event{Kind: providers.ThinkingStart})
				emit(providers.Event{Kind: providers.ThinkingChunk, Text: "private thoughts"})
				return model.After(3*time.Second, model.Calls("spawn_subagent", `{"task":"look around"}`))(ctx, emit)
			}, model.Says("Done."))
		w.Script("look around", model.After(3*time.Second, model.Says("Nothing here.")))
		w.Me.Say("plan")
		w.Has(w.Me.Sees("Thinking").Text, "buy milk")
		w.Me.Sees("look around")
		w.Me.Rests()
		hubtest.Equal(w, "the chat", w.Me.Text(),
			"✓ 2 tool calls (manage_todos, spawn_subagent) · 4.4k tokens · $0.018\nDone.\n")
	})
}

func TestSlowToolShowsItsLatestLine(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.WithTools(tools.Simple(tools.Spec{Name: "test", Tier: approval.LowRisk}, "Test", nil,
			func(ctx context.Context, env tools.Env, _ struct{}) (tools.Result, error) {
				for _, line := range []string{"ok cart", "ok till " + hubtest.APIKey} {
					env.Progress(line)
					_ = wait.Sleep(ctx, 10*time.Second)
				}
				return tools.Result{Text: "Passed."}, nil
			}))
		w.Script("test", model.Calls("test", "{}"))
		w.Me.Say("test")
		w.Me.Sees("› ok cart")
		w.Lacks(w.Me.Sees("› ok till").Text, "ok cart", hubtest.APIKey[:10])
		w.Me.Sees("echo: Passed.")
		w.Me.Rests()
	})
}

func TestShortTextBesideACallStaysAndDoesNotRing(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("when", func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error) {
			reply, err := model.After(3*time.Second, model.Calls("get_time", "{}"))(ctx, emit)
			reply.Text = "It is 42. Let me check the time."
			return reply, err
		}, model.Says("Noon."))
		w.Me.Ask("when", "Noon.")
		w.Me.Rests()
		hubtest.Equal(w, "it rings", w.Me.Sees("It is 42.").Rings, false)
	})
}
