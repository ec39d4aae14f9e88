package discord

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/sayso/sayso/bridge"
)

// pasteName is what Discord's client calls a paste that is too long for a message.
const pasteName = "message.txt"

// files lists m's attachments. Their URLs expire, so a Ref names the message
// to ask again: holder, which is m unless m was forwarded. A paste is
// inlined only if it is the sender's own, since it then counts as their words.
func (m message) files(holder message, own bool) []bridge.Attachment {
	var files []bridge.Attachment
	for _, a := range m.Attachments {
		ref := holder.Channel + "/" + holder.ID + "/" + a.ID
		f := bridge.Attachment{Kind: bridge.Document, Ref: ref, Name: a.Name,
			Size: a.Size}
		switch kind, _, _ := strings.Cut(a.Type, ";"); {
		case m.Flags&discordgo.MessageFlagsIsVoiceMessage != 0:
			f.Kind = bridge.Voice
			if path.Ext(f.Name) == "" {
				f.Name += ".ogg"
			}
		case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind):
			f.Kind, f.Name = bridge.Photo, withExtension(a.Name, "."+strings.TrimPrefix(kind, "image/"))
		case own && a.Name == pasteName:
			f.Kind = bridge.Paste
		}
		files = append(files, f)
	}
	return files
}

func withExtension(name, want string) string {
	has := path.Ext(name)
	if strings.EqualFold(has, want) || want == ".jpeg" && strings.EqualFold(has, ".jpg") {
		return name
	}
	return strings.TrimSuffix(name, has) + want
}

// Download opens an attachment, at an address freshly signed by Discord.
func (b *Bot) Download(ctx context.Context, ref string) (io.ReadCloser, error) {
	ids := strings.Split(ref, "/")
	if len(ids) != 3 || slices.ContainsFunc(ids, func(id string) bool { return parseSnowflake(id) == 0 }) {
		return nil, fmt.Errorf("%w: %q names no Discord attachment", bridge.ErrRefused, ref)
	}
	var m message
	get := request{method: http.MethodGet, path: "/channels/" + ids[0] + "/messages/" + ids[1]}
	if err := b.api.doWithRetries(ctx, get, &m); err != nil {
		return nil, err
	}
	files := m.shown().Attachments
	i := slices.IndexFunc(files, func(a attachment) bool { return a.ID == ids[2] })
	if i < 0 {
		return nil, fmt.Errorf("its file was removed: %w", bridge.ErrGone)
	}
	return b.fetch(ctx, files[i].URL)
}

// fetch does not use the API's client, because the file servers must not get the token.
func (b *Bot) fetch(ctx context.Context, address string) (io.ReadCloser, error) {
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, classify(err)
	}
	resp, err := b.cfg.Client.Do(r)
	if err != nil {
		return nil, classify(err)
	}
	if resp.StatusCode != http.StatusOK {
		_ = resp.Body.Close()
		return nil, &apiError{status: resp.StatusCode, message: "the file cannot be downloaded"}
	}
	return resp.Body, nil
}
