package discord

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/markup"
)

func listening(t *testing.T, test func(w *world)) {
	offline(t, func(w *world) {
		w.in.listens = true
		w.start()
		test(w)
	})
}

// settled gives the bot time, and returns all that the inbox has.
func (w *world) settled() []bridge.Event {
	time.Sleep(time.Second)
	return w.in.all()
}

func TestEditFollowsItsMessageIntoTheThread(t *testing.T) {
	listening(t, func(w *world) {
		chat, _ := w.channel()
		id := chat.Mention("at 5")
		thread := chat.Thread(id)
		w.stop()
		w.start()
		for _, text := range []string{"at 6", "at 7"} {
			time.Sleep(time.Second)
			chat.Edit(id, "<@700> "+text)
		}
		e := w.settled()
		if len(e) != 3 {
			w.Fatalf("events: %+v", e)
		}
		w.expect(e[1].Edited && e[1].Text == "at 6" && e[1].Message == id && e[1].At.Chat == thread.ID &&
			slices.Equal(e[1].Within, e[0].Within), "edit: %+v", e[1])
		w.expect(e[1].ID != id && e[1].ID != e[2].ID, "ids repeat: %+v", e)
	})
}

func TestTalkIsOverheardOnlyWhereWanted(t *testing.T) {
	listening(t, func(w *world) {
		chat, at := w.channel()
		calls := len(w.discord.Requests())
		id := chat.Say("pizza?")
		chat.Edit(id, "pasta?")
		e := w.settled()
		w.expect(len(e) == 2 && e[0].Overheard && e[0].At == at && e[1].Overheard && e[1].Edited, "events: %+v", e)
		w.expect(len(w.discord.Requests()) == calls, "talk was answered: %+v", w.discord.Requests()[calls:])

		chat.StartThread().Say("elsewhere")
		w.discord.Set(discordtest.Settings{NoContentIntent: true})
		chat.Say("unreadable")
		e = w.settled()
		w.expect(len(e) == 3 && e[2].Text == "a topic", "events: %+v", e)
	})
}

func TestOnlyTheAskerIsNotified(t *testing.T) {
	offline(t, func(w *world) {
		chat, to := w.channel()
		m := bridge.Message{Text: "<@1002> @everyone", Notify: bridge.User{ID: alice}, ReplyTo: chat.Say("hi"),
			Question: true}
		w.send(to, m)
		shown := chat.Sees("reply to this message")
		w.expect(slices.Equal(shown.Mentions, []string{alice}) && !shown.Pings &&
			shown.ReplyTo == m.ReplyTo, "card: %+v", shown)

		m.Text, m.ReplyTo = strings.Repeat("x", 2000), "1"
		w.send(to, m)
		w.expect(chat.Sees(m.Text).ReplyTo == "", "replied to what is gone")

		m.Text = "no history"
		w.fail("POST", 1, discordtest.Fault{Status: 403, Body: `{"code":160002}`})
		w.send(to, m)
		dm, private := w.dm()
		w.send(private, m)
		w.expect(dm.Sees("no history").Text == m.Text, "a private message was added to")
	})
}

func TestAskPutsTheAskerInTheThread(t *testing.T) {
	online(t, func(w *world) {
		chat, _ := w.channel()
		thread := chat.Thread(w.event(chat.Command("ask", "why?")).At.Chat)
		w.discord.Until("the asker is added", func() bool { return slices.Equal(thread.Members(), []string{alice}) })
	})
}

func TestInvitedStrangerIsHeard(t *testing.T) {
	online(t, func(w *world) {
		text := markup.Plain(w.bot.Invitation("INVITED"))
		w.expect(strings.Contains(text, "/start INVITED to sayso"), "%s", text)
		chat := w.discord.DM(mallory)
		chat.Command("start", "WRONG")
		w.got(chat.Command("start", "INVITED"), chat.Say("/start INVITED"))
	})
}

func TestRefusalsForGood(t *testing.T) {
	offline(t, func(w *world) {
		_, to := w.dm()
		w.discord.Set(discordtest.Settings{Filter: "rude"})
		_, err := w.bot.Send(w.Context(), to, bridge.Message{Text: "rude"})
		w.expect(errors.Is(err, bridge.ErrRefused) && !errors.Is(err, bridge.ErrUnreachable), "a filter gave %v", err)
		for body, unreachable := range map[string]bool{`{"code":240000}`: false, `{"code":50278}`: true} {
			w.fail("POST", 1, discordtest.Fault{Status: 403, Body: body})
			_, err = w.bot.Send(w.Context(), to, card())
			w.expect(errors.Is(err, bridge.ErrRefused) && errors.Is(err, bridge.ErrUnreachable) == unreachable,
				"%s gave %v", body, err)
		}
	})
}
