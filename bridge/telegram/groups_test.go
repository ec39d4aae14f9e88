package telegram

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

func listening(t *testing.T, test func(w *world)) {
	t.Helper()
	inWorld(t, func(w *world) {
		w.in.listens = true
		w.run()
		test(w)
	})
}

func TestEdits(t *testing.T) {
	listening(t, func(w *world) {
		chat := w.Private(alice)
		id := chat.Say("at 5")
		for _, text := range []string{"at 6", "at 7", "at 7"} {
			chat.Edit(id, text)
		}
		e := w.heard()
		w.expect(len(e) == 4 && !e[0].Edited && e[1].Edited && e[1].Text == "at 6", "%s", encode(e))
		w.expect(e[0].Message == decimal(id) && e[1].Message == e[0].Message, "the edit names another message: %s",
			encode(e))
		w.expect(e[0].ID != e[1].ID && e[1].ID != e[2].ID && e[2].ID == e[3].ID, "only a repeat may share an id: %s",
			encode(e))

		w.Push("edited_message", fields{"edit_date": 1, "location": fields{}, "from": fields{"id": alice},
			"chat": fields{"id": alice, "type": "private"}})
		w.becomes("a live location's step", nil)
	})
}

func TestTalkIsOverheardOnlyWhereWanted(t *testing.T) {
	listening(t, func(w *world) {
		w.Group(team, 56, bob).Say("elsewhere")
		w.becomes("talk in another topic", nil)
		topic := w.Group(team, 55, bob)
		id := topic.Say("pizza?")
		w.becomes("talk", &event{Text: "pizza?", Overheard: true})
		topic.Edit(id, "pasta?")
		w.becomes("its edit", &event{Text: "pasta?", Overheard: true, Edited: true})
		topic.Say(mention + " sum up")
		w.becomes("a request", &event{Text: "sum up"})
		w.expect(len(w.Calls("sendMessage", "sendChatAction")) == 0, "talk was acknowledged")
	})
}

func TestReplyBringsTheFileAlong(t *testing.T) {
	listening(t, func(w *world) {
		group := w.Group(team, 0, alice)
		for kind, want := range map[string]bridge.FileKind{"voice": bridge.Voice, "photo": bridge.Photo,
			"document": bridge.Document} {
			group.Reply(group.As(bob).SendFile(kind, "", "content", ""), "/ask what is this?")
			e := w.heard()
			w.expect(len(e) == 1 && e[0].Quote.Author == "User12" && e[0].Files[0].Kind == want &&
				e[0].Files[0].Quoted, "%s", encode(e))
		}
		group.SendFile("photo", "", "content", "/ask who?")
		e := w.heard()
		w.expect(len(e) == 1 && e[0].Text == "who?" && !e[0].Files[0].Quoted, "%s", encode(e))
	})
}

func TestAnonymousAdminIsNamedAsTheCause(t *testing.T) {
	listening(t, func(w *world) {
		topic := w.Group(team, 55, alice)
		topic.SayAnonymously("chatter")
		topic.SayAnonymously("/stop")
		e := w.heard()
		w.expect(len(e) == 1 && e[0].Anonymous && e[0].From.ID+e[0].Command+e[0].Text == "" &&
			e[0].Message != "", "%s", encode(e))
		w.expect(w.logged("anonymous admin"), "no log line")
	})
}

func TestPrivacyMode(t *testing.T) {
	listening(t, func(w *world) {
		w.Set(telegramtest.Settings{Privacy: telegramtest.PrivacyOn})
		group := w.Group(team, 0, alice)
		group.AddBot()
		w.becomes("joining", &event{Joined: true})
		w.expect(strings.Contains(w.bot.HearingLimit(), "/setprivacy"), "the limit is %q", w.bot.HearingLimit())
		w.expect(strings.Contains(w.lastCall("setMyCommands")["commands"], `"ask"`), "the menu lacks /ask")

		group.Say(mention + " unheard")
		asked := decimal(group.Say("/ask book it"))
		w.hears("book it")
		w.send(toTeam, bridge.Message{Text: "When?", Question: true, ReplyTo: asked})
		question := group.Await("When?")
		w.expect(question.ForceReply, "the question asks for no reply")
		group.Reply(question.ID, "Monday")
		w.hears("Monday")

		withButtons := card("Where?")
		withButtons.Question = true
		w.send(toTeam, withButtons)
		group.Await("reply to this message", "Approve")

		w.Set(telegramtest.Settings{Privacy: telegramtest.PrivacyOff})
		group.AddBot()
		w.becomes("joining again", &event{Joined: true})
		w.expect(w.bot.HearingLimit() == "", "the limit is still %q", w.bot.HearingLimit())
	})
}

func TestOnlyTheAskerIsNotified(t *testing.T) {
	inWorld(t, func(w *world) {
		group := w.Group(team, 0, alice)
		m := card(`@bob_b [Bob](tg://user?id=12) <a href="tg://user?id=12">Bob</a>`)
		asked := group.Say("hi")
		m.Notify, m.ReplyTo = bridge.User{ID: "11", Name: "<b>@bob_b"}, decimal(asked)
		w.send(toTeam, m)
		w.FailNext("sendMessage", telegramtest.BadRequest("can't parse entities"))
		w.send(toTeam, m)
		shown := group.Messages()
		w.expect(slices.Equal(shown[0].Mentions, []int64{alice}) && shown[0].ReplyTo == asked, "%+v", shown[0])
		w.expect(shown[0].Pings == nil && shown[1].Pings == nil && shown[1].Mentions == nil, "%+v", shown)

		m.Text, m.ReplyTo = strings.Repeat("x", 4096), "1"
		w.send(toTeam, m)
		w.send(toAlice, m)
		w.expect(group.Await(m.Text).ReplyTo == 0 &&
			w.Private(alice).Await(m.Text).Mentions == nil, "a full or private message was added to")
		w.expect(len(w.Refusals()) == 0, "refused: %q", w.Refusals())
	})
}

func TestReplyDoesNotCrossIntoASupergroup(t *testing.T) {
	inWorld(t, func(w *world) {
		group := w.Group(team, 0, alice)
		m := bridge.Message{Text: "answer", ReplyTo: decimal(group.Say("hi"))}
		group = group.Upgrade(-1009)
		for range 2 {
			w.send(toTeam, m)
			w.expect(group.Await("answer").ReplyTo == 0, "replied by an old number")
		}
	})
}

func TestInvitation(t *testing.T) {
	listening(t, func(w *world) {
		text := markup.Plain(w.bot.Invitation("_a-b_"))
		w.expect(strings.Contains(text, " https://t.me/sayso_test_bot?start=_a-b_ "), "%s", text)
		w.Private(bob).Say("/start _a-b_")
		w.becomes("the tap on Start", &event{Command: "start", Text: "_a-b_"})
	})
}

func TestGroupPaceKeepsToTwentyAMinute(t *testing.T) {
	pace := New(Config{}).Traits().Shared
	if most := pace.Burst + int(time.Minute/pace.Every); most > 20 {
		t.Errorf("a minute can hold %d calls", most)
	}
}
