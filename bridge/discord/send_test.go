package discord

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/tools"
)

func card() bridge.Message {
	return bridge.Message{Text: "Write `a.txt`\n\n```diff\n-old\n+new\n```", Ring: true, Buttons: [][]bridge.Button{{
		{Label: "Approve", Data: "yes", Style: bridge.Positive}, {Label: "Deny", Data: "no", Style: bridge.Negative},
		{Label: "Always", Data: "ever"},
	}}}
}

func TestCardIsSentEditedAndDeletedWithoutTheGateway(t *testing.T) {
	offline(t, func(w *world) {
		chat, to := w.dm()
		id := w.send(to, card())
		m := chat.Sees("```diff\n-old\n+new\n```")
		want := []discordtest.Button{{Label: "Approve", Data: "yes", Style: 3}, {Label: "Deny", Data: "no", Style: 4},
			{Label: "Always", Data: "ever", Style: 2}}
		w.expect(m.ID == id && slices.Equal(m.Buttons, want) && !m.Silent && !m.Previews, "card: %+v", m)

		w.must(w.bot.Edit(w.Context(), to, id, bridge.Message{Text: "Approved"}))
		m = chat.Sees("Approved")
		w.expect(len(m.Buttons) == 0 && !m.Previews, "settled card: %+v", m)

		w.must(w.bot.Typing(w.Context(), to))
		w.must(w.bot.Delete(w.Context(), to, id))
		w.expect(len(chat.Messages()) == 0, "the message is still there")
	})
}

func TestLargestMenuFits(t *testing.T) {
	offline(t, func(w *world) {
		chat, to := w.dm()
		m := bridge.Message{Text: "Pick", Buttons: make([][]bridge.Button, 4)}
		for i := range 20 {
			m.Choices = append(m.Choices, bridge.Button{Label: strings.Repeat("é", 5*i), Data: fmt.Sprintf("%064d", i)})
			m.Buttons[i/5] = append(m.Buttons[i/5], bridge.Button{Label: "b", Data: fmt.Sprint(i)})
		}
		w.send(to, m)
		shown := chat.Sees("Pick")
		w.expect(len(shown.Buttons) == 40 && shown.Buttons[19].Menu != "" && shown.Buttons[20].Menu == "" &&
			shown.Silent, "menu: %+v", shown)
	})
}

func TestFileIsUploaded(t *testing.T) {
	offline(t, func(w *world) {
		chat, to := w.dm()
		png := []byte("\x89PNG\r\n\x1a\npixels")
		w.send(to, bridge.Message{File: &tools.File{Name: "a \"b\"\r\nc.png", Data: png}, Nonce: "n"})
		f := chat.Messages()[0].Files[0]
		w.expect(f.Name == `a "b" c.png` && f.Type == "image/png" && slices.Equal(f.Data, png), "file: %+v", f)
	})
}

func TestLongRepliesFitAndLoseNothing(t *testing.T) {
	code := "```" + strings.Repeat("l", 200) + "\n" + strings.Repeat(strings.Repeat("x", 44)+"\n", 100) + "```"
	for _, text := range []string{strings.Repeat("x", 2000), strings.Repeat("x", 2001), code} {
		offline(t, func(w *world) {
			chat, to := w.dm()
			for _, part := range w.bot.Split(text) {
				w.send(to, bridge.Message{Text: part})
			}
			shown := 0
			for _, m := range chat.Messages() {
				shown += strings.Count(m.Text, "x")
				w.expect(strings.Count(m.Text, "```")%2 == 0, "a fence is left open in %q", m.Text)
			}
			w.expect(shown == strings.Count(text, "x"), "%d of %d characters show", shown, strings.Count(text, "x"))
		})
	}
}

func TestNothingPings(t *testing.T) {
	const loud = "@everyone @here <@&77>"
	online(t, func(w *world) {
		chat, to := w.channel()
		w.must(w.bot.Edit(w.Context(), to, w.send(to, card()), bridge.Message{Text: loud, Buttons: card().Buttons}))
		w.must(w.bot.Acknowledge(w.Context(), w.event(chat.Tap(chat.Offered("deny"), "deny")), loud))
		command := chat.Command("new", "")
		for _, answers := range []string{"", command, command} {
			w.send(to, bridge.Message{Text: loud, Answers: answers})
		}
		chat.Command("ask", loud)
		w.expect(len(chat.Messages()) == 6, "messages: %+v", chat.Messages())
		for _, m := range chat.Messages() {
			w.expect(!m.Pings && !m.Previews && strings.Contains(m.Text, "everyone"), "message: %+v", m)
		}
	})
}

func TestRetryAfterALostReplyDoublesNothing(t *testing.T) {
	offline(t, func(w *world) {
		chat, to := w.dm()
		m := bridge.Message{Text: "once", Nonce: strings.Repeat("n", 25)}
		w.fail("POST", 1, discordtest.Fault{Status: 502, After: true})
		_, err := w.bot.Send(w.Context(), to, m)
		w.expect(err != nil && len(w.discord.Requests()) == 1, "want one failed attempt, got %d and %v",
			len(w.discord.Requests()), err)
		id := w.send(to, m)
		w.expect(len(chat.Messages()) == 1 && chat.Messages()[0].ID == id, "messages: %+v", chat.Messages())
	})
}

func TestErrorsSteerTheOutbox(t *testing.T) {
	coded := func(status, code int) discordtest.Fault {
		return discordtest.Fault{Status: status, Body: fmt.Sprintf(`{"code":%d,"message":"no"}`, code)}
	}
	refused, gone := bridge.ErrRefused, bridge.ErrGone
	offline(t, func(w *world) {
		_, to := w.dm()
		for _, c := range []struct {
			fault      discordtest.Fault
			send, edit error // nil: try again
		}{
			{fault: discordtest.Fault{}},
			{fault: coded(401, 0)},
			{fault: coded(500, 0)},
			{fault: discordtest.Fault{Status: 403, Body: "<html>a proxy</html>"}},
			{coded(400, 50035), refused, refused},
			{coded(403, 50007), refused, refused},
			{coded(413, 40005), refused, refused},
			{coded(404, 10003), refused, gone},
			{coded(400, 50083), refused, gone},
			{coded(404, 10008), gone, gone},
		} {
			w.fail("/messages", 2, c.fault)
			_, sendErr := w.bot.Send(w.Context(), to, card())
			for err, want := range map[error]error{sendErr: c.send, w.bot.Edit(w.Context(), to, "1", card()): c.edit} {
				w.expect(err != nil && errors.Is(err, refused) == errors.Is(want, refused) &&
					errors.Is(err, gone) == errors.Is(want, gone),
					"%+v gave %v, want %v", c.fault, err, want)
			}
		}
	})
}

func TestHungCallEnds(t *testing.T) {
	offline(t, func(w *world) {
		_, to := w.dm()
		w.discord.Break(func(discordtest.Request) *discordtest.Fault {
			<-w.Context().Done()
			return &discordtest.Fault{}
		})
		_, err := w.bot.Send(w.Context(), to, card())
		w.expect(err != nil && !permanent(err), "error: %v", err)
	})
}

func TestRateLimitsAreKept(t *testing.T) {
	for name, c := range map[string]struct {
		fault  discordtest.Fault
		global bool
	}{
		"429":    {fault: discordtest.Fault{Status: 429, Body: `{"retry_after":3.0}`}},
		"global": {discordtest.Fault{Status: 429, Body: `{"retry_after":3,"global":true}`}, true},
		"ban":    {discordtest.Fault{Status: 429, Header: http.Header{"Retry-After": {"3"}}, Body: "<html>"}, true},
		"bucket": {fault: discordtest.Fault{Status: 200, Body: "{}",
			Header: http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset-After": {"3"}}}},
	} {
		t.Run(name, func(t *testing.T) {
			offline(t, func(w *world) {
				_, to := w.dm()
				_, elsewhere := w.channel()
				one, other := w.send(to, card()), w.send(to, card())
				w.fail("PATCH", 1, c.fault)
				_, flooded := errors.AsType[*bridge.FloodError](w.bot.Edit(w.Context(), to, one, card()))
				w.expect(flooded == (c.fault.Status == 429), "flooded: %v", flooded)

				time.Sleep(time.Second)
				flood, _ := errors.AsType[*bridge.FloodError](w.bot.Edit(w.Context(), to, other, card()))
				w.expect(flood != nil && flood.Wait == 2*time.Second &&
					len(w.discord.Requests()) == 3, "inside the wait: %v", flood)
				_, err := w.bot.Send(w.Context(), elsewhere, card())
				w.expect((err != nil) == c.global, "another chat: %v", err)

				time.Sleep(2 * time.Second)
				w.must(w.bot.Edit(w.Context(), to, other, card()))
			})
		})
	}
}

func TestCheck(t *testing.T) {
	offline(t, func(w *world) {
		w.provokes = true
		name, warnings, err := w.newBot(" Bot " + discordtest.Token + "\n").Check(w.Context())
		w.expect(name == discordtest.BotName && warnings == nil && err == nil, "sound: %q, %q, %v", name, warnings, err)

		w.discord.Set(discordtest.Settings{NoContentIntent: true})
		_, warnings, _ = w.bot.Check(w.Context())
		w.expect(len(warnings) == 1 && strings.Contains(warnings[0], "Message Content"), "no intent: %q", warnings)

		w.fail("/applications", 1, discordtest.Fault{Status: 200,
			Body: `{"id":"7","flags":262144,"approximate_guild_count":0,` +
				`"interactions_endpoint_url":"https://example.test"}`})
		_, warnings, _ = w.bot.Check(w.Context())
		w.expect(len(warnings) == 2 && strings.Contains(warnings[0], "Endpoint") &&
			strings.Contains(warnings[1], "client_id=7&"), "set-up: %q", warnings)

		_, _, err = w.newBot("wrong").Check(w.Context())
		w.expect(strings.Contains(fmt.Sprint(err), "DISCORD_BOT_TOKEN"), "wrong token: %v", err)

		w.fail("", -1, discordtest.Fault{})
		_, _, err = w.bot.Check(w.Context())
		w.expect(strings.Contains(fmt.Sprint(err), "DISCORD_API_URL"), "no network: %v", err)
		w.discreet(fmt.Sprint(err))
	})
}
