package telegram

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"github.com/sayso/sayso/bridge"
)

// A refusal is an error that the Bot API itself answered with.
type refusal struct {
	code        int
	description string
	tgbotapi.ResponseParameters
}

func (r *refusal) Error() string { return fmt.Sprintf("%d %s", r.code, r.description) }

// Unwrap tells the outbox what not to try again. A bad token is not among
// those errors, so that messages wait until the operator has set a good one.
func (r *refusal) Unwrap() error {
	switch {
	case r.code == http.StatusTooManyRequests:
		return &bridge.FloodError{Wait: time.Duration(max(r.RetryAfter, 1)) * time.Second}
	case r.says("message to edit not found", "message can't be edited", "no text in the message to edit",
		"message to delete not found", "message can't be deleted", "message_id_invalid"):
		return bridge.ErrGone
	case r.code == http.StatusForbidden,
		r.says("chat not found", "rights to send text messages", "no rights to send a message", "chat_write_forbidden"):
		return bridge.ErrUnreachable
	case r.says("temporarily unavailable"): // getFile answers 400 for this, but a later try works
		return nil
	case r.code == http.StatusBadRequest, r.code == http.StatusRequestEntityTooLarge:
		return bridge.ErrRefused
	}
	return nil
}

// says reports whether the description holds one of phrases, which are in lower case.
func (r *refusal) says(phrases ...string) bool {
	description := strings.ToLower(r.description)
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(description, p) })
}

// refused returns the refusal in err, or an empty one that says nothing.
func refused(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	return &refusal{}
}

func (r *refusal) badMarkup() bool { return r.says("can't parse entities", "entities_too_long") }

func (r *refusal) tooLong() bool {
	return r.says("message is too long", "text is too long", "message_too_long", "caption is too long")
}

// badToken explains an error that means that the token is wrong, and is nil for any other.
func badToken(err error) error {
	// Telegram answers 404 when the token does not even have a token's shape.
	if code := refused(err).code; code != http.StatusUnauthorized && code != http.StatusNotFound {
		return nil
	}
	return fmt.Errorf("TELEGRAM_BOT_TOKEN was refused; set it to the token that @BotFather shows for /token: %w", err)
}
