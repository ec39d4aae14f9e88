package telegram

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

const hookURL = "https://bot.example.test/hook"

var errFull = errors.New("the disk is full")

func TestStart(t *testing.T) {
	inWorld(t, func(w *world) {
		w.in.code = "CODE"
		for _, text := range []string{"sent", "while", "down"} {
			w.Private(alice).Say(text)
		}
		w.FailNext("setMyCommands", &fault{Hang: true})
		w.must(w.bot.Health())
		w.run()
		w.hears("sent", "while", "down")
		w.expect(w.logged("https://t.me/sayso_test_bot?start=CODE"), "no pairing link")
		time.Sleep(time.Minute)
		w.expect(len(w.Calls("setMyCommands")) == 2 && len(w.Refusals()) == 0, "the menu: %v", w.Refusals())
		w.expect(w.Unconfirmed() == 0 && len(w.in.stored) == 0, "updates are unconfirmed, or an offset is stored")
	})
}

func TestFirstPollWaitsForNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.FailNext("getMe", &fault{Hang: true})
		w.run()
		w.expect(len(w.Calls("getUpdates")) == 1, "no poll yet")
	})
}

func TestNothingIsConfirmedUntilStored(t *testing.T) {
	inWorld(t, func(w *world) {
		w.in.full = errFull
		w.run()
		w.Private(alice).Say("keep me")
		time.Sleep(time.Minute)
		w.failsWith(w.bot.Health(), "disk is full")
		w.expect(w.Unconfirmed() == 1, "confirmed what was not stored")
		w.in.locked(func() { w.in.full = nil })
		time.Sleep(time.Minute)
		w.hears("keep me")
		w.must(w.bot.Health())
	})
}

func TestARepeatHasTheSameID(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run()
		w.Private(alice).Post(fields{"message_id": 5, "text": "a"})
		w.Private(bob).Post(fields{"message_id": 5, "text": "a"})
		first := w.heard()
		w.restart()
		w.Private(alice).Post(fields{"message_id": 5, "text": "a"})
		w.expect(first[0].ID == w.heard()[0].ID && first[0].ID != first[1].ID &&
			strings.HasPrefix(first[0].ID, "7000001:"), "%+v", first)
	})
}

func TestUpdateIDsMayStartAgainLower(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Renumber(9000)
		w.run()
		w.Private(alice).Say("before")
		time.Sleep(time.Minute)
		w.Inject(func(telegramtest.Call) *fault { return &fault{Drop: true} })
		time.Sleep(time.Minute)
		w.Renumber(7)
		w.Private(alice).Say("after")
		w.Inject(nil)
		time.Sleep(time.Minute)
		w.hears("before", "after")
	})
}

func TestStalledPollIsNoticed(t *testing.T) {
	inWorld(t, func(w *world) {
		w.FailNext("getUpdates", &fault{Hang: true})
		w.run()
		w.Private(alice).Say("still there?")
		w.send(toAlice, bridge.Message{Text: "a reminder"})
		time.Sleep(pollWait + pollGrace + time.Millisecond)
		w.failsWith(w.bot.Health(), "stalled")
		time.Sleep(time.Second)
		w.hears("still there?")
		w.must(w.bot.Health())
	})
}

func TestPollingRidesOutFaults(t *testing.T) {
	for logged, f := range map[string]*fault{
		"another program polls": {Code: 409, Description: "Conflict: terminated by other getUpdates request"},
		"status 502":            {Code: 502},
		"status 404":            {Code: 404},
		"connection reset":      {Drop: true},
		"retry after":           {Code: 429, Description: "Too Many Requests: retry after 9", RetryAfter: 9},
	} {
		inWorld(t, func(w *world) {
			w.FailNext("getUpdates", f, f, f, f)
			w.Private(alice).Say("queued")
			w.run()
			time.Sleep(4*time.Second + 3*time.Duration(f.RetryAfter)*time.Second)
			w.hears()
			w.failsWith(w.bot.Health(), logged)
			time.Sleep(10 * time.Second)
			w.hears("queued")
			w.must(w.bot.Health())
			w.expect(w.logged(logged), "the log does not say %q", logged)
		})
	}
}

func TestBadSettingsEndRun(t *testing.T) {
	for _, c := range []struct{ token, hook, setting string }{
		{"1:wrong", "", "TELEGRAM_BOT_TOKEN"}, {"1:wrong", hookURL, "TELEGRAM_BOT_TOKEN"},
		{telegramtest.Token, "http://bot.example.test", "TELEGRAM_WEBHOOK_URL"},
	} {
		inWorld(t, func(w *world) {
			w.config.Token, w.config.WebhookURL = c.token, c.hook
			w.restart()
			w.failsWith(w.stop(), c.setting)
			_, _, err := w.bot.Check(w.Context())
			w.failsWith(err, c.setting)
		})
	}
}

func TestCheck(t *testing.T) {
	inWorld(t, func(w *world) {
		w.FailNext("getMe", &fault{Drop: true})
		_, _, err := w.bot.Check(w.Context())
		w.failsWith(err, "TELEGRAM_API_URL")
		name, warnings, err := w.bot.Check(w.Context())
		w.must(err)
		w.expect(name == telegramtest.BotName && len(warnings) == 1 &&
			strings.Contains(warnings[0], "/setprivacy"), "%s %q", name, warnings)
	})
}

func TestWebhookStoresBeforeItAnswers(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.WebhookURL = hookURL
		w.restart()
		hook := w.bot.Webhook()
		post := func(secret, body string) int {
			r, recorder := httptest.NewRequestWithContext(w.Context(), http.MethodPost, hookURL,
				strings.NewReader(body)), httptest.NewRecorder()
			r.Header.Set("X-Telegram-Bot-Api-Secret-Token", secret)
			hook.ServeHTTP(recorder, r)
			return recorder.Code
		}
		secret := w.lastCall("setWebhook")["secret_token"]
		w.expect(post("", "{}") == 401 && post("wrong", "{}") == 401, "took a post without the secret")
		w.expect(post(secret, "{") == 400 && post(secret, `"`+strings.Repeat("a", maxUpdate)+`"`) == 400,
			"took a bad body")

		w.Private(alice).Say("hello")
		w.in.locked(func() { w.in.full = errFull })
		w.expect(w.Deliver(hook) == 503, "confirmed what was not stored")
		w.in.locked(func() { w.in.full = nil })
		w.expect(w.Deliver(hook) == 200 && len(w.Calls("getUpdates")) == 0, "not delivered, or polled")
		w.hears("hello")
		w.must(w.stop())
		w.expect(post(secret, "{}") == 503, "took a post after Run")
	})
}

func TestWebhookIsWatched(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.WebhookURL = hookURL
		w.restart()
		other := func(method string, p params) {
			w.must(w.bot.api.call(w.Context(), request{method: method, params: p}, nil))
			time.Sleep(2 * webhookEvery)
		}
		other("setWebhook", params{"url": "https://other.example.test"})
		w.failsWith(w.bot.Health(), "points elsewhere")
		other("deleteWebhook", nil)
		w.must(w.bot.Health())
		w.expect(w.lastCall("setWebhook")["url"] == hookURL, "the webhook was not set again")

		stuck := webhookInfo{Pending: 2, ErrorDate: time.Now().Unix(), Error: "Connection refused"}
		w.failsWith(stuck.failing(), "TELEGRAM_WEBHOOK_URL")
		time.Sleep(5 * time.Minute)
		w.must(stuck.failing())
	})
}

func TestPollingRemovesOnlyItsOwnWebhook(t *testing.T) {
	for _, own := range []bool{true, false} {
		inWorld(t, func(w *world) {
			w.config.WebhookURL = hookURL
			w.restart()
			if !own {
				w.in.locked(func() { clear(w.in.stored) })
			}
			w.Private(alice).Say("queued")
			w.config.WebhookURL = ""
			w.restart()
			time.Sleep(5 * time.Second)
			if own {
				w.hears("queued")
				return
			}
			w.failsWith(w.bot.Health(), "deleteWebhook")
			_, warnings, _ := w.bot.Check(w.Context())
			w.expect(len(w.Calls("deleteWebhook")) == 0 &&
				len(warnings) == 2, "removed another's webhook, or no warning: %q", warnings)
		})
	}
}
