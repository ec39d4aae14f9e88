package discord

import (
	"context"
	"fmt"
	"net/http"

	"github.com/bwmarrin/discordgo"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
)

var errNoToken = fmt.Errorf("%w: it is for one user's eyes, and the interaction that could hide it is over",
	bridge.ErrRefused)

// Send posts m: as the reply to the interaction that it answers while that
// lives, else in the channel. A personal message is never posted in a server's channel.
func (b *Bot) Send(ctx context.Context, to bridge.Address, m bridge.Message) (string, error) {
	if to.Person {
		var direct channel
		body := struct {
			Recipient string `json:"recipient_id"`
		}{to.Chat}
		open := request{method: http.MethodPost, path: "/users/@me/channels", body: body}
		if err := b.api.do(ctx, open, &direct); err != nil {
			return "", err
		}
		to.Chat = direct.ID
	}
	if t := b.tokens.find(to.Chat, m.Answers); t.usable(ctx) {
		if id, err := b.reply(ctx, t, to, m); !t.spentBy(err) {
			return id, err
		}
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if mustHide(to, m) {
		return "", errNoToken
	}
	p := renderNew(to, m, false)
	p.Nonce, p.EnforceNonce = m.Nonce, m.Nonce != ""
	// The message that a thread started from has the thread's id, but lies in the parent channel.
	if m.ReplyTo != "" && m.ReplyTo != to.Chat && !to.Private {
		p.Reference = &reference{Message: m.ReplyTo}
	}
	var sent message
	path := "/channels/" + to.Chat + "/messages"
	err := b.api.do(ctx, p.request(http.MethodPost, path), &sent)
	if p.Reference != nil && hasCode(err, discordgo.ErrCodeCannotReplyWithoutPermissionToReadMessageHistory,
		discordgo.ErrCodeInvalidFormBody) {
		p.Reference = nil // the answer matters more than its tie to the question
		err = b.api.do(ctx, p.request(http.MethodPost, path), &sent)
	}
	return sent.ID, err
}

// mustHide reports whether m has to be hidden from others at that address.
func mustHide(to bridge.Address, m bridge.Message) bool { return m.Personal && !to.Private }

// reply answers an interaction: first in place of its "thinking…", then in follow-ups.
func (b *Bot) reply(ctx context.Context, t *token, to bridge.Address, m bridge.Message) (string, error) {
	if id := t.sentAs(m.Nonce); id != "" {
		return id, nil
	}
	if t.isThinking() {
		if t.ephemeral || !mustHide(to, m) {
			return b.resolve(ctx, t, to, m)
		}
		// A follow-up now would take the place of "thinking…", and be as public.
		if _, err := b.resolve(ctx, t, to, bridge.Message{Text: "Answered privately."}); err != nil {
			return "", err
		}
	}
	var sent message
	if err := b.api.do(ctx, renderNew(to, m, m.Personal).request(http.MethodPost, t.webhook), &sent); err != nil {
		return "", err
	}
	t.record(sent.ID, m.Nonce, handle{path: t.webhook + "/messages/" + sent.ID, ephemeral: m.Personal})
	return sent.ID, nil
}

func (b *Bot) resolve(ctx context.Context, t *token, to bridge.Address, m bridge.Message) (string, error) {
	var sent message
	if err := b.api.do(ctx, render(to, m).request(http.MethodPatch, t.original()), &sent); err != nil {
		return "", err
	}
	t.record(sent.ID, m.Nonce, handle{path: t.original(), ephemeral: t.ephemeral})
	return sent.ID, nil
}

// Edit replaces a message's text and buttons. For a personal edit of a
// message that others see, it returns bridge.ErrGone.
func (b *Bot) Edit(ctx context.Context, to bridge.Address, id string, m bridge.Message) error {
	return b.change(ctx, to, id, render(to, m).request(http.MethodPatch, ""), mustHide(to, m))
}

// Delete removes a message.
func (b *Bot) Delete(ctx context.Context, to bridge.Address, id string) error {
	return b.change(ctx, to, id, request{method: http.MethodDelete}, false)
}

// change edits or deletes a message. It uses an interaction's token if one reaches
// that message, since an ephemeral message cannot be changed in any other way.
func (b *Bot) change(ctx context.Context, to bridge.Address, id string, r request, onlyEphemeral bool) error {
	if t, h := b.tokens.reaching(to.Chat, id); (h.ephemeral || !onlyEphemeral) && t.usable(ctx) {
		r.path = h.path
		if err := b.api.do(ctx, r, nil); !t.spentBy(err) {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if onlyEphemeral {
		return bridge.ErrGone
	}
	r.path = "/channels/" + to.Chat + "/messages/" + id
	err := b.api.do(ctx, r, nil)
	if hasCode(err, discordgo.ErrCodeUnknownChannel, discordgo.ErrCodeMissingAccess,
		discordgo.ErrCodeCannotEditFromAnotherUser, discordgo.ErrCodePerformedOperationOnArchivedThread) {
		return fmt.Errorf("%w: %s", bridge.ErrGone, err.Error())
	}
	return err
}

// Typing shows the bot as typing for ten seconds, or until it posts.
func (b *Bot) Typing(ctx context.Context, to bridge.Address) error {
	return b.api.do(ctx, request{method: http.MethodPost, path: "/channels/" + to.Chat + "/typing"}, nil)
}

// Acknowledge shows note to the user who tapped. The tap itself was acknowledged when it arrived.
func (b *Bot) Acknowledge(ctx context.Context, tap bridge.Event, note string) error {
	if note == "" {
		return nil
	}
	t := b.tokens.find(tap.At.Chat, tap.ID)
	if !t.usable(ctx) {
		return errNoToken
	}
	hidden := renderNew(tap.At, bridge.Message{Text: markup.Escape(note)}, true)
	return b.api.doWithRetries(ctx, hidden.request(http.MethodPost, t.webhook), nil)
}
