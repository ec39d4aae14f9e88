package telegram

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/upload"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const (
	noPreview = `{"is_disabled":true}`
	maxNote   = 200 // characters
	minHalved = 256 // bytes; a shorter text is not refused for its length
)

// Send posts m. If Telegram finds it too long, it goes in pieces, and the id
// is that of the last, which has the buttons.
func (b *Bot) Send(ctx context.Context, to bridge.Address, m bridge.Message) (id string, err error) {
	if m.File != nil {
		return b.sendFile(ctx, to, m)
	}
	p := b.sendParams(to, m)
	p["link_preview_options"] = noPreview
	err = withText(p, to, m, func() (err error) {
		id, err = b.post(ctx, to, request{method: "sendMessage", params: p})
		return err
	})
	if !refused(err).tooLong() {
		return id, err
	}
	pieces := shorter(m.Text)
	for i, text := range pieces {
		piece := bridge.Message{Text: text}
		if i == len(pieces)-1 {
			piece, piece.Text = m, text
		}
		if id, err = b.Send(ctx, to, piece); err != nil {
			break
		}
	}
	return id, err
}

// shorter cuts Markdown that was refused as too long. It gives up, with no pieces, on a short text.
func shorter(markdown string) []string {
	if pieces := Split(markdown); len(pieces) > 1 {
		return pieces
	}
	text := strings.TrimSpace(markup.Plain(markdown))
	if len(text) < minHalved {
		return nil
	}
	first := clip.Head(text, len(text)/2)
	if i := strings.LastIndexAny(first, "\n "); i > len(first)/2 {
		first = first[:i+1]
	}
	return []string{markup.Escape(first), markup.Escape(text[len(first):])}
}

func (b *Bot) sendFile(ctx context.Context, to bridge.Address, m bridge.Message) (id string, err error) {
	send := func(method, field string) (string, error) {
		return b.post(ctx, to, request{method: method, params: b.sendParams(to, m), file: m.File, fileField: field})
	}
	if isPhoto(ctx, *m.File) {
		// Telegram refuses some pictures, such as very tall ones, that it takes as documents.
		if id, err = send("sendPhoto", "photo"); refused(err).code != http.StatusBadRequest {
			return id, err
		}
	}
	return send("sendDocument", "document")
}

func isPhoto(ctx context.Context, f tools.File) bool {
	_, file, err := upload.Open(ctx, f, maxPhoto)
	if err != nil {
		return false
	}
	defer file.Close()
	return slices.Contains([]string{"image/jpeg", "image/png", "image/webp"}, file.MediaType)
}

// post makes a call that adds a message to a chat. It follows a group to its
// new id, and leaves a deleted topic for the chat itself.
func (b *Bot) post(ctx context.Context, to bridge.Address, r request) (id string, err error) {
	var sent struct {
		ID int64 `json:"message_id"`
	}
	for range 3 { // the first attempt, and one more for each of those two causes
		attempt := r
		// This must be a new map, since the goroutine of a refused upload may still be reading the old one.
		attempt.params = b.place(to)
		maps.Copy(attempt.params, r.params)
		err = b.api.call(ctx, attempt, &sent)
		switch {
		case err == nil:
			return messageID(to, attempt.params["chat_id"], sent.ID), nil
		case b.upgraded(to, err):
			delete(r.params, "reply_parameters") // the supergroup numbers its messages anew
		case to.Topic != "" && refused(err).says("message thread not found", "topic_deleted"):
			to.Topic = ""
		default:
			return "", err
		}
	}
	return "", err
}

// place gives the parameters that say where something new goes.
func (b *Bot) place(to bridge.Address) params {
	_, current := b.upgrades.ids(to.Chat)
	p := params{"chat_id": current}
	p.AddNonEmpty("message_thread_id", to.Topic)
	return p
}

// Edit replaces a message's text and buttons. Of a text that is too long, the start is shown.
func (b *Bot) Edit(ctx context.Context, to bridge.Address, id string, m bridge.Message) (err error) {
	p := locate(to, id)
	p["reply_markup"] = encode(keyboardOf(m))
	p["link_preview_options"] = noPreview
	err = withText(p, to, m, func() error { return b.change(ctx, to, "editMessageText", p) })
	if refused(err).tooLong() {
		if pieces := shorter(m.Text); pieces != nil {
			m.Text = pieces[0]
			return b.Edit(ctx, to, id, m)
		}
	}
	return err
}

// Delete removes a message. Telegram allows that for 48 hours.
func (b *Bot) Delete(ctx context.Context, to bridge.Address, id string) error {
	return b.change(ctx, to, "deleteMessage", locate(to, id))
}

// change makes a call that alters a message.
func (b *Bot) change(ctx context.Context, to bridge.Address, method string, p params) error {
	switch err := b.api.call(ctx, request{method: method, params: p}, nil); {
	case refused(err).says("message is not modified"):
		return nil
	case b.upgraded(to, err):
		return fmt.Errorf("telegram %s: the group became a supergroup: %w", method, bridge.ErrGone)
	default:
		return err
	}
}

// Typing shows that the bot is typing, for five seconds.
func (b *Bot) Typing(ctx context.Context, to bridge.Address) error {
	p := b.place(to)
	p["action"] = "typing"
	if _, forum := b.forums.Load(to.Chat); forum && to.Topic == "" {
		p["message_thread_id"] = "1" // This is the General topic, which only the call for typing may name.
	}
	return b.api.call(ctx, request{method: "sendChatAction", params: p}, nil)
}

// Draft shows an answer in the making, in a private chat, for 30 seconds or until the next message.
// It is unsupported unless Config.Drafts is set.
func (b *Bot) Draft(ctx context.Context, to bridge.Address, markdown string) error {
	if !to.Private || b.noDrafts.Load() {
		return errors.ErrUnsupported
	}
	p := b.place(to)
	p["draft_id"] = "1" // the same id makes Telegram animate the change
	err := withText(p, to, bridge.Message{Text: markdown}, func() error {
		return b.api.call(ctx, request{method: "sendMessageDraft", params: p}, nil)
	})
	switch r := refused(err); {
	case r.code == http.StatusNotFound:
		b.noDrafts.Store(true)
		return errors.ErrUnsupported
	case r.says("message text is empty", "text must be non-empty"): // The answer so far consists of marks alone.
		return nil
	case r.code == http.StatusBadRequest && !r.tooLong():
		return fmt.Errorf("%w: %s", errors.ErrUnsupported, r.description)
	}
	return err
}

// Acknowledge ends the spinner on a tapped button. A tap that is too old for that needs nothing.
func (b *Bot) Acknowledge(ctx context.Context, tap bridge.Event, note string) error {
	p := params{"callback_query_id": tap.Tap.Ref}
	p.AddNonEmpty("text", clip.Line(strings.ToValidUTF8(note, "\uFFFD"), maxNote))
	err := b.api.call(ctx, request{method: "answerCallbackQuery", params: p}, nil)
	if refused(err).says("query is too old") {
		return nil
	}
	return err
}
