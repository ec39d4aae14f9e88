package telegram

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/tools"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func (w *world) is(err, want error) {
	w.Helper()
	w.expect(errors.Is(err, want), "the error is %v, want %v", err, want)
}

func TestSendEditDelete(t *testing.T) {
	inWorld(t, func(w *world) {
		m := card("**Pick**")
		m.Choices = []bridge.Button{{Label: "x", Data: "1"}, {Label: "y", Data: "2"}}
		id, chat := w.send(toAlice, m), w.Private(alice)
		shown := chat.Await("Pick")
		w.expect(!shown.Silent && slices.Equal(shown.Buttons, []telegramtest.Button{
			{Label: "x", Data: "1"}, {Label: "y", Data: "2", Row: 1},
			{Label: "Approve", Data: "a", Style: "success", Row: 2},
			{Label: "Deny", Data: "d", Style: "danger", Row: 2},
		}), "%+v", shown)

		for _, text := range []string{"settled", "settled"} {
			w.must(w.bot.Edit(w.Context(), toAlice, id, bridge.Message{Text: text}))
			w.expect(chat.Await(text).Buttons == nil, "the buttons stayed")
		}
		for _, c := range w.Calls("sendMessage", "editMessageText") {
			w.expect(c.Params["link_preview_options"] == `{"is_disabled":true}`, "%s allows a preview", c.Method)
		}
		w.must(w.bot.Delete(w.Context(), toAlice, id))
		w.is(w.bot.Delete(w.Context(), toAlice, id), bridge.ErrGone)
		w.is(w.bot.Edit(w.Context(), toAlice, id, m), bridge.ErrGone)
		w.send(toAlice, bridge.Message{Text: "quiet"})
		w.expect(chat.Await("quiet").Silent, "it rang")
	})
}

func TestErrorsSteerTheOutbox(t *testing.T) {
	bad := telegramtest.BadRequest
	for f, want := range map[*fault]string{
		{Code: 429, Description: "Too Many Requests: retry after 3", RetryAfter: 3}: "wait 3s",
		{Code: 403, Description: "Forbidden: bot was blocked by the user"}:          "refused",
		{Code: 413}:           "refused",
		bad("chat not found"): "refused",
		bad("not enough rights to send text messages to the chat"):      "refused",
		bad("Message can't be edited"):                                  "gone",
		{Code: 401, Description: "Unauthorized"}:                        "again",
		{Code: 404, Description: "Not Found"}:                           "again",
		{Code: 500, Description: "Failed at /bot" + telegramtest.Token}: "again",
		{Code: 400}:  "again",
		{Code: 502}:  "again",
		{Drop: true}: "again",
		{Hang: true}: "again",
	} {
		for _, m := range []bridge.Message{{Text: "a"}, {File: &tools.File{Name: "a", Data: []byte("a")}}} {
			inWorld(t, func(w *world) {
				w.Inject(func(telegramtest.Call) *fault { return f })
				_, err := w.bot.Send(w.Context(), toAlice, m)
				w.failsWith(err, "telegram send")
				got := "again"
				if flood, ok := errors.AsType[*bridge.FloodError](err); ok {
					got = fmt.Sprint("wait ", flood.Wait)
				} else if errors.Is(err, bridge.ErrRefused) {
					got = "refused"
				} else if errors.Is(err, bridge.ErrGone) {
					got = "gone"
				}
				w.expect(got == want && len(w.Calls()) == 1, "%+v means %s after %d calls, want %s", *f, got,
					len(w.Calls()), want)
			})
		}
	}
}

func TestAngleBracketsAndPlainFallback(t *testing.T) {
	for _, f := range []*fault{nil, telegramtest.BadRequest("can't parse entities: odd"),
		telegramtest.BadRequest("ENTITIES_TOO_LONG")} {
		inWorld(t, func(w *world) {
			w.FailNext("sendMessage", f)
			w.send(toAlice, card("**From: Sam <sam@example.test>** & a<b"))
			shown := w.Private(alice).Messages()
			w.expect(len(shown) == 1 && shown[0].Text == "From: Sam <sam@example.test> & a<b" &&
				len(shown[0].Buttons) == 2, "%+v", shown)
			w.expect((w.lastCall("sendMessage")["parse_mode"] == "") == (f != nil), "the wrong parse mode")
		})
	}
}

func TestTooLongGoesInPieces(t *testing.T) {
	var lines []string
	for i := range 300 {
		lines = append(lines, fmt.Sprintf("line-%03d-<of>-thirty-character", i))
	}
	for _, limit := range []int{1 << 20, 1500} { // the second as if Telegram counted in another way
		inWorld(t, func(w *world) {
			w.Inject(func(c telegramtest.Call) *fault {
				if len(c.Params["text"]) > limit {
					return telegramtest.BadRequest("MESSAGE_TOO_LONG")
				}
				return nil
			})
			long := card(markup.Fence("", strings.Join(lines, "\n")))
			id := w.send(toAlice, long)
			var got []string
			for _, m := range w.Private(alice).Messages() {
				got = append(got, strings.Fields(m.Text)...)
				w.expect((m.Buttons != nil) == (decimal(m.ID) == id) &&
					m.Silent == (m.Buttons == nil), "only the last piece has buttons and rings")
			}
			w.expect(slices.Equal(got, lines), "the lines are %q", got)
			w.must(w.bot.Edit(w.Context(), toAlice, id, long))
			w.expect(decimal(w.Private(alice).Await(lines[0]).ID) == id, "the edit does not show the start")
		})
	}
	inWorld(t, func(w *world) {
		w.Inject(func(telegramtest.Call) *fault { return telegramtest.BadRequest("message is too long") })
		_, err := w.bot.Send(w.Context(), toAlice, card(strings.Join(lines, " ")))
		w.is(err, bridge.ErrRefused)
	})
}

func TestFiles(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n"
	inWorld(t, func(w *world) {
		w.FailNext("sendPhoto", nil, telegramtest.BadRequest("PHOTO_INVALID_DIMENSIONS"))
		for i, c := range []struct{ content, field string }{
			{png, "photo"}, {png, "document"}, {"text", "document"}, {png + strings.Repeat("a", maxPhoto), "document"},
		} {
			w.send(bridge.Address{Chat: "-500", Topic: "55"},
				bridge.Message{File: &tools.File{Name: `é "a".png`, Data: []byte(c.content)}})
			got := *w.Group(team, 55, alice).Messages()[i].File
			w.expect(got == telegramtest.Upload{Field: c.field, Name: `é "a".png`, Content: c.content},
				"file %d is the %s %s", i, got.Field, got.Name)
		}
		w.expect(len(w.Calls("sendPhoto")) == 2, "tried what cannot be a photo")
	})
}

func TestDeletedTopicFallsBackToTheChat(t *testing.T) {
	inWorld(t, func(w *world) {
		w.FailNext("sendMessage", telegramtest.BadRequest("message thread not found"))
		w.send(bridge.Address{Chat: "-500", Topic: "55"}, card("reminder"))
		w.Group(team, 0, alice).Await("reminder", "Approve")
	})
}

func TestDraft(t *testing.T) {
	inWorld(t, func(w *world) {
		w.is(w.bot.Draft(w.Context(), toAlice, "off by default"), errors.ErrUnsupported)
		w.config.Drafts = true
		w.bot = New(w.config)
		w.is(w.bot.Draft(w.Context(), toTeam, "a"), errors.ErrUnsupported)
		w.must(w.bot.Draft(w.Context(), toAlice, "```go"))
		w.must(w.bot.Draft(w.Context(), toAlice, "**a** <"))
		w.expect(w.lastCall("sendMessageDraft")["text"] == "<b>a</b> &lt;", "%v", w.lastCall("sendMessageDraft"))

		w.FailNext("sendMessageDraft", &fault{Code: 404, Description: "Not Found: method not found"})
		for range 2 {
			w.is(w.bot.Draft(w.Context(), toAlice, "a"), errors.ErrUnsupported)
		}
		w.expect(len(w.Calls()) == 3, "the 404 was not remembered")
	})
}

func TestOverRealConnections(t *testing.T) {
	telegram := telegramtest.New(t)
	server := httptest.NewServer(telegram)
	defer server.Close()
	w := &world{T: t, Server: telegram, bot: New(Config{Token: telegramtest.Token, APIURL: server.URL + "/"})}
	defer w.bot.api.client.CloseIdleConnections()
	file := bridge.Message{File: &tools.File{Name: "a.txt", Data: make([]byte, 1<<20)}}
	w.send(toAlice, file)
	w.FailNext("sendMessage", &fault{Drop: true})
	_, err := w.bot.Send(t.Context(), toAlice, card("a"))
	w.failsWith(err, "telegram sendMessage")

	server.Close()
	_, err = w.bot.Send(t.Context(), toAlice, file)
	w.failsWith(err, "telegram sendDocument")
	_, _, err = New(Config{Token: telegramtest.Token + "\n%", APIURL: server.URL}).Check(t.Context())
	w.failsWith(err, "TELEGRAM_BOT_TOKEN")
}
