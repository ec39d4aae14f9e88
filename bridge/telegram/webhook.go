package telegram

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/digest"
	"github.com/sayso/sayso/internal/wait"
)

const (
	webhookKey   = "webhook" // remembers a digest of the address that Sayso set
	webhookEvery = time.Minute
	webhookMend  = "stop the program that set it and call deleteWebhook, or use another TELEGRAM_BOT_TOKEN"
	maxUpdate    = 1 << 20 // bytes
)

// Webhook handles Telegram's posts to Config.WebhookURL while Run runs. It
// answers 200 only once the update is stored, so Telegram repeats any other.
func (b *Bot) Webhook() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(b.takeUpdate(w, r))
	})
}

func (b *Bot) takeUpdate(w http.ResponseWriter, r *http.Request) (status int) {
	in := b.inbox.Load()
	switch given := r.Header.Get("X-Telegram-Bot-Api-Secret-Token"); {
	case b.webhookURL == "":
		return http.StatusNotFound
	case subtle.ConstantTimeCompare([]byte(given), []byte(b.webhookSecret())) != 1:
		return http.StatusUnauthorized
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		return http.StatusMethodNotAllowed
	case in == nil:
		return http.StatusServiceUnavailable
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxUpdate))
	if err != nil || !json.Valid(body) {
		return http.StatusBadRequest
	}
	if _, err := b.receive(r.Context(), *in, []json.RawMessage{body}); err != nil {
		b.log.Warn("cannot take an update; Telegram will repeat it", "error", err)
		return http.StatusServiceUnavailable
	}
	return http.StatusOK
}

// webhookSecret follows from the token, so it needs no setting and outlasts a restart.
func (b *Bot) webhookSecret() string { return digest.Of("sayso webhook " + b.api.token) }

// watchWebhook sets the webhook and then asks Telegram how it fares, since
// a broken webhook looks the same from here as a chat in which nobody writes.
func (b *Bot) watchWebhook(ctx context.Context, in bridge.Inbox) error {
	set := false
	for failures := 1; ; failures++ {
		var err error
		if set {
			set, err = b.checkWebhook(ctx)
		} else {
			err = b.setWebhook(ctx, in)
			set = err == nil
		}
		if ctx.Err() != nil {
			return nil //nolint:nilerr // the call failed because it was told to end
		}
		fatal := badToken(err)
		if r := refused(err); r.code == http.StatusBadRequest && !r.says("resolve host") { // DNS may catch up
			fatal = fmt.Errorf("TELEGRAM_WEBHOOK_URL was refused; it needs HTTPS on port 443, 80, 88 or 8443: %w", err)
		}
		if fatal != nil {
			b.failure.Store(&fatal)
			return fatal
		}
		b.report(err)
		if err == nil {
			failures, err = 0, wait.Sleep(ctx, webhookEvery)
		} else {
			err = pause(ctx, failures, err)
		}
		if err != nil {
			return nil //nolint:nilerr // the pause failed because it was told to end
		}
	}
}

func (b *Bot) setWebhook(ctx context.Context, in bridge.Inbox) error {
	if err := in.Remember(webhookKey, digest.Of(b.webhookURL)); err != nil {
		return fmt.Errorf("storing the webhook: %w", err)
	}
	return b.api.call(ctx, request{method: "setWebhook", params: params{
		"url":             b.webhookURL,
		"secret_token":    b.webhookSecret(),
		"allowed_updates": allowedUpdates,
		"max_connections": "1", // more would let a message overtake the /new before it
	}}, nil)
}

// checkWebhook reports whether the webhook is still set, and why it does not work.
func (b *Bot) checkWebhook(ctx context.Context) (set bool, err error) {
	switch hook, err := b.webhookInfo(ctx); {
	case err != nil:
		return true, err
	case hook.URL == "":
		return false, errors.New("another program with this TELEGRAM_BOT_TOKEN removed the webhook")
	case hook.URL != b.webhookURL:
		return true, errors.New("the webhook now points elsewhere; " + webhookMend)
	default:
		return true, hook.failing()
	}
}

// removeWebhook clears the way for polling, if the webhook is the one that Sayso set.
func (b *Bot) removeWebhook(ctx context.Context, in bridge.Inbox, own string) error {
	hook, err := b.webhookInfo(ctx)
	if err != nil || hook.URL == "" {
		return err
	}
	if digest.Of(hook.URL) != own {
		return errors.New("a webhook that Sayso did not set blocks polling; " + webhookMend)
	}
	if err := b.api.call(ctx, request{method: "deleteWebhook"}, nil); err != nil {
		return err
	}
	return in.Remember(webhookKey, "")
}

type webhookInfo struct {
	URL       string `json:"url"`
	Pending   int    `json:"pending_update_count"`
	ErrorDate int64  `json:"last_error_date"`
	Error     string `json:"last_error_message"`
}

func (b *Bot) webhookInfo(ctx context.Context) (hook webhookInfo, err error) {
	err = b.api.call(ctx, request{method: "getWebhookInfo"}, &hook)
	return hook, err
}

// failing is an error if updates wait because delivery fails. Telegram tries at least every two minutes.
func (w webhookInfo) failing() error {
	if w.Pending == 0 || time.Since(time.Unix(w.ErrorDate, 0)) > 3*time.Minute {
		return nil
	}
	return fmt.Errorf("%d updates cannot be delivered; make TELEGRAM_WEBHOOK_URL reach SAYSO_HTTP_ADDR: %s", w.Pending,
		w.Error)
}
