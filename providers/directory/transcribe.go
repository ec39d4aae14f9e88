package directory

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
	"github.com/sayso/sayso/providers/internal/wire"
	"github.com/sayso/sayso/providers/openai"
)

const largestAudio = 25 << 20 // OpenAI's limit, and Groq's

// Transcriber picks the model for a chat's recordings: the one that is named, or else that of the chat's own
// provider. No other provider gets them, whatever keys are set. Of the Info, only Name and Unpriced are filled in.
func (d *Directory) Transcriber(ctx context.Context, named, chatModel string) (providers.Info, error) {
	at, _, err := d.find(cmp.Or(named, chatModel))
	switch {
	case err != nil:
		return providers.Info{}, err
	case named == "" && at.Transcriber == "":
		return providers.Info{}, fmt.Errorf("this chat's provider, %s, has no model for speech that I know of, "+
			"and I send recordings to no other unasked. Type it instead. Whoever runs me can set "+
			"SAYSO_TRANSCRIBE_MODEL, such as groq/whisper-large-v3-turbo", at.Name)
	case named == "":
		named = transcriber(ctx, at)
	}
	return providers.Info{Name: named, Unpriced: at.charges(guess(named))}, nil
}

// Transcribe turns a recording of size bytes into text, in one attempt that only ctx limits. It is sent as it is read.
func (d *Directory) Transcribe(
	ctx context.Context, model, filename string, audio io.Reader, size int64,
) (string, error) {
	at, id, err := d.find(model)
	switch {
	case err != nil:
		return "", fmt.Errorf("SAYSO_TRANSCRIBE_MODEL: %w", err)
	case at.Protocol == table.Messages:
		return "", fmt.Errorf("%s does not transcribe speech: change SAYSO_TRANSCRIBE_MODEL", at.Name)
	case size <= 0 || size > largestAudio:
		return "", fmt.Errorf("the recording has %s; it must not be empty or over %s",
			human.Size(size), human.Size(largestAudio))
	}
	e := *locate(ctx, at)
	if e.Protocol == table.OllamaChat {
		e.URL += "/v1"
	}
	text, err := openai.Transcribe(ctx, &e, id, "audio"+audioExtension(filename), audio, size)
	if err != nil && ctx.Err() != nil {
		return "", ctx.Err()
	}
	return strings.TrimSpace(text), err
}

// transcriber is the provider's usual model, unless a server at another address lists only another.
func transcriber(ctx context.Context, at *site) string {
	name := at.Name + "/" + at.Transcriber
	if !at.Moved {
		return name
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTime)
	defer cancel()
	listed, _ := list(ctx, &at.Endpoint) // without a listing, the usual model is the best guess
	i := slices.IndexFunc(listed, func(s wire.Spec) bool { return s.Is("whisper", "transcribe") })
	if i >= 0 && !slices.ContainsFunc(listed, named(name)) {
		return listed[i].Name
	}
	return name
}

// audioExtension is all that a server needs of the name. Voice notes are Ogg, under names that not all servers know.
func audioExtension(filename string) string {
	extension := strings.ToLower(path.Ext(filename))
	if extension == "" || extension == ".oga" || extension == ".opus" {
		return ".ogg"
	}
	return extension
}
