package discord

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/tools"
)

// shows wants the chat to hold just these texts; an ephemeral one is in brackets.
func (w *world) shows(chat discordtest.Chat, want ...string) {
	w.Helper()
	var have []string
	for _, m := range chat.Messages() {
		if m.Ephemeral {
			m.Text = "[" + m.Text + "]"
		}
		have = append(have, m.Text)
	}
	w.expect(slices.Equal(have, want), "the chat shows %q, want %q", have, want)
}

func TestCommandsAreRegisteredThroughAnOutage(t *testing.T) {
	offline(t, func(w *world) {
		w.in.code = "PAIR42"
		w.fail("PUT", 3, discordtest.Fault{Status: 503})
		w.start()
		w.discord.Until("registered", func() bool { return len(w.discord.Commands()) == 5 })
		prompt, model := w.discord.Commands()[0].Options[0], w.discord.Commands()[3].Options[0]
		w.expect(prompt.Required && !model.Required && model.Autocomplete &&
			model.Name == "provider-model", "options: %+v, %+v", prompt, model)
		for _, want := range []string{"client_id=700&scope=bot+applications.commands&permissions=309237746688",
			"/start PAIR42"} {
			w.expect(strings.Contains(w.log.String(), want), "the log lacks %q:\n%s", want, &w.log)
		}
	})
}

func TestInteractionsAreAcknowledgedWhileTheStoreIsSlow(t *testing.T) {
	online(t, func(w *world) {
		chat, at := w.dm()
		w.send(at, card())
		w.in.onAccept(func() error { time.Sleep(4 * time.Second); return nil })
		w.got(chat.Say("first"), chat.Command("model", " a/b "), chat.Tap(chat.Offered("deny"), "deny"),
			chat.Say("last"))
		command, tap := w.in.all()[1], w.in.all()[2]
		w.expect(command.Command == "model" && command.Text == "a/b" && command.At == at &&
			command.From.ID == alice, "command: %+v", command)
		w.expect(tap.Tap.Data == "no" && tap.Tap.Message == chat.Offered("deny").ID, "tap: %+v", tap.Tap)
		w.discreet(fmt.Sprintf("%+v %+v", w.in.all(), tap.Tap))
	})
}

func TestRepliesResolveTheCommand(t *testing.T) {
	online(t, func(w *world) {
		chat, at := w.channel()
		w.fail("/callback", 1, discordtest.Fault{Status: 500})
		e := w.event(chat.Command("new", ""))
		w.expect(e.At == at && chat.Messages()[0].Thinking, "event %+v, messages %+v", e, chat.Messages())
		w.send(at, bridge.Message{Text: "one", Answers: e.ID, Nonce: "1"})
		w.send(at, bridge.Message{Text: "one", Answers: e.ID, Nonce: "1"})
		two := w.send(at, bridge.Message{Text: "two", Answers: e.ID, Nonce: "2", Personal: true})
		w.must(w.bot.Edit(w.Context(), at, two, bridge.Message{Text: "2", Personal: true}))
		w.shows(chat, "one", "[2]")
		w.must(w.bot.Delete(w.Context(), at, two))
		w.shows(chat, "one")
	})
}

func TestReplyWaitsForASlowAcknowledgement(t *testing.T) {
	online(t, func(w *world) {
		chat, at := w.dm()
		sent := make(chan error, 1)
		w.discord.Break(func(r discordtest.Request) *discordtest.Fault {
			if strings.HasSuffix(r.Path, "/callback") {
				time.Sleep(2 * time.Second)
			}
			return nil
		})
		go func() {
			time.Sleep(time.Second)
			_, err := w.bot.Send(w.Context(), at,
				bridge.Message{File: &tools.File{Name: "a.md", Data: []byte("a")}, Answers: w.in.all()[0].ID})
			sent <- err
		}()
		chat.Command("new", "")
		w.must(<-sent)
		w.expect(len(chat.Messages()) == 1 && len(chat.Messages()[0].Files) == 1, "messages: %+v", chat.Messages())
	})
}

func TestPersonalRepliesStayHidden(t *testing.T) {
	online(t, func(w *world) {
		chat, at := w.channel()
		w.send(at, bridge.Message{Text: "notes", Personal: true, Answers: chat.Command("memory", "")})
		w.send(at, bridge.Message{Text: "owners only", Personal: true, Answers: chat.Command("new", "")})
		w.shows(chat, "[notes]", "Answered privately.", "[owners only]")

		err := w.bot.Edit(w.Context(), at, chat.Sees("privately").ID, bridge.Message{Text: "secret", Personal: true})
		w.expect(errors.Is(err, bridge.ErrGone), "a personal edit of a public message gave %v", err)
	})
}

func TestRepliesOutliveTheToken(t *testing.T) {
	for name, end := range map[string]func(*world){
		"expiry":  func(*world) { time.Sleep(15 * time.Minute) },
		"restart": func(w *world) { w.stop(); w.start() },
		"revoked": func(w *world) { w.fail("/webhooks", -1, discordtest.Fault{Status: 401, Body: `{"code":50027}`}) },
	} {
		t.Run(name, func(t *testing.T) {
			online(t, func(w *world) {
				chat, at := w.channel()
				dm, private := w.dm()
				public, personal, inDM := chat.Command("new", ""), chat.Command("memory", ""), dm.Command("memory", "")
				early := w.send(at, bridge.Message{Text: "early", Answers: public})
				end(w)
				w.must(w.bot.Edit(w.Context(), at, early, bridge.Message{Text: "edited"}))
				w.send(at, bridge.Message{Text: "late", Answers: public})
				_, err := w.bot.Send(w.Context(), at, bridge.Message{Text: "notes", Personal: true, Answers: personal})
				w.expect(errors.Is(err, bridge.ErrRefused), "a personal reply gave %v", err)
				w.shows(chat, "edited", "[]", "late")
				w.send(private, bridge.Message{Text: "notes", Personal: true, Answers: inDM})
				w.shows(dm, "[]", "notes")
			})
		})
	}
}

func TestCommandThatCouldNotBeAcknowledgedIsStillAnswered(t *testing.T) {
	online(t, func(w *world) {
		w.provokes = true
		chat, at := w.dm()
		w.discord.Dispatch("INTERACTION_CREATE", fmt.Sprintf(
			`{"id":"5","application_id":"700","type":2,"token":"%s5","channel_id":%q,`+
				`"user":{"id":"1001"},"data":{"name":"new"}}`, discordtest.TokenPrefix, chat.ID))
		w.send(w.event("5").At, bridge.Message{Text: "done", Answers: "5"})
		w.expect(w.event("5").At == at, "event: %+v", w.event("5"))
		w.shows(chat, "done")
	})
}

func TestEphemeralMenuIsEditedThroughItsTap(t *testing.T) {
	online(t, func(w *world) {
		chat, at := w.channel()
		menu := bridge.Message{Text: "Pick",
			Choices: []bridge.Button{{Label: "A", Data: "a"}, {Label: "B", Data: "b"}}, Personal: true}
		menu.Answers = chat.Command("memory", "")
		w.send(at, menu)
		time.Sleep(time.Hour)
		tap := w.event(chat.Tap(chat.Offered("B"), "B"))
		w.expect(tap.Tap.Data == "b", "tap: %+v", tap.Tap)
		w.must(w.bot.Acknowledge(w.Context(), tap, ""))
		w.must(w.bot.Edit(w.Context(), at, tap.Tap.Message,
			bridge.Message{Text: "Picked", Answers: tap.ID, Personal: true}))
		w.shows(chat, "[Picked]")
	})
}

func TestStrangersAreRefusedInPrivate(t *testing.T) {
	online(t, func(w *world) {
		chat, at := w.channel()
		stranger := chat.As(mallory)
		w.send(at, bridge.Message{Text: "card", Buttons: card().Buttons})
		stranger.Command("new", "")
		stranger.Command("ask", "anything")
		w.expect(len(stranger.Suggest("model", "a")) == 0, "a stranger got suggestions")
		tap := stranger.Tap(chat.Offered("approve"), "approve")
		w.got(tap)
		w.must(w.bot.Acknowledge(w.Context(), w.event(tap), "Owners *only*"))
		w.shows(chat, "card", "["+strangerNote+"]", "["+strangerNote+"]", `[Owners \*only\*]`)
		stored, _ := w.in.Recall()
		w.expect(len(stored) == 0, "a stranger left %v", stored)
	})
}

func TestBeforePairingAStrangerIsToldHow(t *testing.T) {
	offline(t, func(w *world) {
		w.in.code = "PAIR42"
		w.start()
		chat := w.discord.DM(mallory)
		chat.Command("start", "wrong")
		w.shows(chat, "["+unpairedNote+"]")
	})
}

func TestAsk(t *testing.T) {
	online(t, func(w *world) {
		dm, private := w.dm()
		for _, prompt := range []string{"hello", strings.Repeat("*", 6000), strings.Repeat("🚀", 3000),
			strings.Repeat("`|", 3000)} {
			e := w.event(dm.Command("ask", prompt))
			w.expect(e.Command == "" && e.Text == prompt && e.At == private, "event: %+v", e)
		}
		dm.Sees("> hello")

		chat, _ := w.channel()
		e := w.event(chat.Command("ask", "in a server"))
		thread := chat.Thread(chat.Sees("in a server").ID)
		w.expect(e.At.Chat == thread.ID, "event: %+v", e)
		e = w.event(thread.Command("ask", "in its thread"))
		w.expect(e.At.Chat == thread.ID &&
			slices.Equal(e.Within, []string{discordtest.ChannelID, discordtest.GuildID}), "event: %+v", e)
	})
}

func TestAutocomplete(t *testing.T) {
	offline(t, func(w *world) {
		w.in.suggest = func(e bridge.Event) []string {
			if e.Text == "slow" {
				time.Sleep(5 * time.Second)
			}
			return append([]string{strings.Repeat("x", 101), ""},
				slices.Repeat([]string{e.Command + " " + e.Text}, 30)...)
		}
		w.start()
		chat, _ := w.dm()
		found := chat.Suggest("model", "oll")
		w.expect(len(found) == 25 && found[0] == "model oll", "suggestions: %q", found)
		w.expect(len(chat.Suggest("model", "slow")) == 0, "waited for slow suggestions")
		w.got()
	})
}

func TestErrorsHoldNoInteractionToken(t *testing.T) {
	online(t, func(w *world) {
		chat, at := w.dm()
		id := chat.Command("new", "")
		for _, status := range []int{0, 404, 429, 502} {
			w.discord.Break(func(r discordtest.Request) *discordtest.Fault {
				return &discordtest.Fault{Status: status, Body: r.Path}
			})
			_, err := w.bot.Send(w.Context(), at, bridge.Message{Text: "hi", Answers: id})
			w.expect(err != nil, "status %d gave no error", status)
			w.discreet(fmt.Sprint(err))
		}
	})
}

func TestTokensAreBounded(t *testing.T) {
	var ts tokens
	for i := range maxTokens + 1 {
		ts.add(newToken(interaction{ID: fmt.Sprint(i), ChannelID: "1"}))
	}
	if ts.find("1", "0") != nil || ts.find("1", "1") == nil {
		t.Error("want just the oldest token dropped")
	}
}
