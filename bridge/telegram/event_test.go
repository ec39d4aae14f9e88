package telegram

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

type event = bridge.Event

// becomes checks the content of the one event that was heard, or that there was none.
func (w *world) becomes(name string, want *event) {
	w.Helper()
	var got *event
	if heard := w.heard(); len(heard) > 0 {
		got = &heard[0]
		got.ID, got.Message, got.At, got.From = "", "", bridge.Address{}, bridge.User{}
	}
	if !reflect.DeepEqual(got, want) {
		w.Errorf("%s became %s, want %s", name, encode(got), encode(want))
	}
}

func TestTypedText(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run()
		for _, c := range []struct {
			text           string
			private, group *event
		}{
			{"hello", &event{Text: "hello"}, nil},
			{"🚀 @SAYSO_test_bot go", &event{Text: "🚀 go"}, &event{Text: "🚀 go"}},
			{mention, &event{Text: mention}, &event{Text: mention}},
			{mention + "_two hi", &event{Text: mention + "_two hi"}, nil},
			{"/Model\n a/b ", &event{Command: "model", Text: "a/b"}, &event{Command: "model", Text: "a/b"}},
			{"/start CODE", &event{Command: "start", Text: "CODE"}, &event{Command: "start", Text: "CODE"}},
			{"/odd@SAYSO_test_bot x", &event{Command: "odd", Text: "x"}, &event{Command: "odd", Text: "x"}},
			{mention + " /stop", &event{Command: "stop"}, &event{Command: "stop"}},
			{"/stop@other_bot", nil, nil},
			{"/ask /stop it", &event{Text: "/stop it"}, &event{Text: "/stop it"}},
			{"/ask" + mention, &event{Text: mention}, &event{Text: mention}},
			{"/ask@other_bot why", nil, nil},
			{"/typo", &event{Command: "typo"}, nil},
			{"/etc/hosts is odd", &event{Text: "/etc/hosts is odd"}, nil},
			{"/tmp is full", &event{Text: "/tmp is full"}, nil},
			{"say /stop", &event{Text: "say /stop"}, nil},
		} {
			w.Private(alice).Say(c.text)
			w.becomes(c.text, c.private)
			w.Group(team, 0, alice).Say(c.text)
			w.becomes("in a group, "+c.text, c.group)
		}
	})
}

func TestContent(t *testing.T) {
	file := func(kind bridge.FileKind, name string) []bridge.Attachment {
		return []bridge.Attachment{{Kind: kind, Ref: "f", Name: name}}
	}
	inWorld(t, func(w *world) {
		w.run()
		for posted, want := range map[string]*event{
			`{"text":"🚀 see this now","entities":[{"type":"text_link","offset":7,"length":4,` +
				`"url":"https://a.test"}]}`: {Text: "🚀 see this (https://a.test) now"},
			`{"text":"a","entities":[{"type":"mention","offset":-1,"length":9},` +
				`{"type":"text_link","length":9}]}`: {Text: "a"},
			`{"text":"a","entities":"of a new shape"}`: {Text: "a"},
			`{"location":{"latitude":1.5,"longitude":-2}}`: {
				Text: "Location: latitude 1.500000, longitude -2.000000",
			},
			`{"location":{},"venue":{"title":"Café","address":"1 Road","location":{}}}`: {
				Text: "Place: Café, 1 Road (latitude 0.000000, longitude 0.000000)",
			},
			`{"contact":{"first_name":"Sam","phone_number":"+1"}}`: {Text: "Contact: Sam, +1"},
			`{"rich_message":{"blocks":[{"type":"heading","text":"T"},{"type":"paragraph",` +
				`"text":["a ",{"type":"url","text":"b","url":"u"}]}]}}`: {Text: "T\na b (u)"},
			`{"caption":"c","media_group_id":"1","photo":[{"file_id":"f","width":9},` +
				`{"file_id":"small","width":1}]}`: {Text: "c", Partial: true, Files: file(bridge.Photo, "photo-1.jpg")},
			`{"document":{"file_id":"f","file_name":"Makefile","mime_type":"text/plain"}}`: {
				Files: file(bridge.Document, "Makefile"),
			},
			`{"voice":{"file_id":"f"}}`: {Files: file(bridge.Voice, "voice-1.ogg")},
			`{"audio":{"file_id":"f","file_name":"memo","mime_type":"audio/mp4"}}`: {
				Files: file(bridge.Voice, "memo.m4a"),
			},
			`{"video_note":{"file_id":"f"}}`:                       {Files: file(bridge.Voice, "video-note-1.mp4")},
			`{"animation":{"width":1},"document":{"file_id":"f"}}`: {Unsupported: "an animation"},
			`{"poll":{}}`: {Unsupported: "a poll"},
			`{"text":"/stop","entities":[{"type":"bot_command","length":5}],` +
				`"forward_origin":{"chat":{"title":"News"}}}`: {
				Partial: true, Quote: &bridge.Quote{Author: "News", Text: "/stop", Forwarded: true},
			},
			`{"text":"why?","quote":{"text":"b"},"reply_to_message":{"message_id":2,` +
				`"from":{"first_name":"Sam"},"text":"a b"}}`: {
				Text: "why?", Quote: &bridge.Quote{Author: "Sam", Text: "b", Message: "2"},
			},
			`{"text":"why?","quote":{"text":"b"},"external_reply":{"origin":{"sender_user_name":"Sam"}}}`: {
				Text: "why?", Quote: &bridge.Quote{Author: "Sam", Text: "b"},
			},
			`{"text":"what?","reply_to_message":{"message_id":2,"photo":[{"file_id":"f"}]}}`: {
				Text: "what?", Quote: &bridge.Quote{Message: "2"},
				Files: []bridge.Attachment{{Kind: bridge.Photo, Ref: "f", Name: "photo-2.jpg", Quoted: true}},
			},
			`{"pinned_message":{"text":"a"}}`:            nil,
			`{"text":"a","sender_chat":{"id":-7}}`:       {Anonymous: true},
			`{"text":"a","from":{"id":9,"is_bot":true}}`: nil,
		} {
			message := fields{"message_id": 1}
			w.must(json.Unmarshal([]byte(posted), &message))
			w.Private(alice).Post(message)
			w.becomes(posted, want)
		}
		w.Push("edited_message",
			fields{"text": "a", "from": fields{"id": alice}, "chat": fields{"id": alice, "type": "private"}})
		w.becomes("an edit", nil)
		w.expect(w.Unconfirmed() == 0, "an update blocks the queue")
	})
}

func TestTopics(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run()
		topic, general := w.Group(team, 55, alice), w.Group(team, 0, alice)
		topic.Post(fields{"text": "chatter", "reply_to_message": telegramtest.Message{ID: 55, Chat: team}.Fields()})
		w.hears()

		topic.Say(mention + " hi")
		general.Post(fields{"text": "and?", "message_thread_id": 900,
			"reply_to_message": telegramtest.Message{ID: 900, Chat: team, Text: "said"}.Fields()})
		heard := w.heard()
		w.expect(len(heard) == 2 && heard[0].At.Topic == "55" && heard[1].At == toTeam &&
			heard[1].Quote.Text == "said", "%+v", heard)
		w.expect(heard[0].From == bridge.User{ID: "11", Name: "User11"}, "from %+v", heard[0].From)
		for _, e := range heard {
			w.send(e.At, bridge.Message{Text: "answer"})
			w.must(w.bot.Typing(w.Context(), e.At))
		}
		w.expect(len(topic.Messages()) == 1 && len(general.Messages()) == 1, "an answer missed its topic")
		w.expect(w.lastCall("sendChatAction")["message_thread_id"] == "1", "typing in General needs thread 1")
	})
}

func TestLongPasteInAGroup(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run()
		group, piece := w.Group(team, 0, alice), strings.Repeat("🚀", 2000)
		group.Say(mention + " " + piece)
		w.expect(w.heard()[0].Partial, "the first piece is not partial")
		w.in.locked(func() { w.in.full = errFull }) // the rest is delivered more than once
		group.As(bob).Say("in between")
		for _, text := range []string{piece, piece, "the question"} {
			time.Sleep(1500 * time.Millisecond)
			group.Say(text)
		}
		time.Sleep(3 * time.Second)
		group.Say("chatter")
		time.Sleep(time.Minute)
		w.in.locked(func() { w.in.full = nil })
		time.Sleep(time.Minute)
		w.hears(piece, piece, "the question")
	})
}

func TestPasteCutAtAnEarlyParagraphIsPartial(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run()
		w.Private(alice).Say(strings.Repeat("a", 2049))
		w.expect(w.heard()[0].Partial, "the rest would be answered apart")
	})
}

func TestForwardsFollowTheirCommentInAGroup(t *testing.T) {
	for name, fault := range map[string]error{"at once": nil, "delivered again": errFull} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.run()
				group := w.Group(team, 0, alice)
				forward := func(by telegramtest.Chat, text string) {
					by.Post(fields{"text": text, "forward_origin": fields{"sender_user_name": "Kim"}})
				}
				w.in.locked(func() { w.in.full = fault })
				forward(group, "too early")
				group.Say(mention + " summarise")
				group.Say("chatter")
				forward(group.As(bob), "another's")
				forward(group, "one")
				time.Sleep(time.Second)
				forward(group, "two")
				time.Sleep(3 * time.Second)
				forward(group, "too late")
				time.Sleep(time.Minute)
				w.in.locked(func() { w.in.full = nil })
				time.Sleep(time.Minute)
				heard := w.heard()
				w.expect(len(heard) == 3 && heard[0].Text == "summarise" && !heard[0].Partial &&
					heard[1].Quote.Text == "one" && heard[2].Quote.Text == "two", "heard %s", encode(heard))
			})
		})
	}
}

func TestTaps(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run()
		at := bridge.Address{Platform: "telegram", Chat: "-500", Topic: "55"}
		id, stranger := w.send(at, card("card")), w.Group(team, 55, bob)
		ref := stranger.Press(stranger.Await("card"), "Deny")
		w.Push("callback_query", fields{"id": "lost", "from": fields{"id": alice}, "data": "a"})
		taps := w.heard()
		w.expect(len(taps) == 2 && taps[0].At == at && *taps[0].Tap == bridge.Tap{Data: "d", Message: id, Ref: ref},
			"%s", encode(taps))

		w.must(w.bot.Acknowledge(w.Context(), taps[0], strings.Repeat("é", 300)))
		w.FailNext("answerCallbackQuery",
			telegramtest.BadRequest("query is too old and response timeout expired or query ID is invalid"))
		w.must(w.bot.Acknowledge(w.Context(), taps[1], ""))
	})
}

func TestSupergroupKeepsItsOldAddress(t *testing.T) {
	for name, learn := range map[string]func(w *world, old, now telegramtest.Chat){
		"from the old chat": func(w *world, old, _ telegramtest.Chat) {
			w.run()
			old.Post(fields{"migrate_to_chat_id": -1009})
		},
		"from the new chat": func(w *world, _, now telegramtest.Chat) {
			w.run()
			now.Post(fields{"migrate_from_chat_id": team})
		},
		"from a send": func(w *world, _, _ telegramtest.Chat) { w.run(); w.send(toTeam, card("a")) },
		"before Run":  func(w *world, _, _ telegramtest.Chat) { w.send(toTeam, card("a")); w.run() },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				before, old := w.send(toTeam, card("before")), w.Group(team, 0, alice)
				now := old.Upgrade(-1009)
				learn(w, old, now)
				w.hears()
				w.restart()

				refusals := len(w.Refusals())
				id := w.send(toTeam, card("after"))
				now.Press(now.Await("after"), "Approve")
				e := w.heard()[0]
				w.expect(e.At == toTeam && reflect.DeepEqual(e.Within, []string{"-1009"}) &&
					e.Tap.Message == id, "%s", encode(e))
				w.must(w.bot.Edit(w.Context(), toTeam, id, bridge.Message{Text: "settled"}))
				now.Await("settled")
				w.expect(len(w.Refusals()) == refusals, "the old id was used: %q", w.Refusals())

				// In the supergroup, the same number is another message.
				w.is(w.bot.Delete(w.Context(), toTeam, before), bridge.ErrGone)
				w.expect(w.lastCall("deleteMessage")["chat_id"] == "-500", "deleted by an old number in the new chat")
			})
		})
	}
}

func FuzzUpdate(f *testing.F) {
	f.Add(`{"message":{"from":{"id":1},"chat":{"id":1,"type":"private"},` +
		`"text":"@b 🚀 /stop","entities":[{"type":"mention","offset":0,"length":2},` +
		`{"type":"text_link","offset":3,"length":1}]}}`)
	f.Add(`{"message":{"from":{"id":1},"sender_chat":{"id":2},"chat":{"id":1,` +
		`"type":"private"},"photo":[{}],"reply_to_message":{"rich_message":{"blocks":[[{"text":"a"}]]}}}}`)
	f.Add(`{"callback_query":{"message":{"chat":{"id":-1}}}}`)
	f.Fuzz(func(t *testing.T, raw string) {
		var u update
		_ = json.Unmarshal([]byte(raw), &u)
		e, ok := New(Config{}).event(u, &user{ID: 7, Username: "b"}, &inbox{listens: true})
		m := cmp.Or(u.Message, u.Edited)
		if ok && e.Tap == nil &&
			(m.SenderChat.ID != 0 && e.From.ID+e.Text != "" || m.Origin != nil && e.Command+e.Text != "") {
			t.Errorf("another's words count as the user's: %s", encode(e))
		}
	})
}
