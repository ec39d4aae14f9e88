package discord

import (
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/discord/discordtest"
)

type post = discordtest.Post

func TestWhatPeopleSend(t *testing.T) {
	online(t, func(w *world) {
		chat, at := w.dm()
		answer := w.send(at, bridge.Message{Text: "an answer"})
		file := func(name, kind string) []discordtest.File {
			return []discordtest.File{{Name: name, Type: kind, Data: []byte("data")}}
		}
		attached := func(kind bridge.FileKind, name string) []bridge.Attachment {
			return []bridge.Attachment{{Kind: kind, Name: name, Size: 4}}
		}
		quoted := func(kind bridge.FileKind, name string) []bridge.Attachment {
			return []bridge.Attachment{{Kind: kind, Name: name, Size: 4, Quoted: true}}
		}
		voice := chat.Post(post{Files: file("voice-message.ogg", "audio/ogg"), Voice: true})
		alert := chat.Post(post{Fields: map[string]any{
			"webhook_id": "5",
			"embeds": json.RawMessage(
				`[{"title":"Disk full","fields":[{"name":"Host","value":"nas"}],"footer":{"text":"09:00"}}]`),
			"components": json.RawMessage(
				`[{"type":17,"components":[{"type":9,"components":[{"type":10,"content":"98%"}],` +
					`"accessory":{"type":2,"label":"Graph","url":"https://a.test"}}]}]`),
		}})
		photo := chat.Say("", file("cat.JPG", "image/jpeg")...)
		forward := chat.Post(post{Text: "news", Forward: true, Files: file("a.pdf", "")})
		for _, c := range []struct {
			post post
			want bridge.Event
		}{
			{post{Text: " hello <@5> "}, bridge.Event{Text: "hello @user5"}},
			{post{Text: "<@700>"}, bridge.Event{Text: "@sayso"}},
			{post{Text: "/Start\nPAIR42"}, bridge.Event{Command: "start", Text: "PAIR42"}},
			{post{Text: "/ask why"}, bridge.Event{Text: "why"}},
			{post{Text: "/etc is full"}, bridge.Event{Text: "/etc is full"}},
			{post{Text: "new idea"}, bridge.Event{Text: "new idea"}},
			{post{Text: "why?", ReplyTo: answer},
				bridge.Event{Text: "why?", Quote: &bridge.Quote{Author: "sayso", Text: "an answer"}}},
			{post{Text: "who?", ReplyTo: photo}, bridge.Event{Text: "who?", Quote: &bridge.Quote{Author: "user1001"},
				Files: quoted(bridge.Photo, "cat.JPG")}},
			{post{Text: "what?", ReplyTo: voice}, bridge.Event{Text: "what?", Quote: &bridge.Quote{Author: "user1001"},
				Files: quoted(bridge.Voice, "voice-message.ogg")}},
			{
				post{Text: "fix it", ReplyTo: alert},
				bridge.Event{Text: "fix it", Quote: &bridge.Quote{Author: "user1001",
					Text: "Disk full\nHost: nas\n09:00\n98%\nGraph (https://a.test)"}},
			},
			{
				post{Text: "/new", Forward: true, Files: file("message.txt", "")},
				bridge.Event{Quote: &bridge.Quote{Text: "/new", Forwarded: true},
					Files: attached(bridge.Document, "message.txt"), Partial: true},
			},
			{
				post{Text: "true?", ReplyTo: forward},
				bridge.Event{Text: "true?", Quote: &bridge.Quote{Text: "news", Forwarded: true},
					Files: quoted(bridge.Document, "a.pdf")},
			},
			{post{Forward: true}, bridge.Event{Unsupported: "a forwarded message without text", Partial: true}},
			{post{Files: file("message.txt", "")}, bridge.Event{Files: attached(bridge.Paste, "message.txt")}},
			{post{Files: file("voice-message.ogg", "audio/ogg"), Voice: true},
				bridge.Event{Files: attached(bridge.Voice, "voice-message.ogg")}},
			{post{Files: file("song.ogg", "audio/ogg")}, bridge.Event{Files: attached(bridge.Document, "song.ogg")}},
			{post{Files: file("shot.jpg", "image/png")}, bridge.Event{Files: attached(bridge.Photo, "shot.png")}},
			{post{Files: file("logo.svg", "image/svg+xml")},
				bridge.Event{Files: attached(bridge.Document, "logo.svg")}},
			{post{Fields: map[string]any{"poll": json.RawMessage(`{}`)}}, bridge.Event{Unsupported: "a poll"}},
			{post{Fields: map[string]any{"sticker_items": json.RawMessage(`[{"id":"1"}]`)}},
				bridge.Event{Unsupported: "a sticker"}},
			{post{Text: "new parts", Fields: map[string]any{"components": json.RawMessage(`[{"type":17}]`)}},
				bridge.Event{Text: "new parts"}},
		} {
			c.want.ID, c.want.At, c.want.From = chat.Post(c.post), at, bridge.User{ID: alice, Name: "user1001"}
			if c.want.Message = c.want.ID; c.want.Quote != nil {
				c.want.Quote.Message = c.post.ReplyTo
			}
			e := w.event(c.want.ID)
			for i := range e.Files {
				w.expect(w.download(e.Files[i].Ref) == "data", "%+v cannot be downloaded", e.Files[i])
				e.Files[i].Ref = ""
			}
			w.expect(reflect.DeepEqual(e, c.want), "%+v\n became %+v\n   want %+v", c.post, e, c.want)
		}
	})
}

func (w *world) download(ref string) string {
	w.Helper()
	body, err := w.bot.Download(w.Context(), ref)
	w.must(err)
	defer body.Close()
	data, err := io.ReadAll(body)
	w.must(err)
	return string(data)
}

func TestDownloadOutlivesRestartAndSignature(t *testing.T) {
	online(t, func(w *world) {
		chat, _ := w.dm()
		ref := w.event(chat.Say("", discordtest.File{Name: "a.pdf", Data: []byte("PDF")})).Files[0].Ref
		w.stop()
		time.Sleep(48 * time.Hour)
		w.bot = w.newBot(discordtest.Token)
		w.expect(w.download(ref) == "PDF", "wrong content")

		w.fail("/attachments", -1, discordtest.Fault{})
		_, err := w.bot.Download(w.Context(), ref)
		w.expect(err != nil && !strings.Contains(err.Error(), "ex="), "a cut download gave %v", err)
		_, err = w.bot.Download(w.Context(), ref[:len(ref)-1])
		w.expect(errors.Is(err, bridge.ErrGone), "a removed file gave %v", err)
		_, err = w.bot.Download(w.Context(), "1/../2")
		w.expect(errors.Is(err, bridge.ErrRefused), "a bad ref gave %v", err)
	})
}

func TestMentionOpensAThreadThatNeedsNoMore(t *testing.T) {
	online(t, func(w *world) {
		chat, _ := w.channel()
		chat.Say("chatter")
		opening := chat.Mention(strings.Repeat("🚀 long ", 50))
		thread := chat.Thread(opening)
		second := thread.Say("go on")
		w.event(second)
		w.stop()
		w.start()
		third := thread.Say("and after a restart")
		w.got(opening, second, third)
		for _, e := range w.in.all() {
			w.expect(e.At == bridge.Address{Platform: "discord", Chat: thread.ID} && !strings.Contains(e.Text, "<@") &&
				slices.Equal(e.Within, []string{discordtest.ChannelID, discordtest.GuildID}), "event: %+v", e)
		}
	})
}

func TestWhoIsHeardInAServer(t *testing.T) {
	online(t, func(w *world) {
		chat, at := w.channel()
		byRole := chat.Say("<@&77> hello")
		chat.Say("<@&78> an ordinary role")
		chat.Post(post{Text: "@everyone", Fields: map[string]any{"mention_everyone": true}})
		chat.Post(post{Text: "<@700> from a bot",
			Fields: map[string]any{"author": json.RawMessage(`{"id":"5","bot":true}`)}})
		chat.Post(post{Text: "<@700> from a webhook", Fields: map[string]any{"webhook_id": "5"}})
		chat.Post(post{Text: "<@700> pinned", Fields: map[string]any{"type": 6}})
		chat.As(mallory).Mention("a stranger")
		w.discord.Dispatch("MESSAGE_CREATE", `{"id":[]}`)
		byReply := chat.Post(post{Text: "a reply", ReplyTo: w.send(at, card())})
		theirs := chat.StartThread()
		theirs.Say("between people")
		inTheirs := theirs.Mention("and you?")

		w.got(byRole, byReply, inTheirs)
		w.expect(w.event(byRole).Text == "hello" && w.event(byReply).At.Chat == byReply &&
			w.event(inTheirs).At.Chat == theirs.ID, "events: %+v", w.in.all())
		opened := slices.DeleteFunc(w.discord.Requests(),
			func(r discordtest.Request) bool { return !strings.HasSuffix(r.Path, "/threads") })
		w.expect(len(opened) == 2, "%d threads were opened", len(opened))
	})
}

func TestRoleIsLookedUpWhenTheGatewayHasNotToldIt(t *testing.T) {
	online(t, func(w *world) {
		w.discord.Dispatch("THREAD_CREATE", `{"id":"30","type":11,"guild_id":"31","parent_id":"32"}`)
		w.discord.Dispatch("MESSAGE_CREATE",
			`{"id":"33","channel_id":"30","guild_id":"31","author":{"id":"1001"},`+
				`"content":"<@&77> hi","mention_roles":["77"]}`)
		w.expect(w.event("33").Text == "hi", "event: %+v", w.event("33"))
	})
}

func TestWithoutPermissionForThreadsTheChannelIsUsed(t *testing.T) {
	online(t, func(w *world) {
		w.provokes = true
		w.discord.Set(discordtest.Settings{NoThreads: true})
		chat, at := w.channel()
		e := w.event(chat.Mention("hello"))
		w.expect(e.At == at && slices.Equal(e.Within, []string{discordtest.GuildID}), "event: %+v", e)
		w.expect(strings.Contains(w.log.String(), "Create Public Threads"), "the log names no fix")
	})
}

func TestThreadWhoseReplyWasLostIsUsed(t *testing.T) {
	online(t, func(w *world) {
		w.provokes = true
		w.fail("/threads", 1, discordtest.Fault{Status: 500, After: true})
		chat, _ := w.channel()
		id := chat.Mention("hello")
		w.expect(w.event(id).At.Chat == id, "event: %+v", w.event(id))
		w.got(id, chat.Thread(id).Say("more"))
	})
}

func FuzzMessage(f *testing.F) {
	f.Add(`{"id":"1","content":"<@700> /start x","mentions":[{"id":"700"}],` +
		`"attachments":[{"filename":"a","content_type":"image/png"}]}`)
	f.Add(`{"referenced_message":{"content":"a","referenced_message":null},"message_snapshots":[{}],"poll":{}}`)
	f.Fuzz(func(t *testing.T, data string) {
		var m message
		if json.Unmarshal([]byte(data), &m) != nil {
			return
		}
		e := m.event(user{ID: "700", Username: "sayso"}, "77")
		command, text := typedCommand(e.Text, new(inbox).Commands())
		if command+text+e.Unsupported == "" && e.Quote == nil && len(e.Files) == 0 {
			t.Errorf("%s says nothing", data)
		}
	})
}
