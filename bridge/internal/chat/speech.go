package chat

import (
	"bytes"
	"context"
	"io"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/providers"
)

// speechPrice is what a megabyte counts as at a hosted transcriber, in US dollars.
// That is about eight minutes of a voice note, at 0.6 cents for each.
const speechPrice = 0.05

// Speech turns recordings into text.
type Speech interface {
	// Transcriber picks the model that is named, or else that of the chat's own provider.
	Transcriber(ctx context.Context, named, chatModel string) (providers.Info, error)
	Transcribe(ctx context.Context, model, filename string, audio io.Reader, size int64) (string, error)
}

// transcribe turns a recording into text, at its sender's cost. The size is 0 if it is not known.
func (r messageReader) transcribe(ctx context.Context, name string, audio io.Reader, size int64) (string, error) {
	cfg := r.loop.cfg
	job := assignmentFor(cfg, r.chat, &r.run)
	settings, err := settingsFor(cfg, r.chat, r.run)
	if err != nil {
		return "", err
	}
	chatModel, err := cfg.Agent.ModelOf(job, settings)
	if err != nil {
		return "", err
	}
	model, err := cfg.Speech.Transcriber(ctx, cfg.Defaults.Transcriber, chatModel)
	if err != nil {
		return "", err
	}
	if size == 0 {
		data, err := io.ReadAll(audio)
		if err != nil {
			return "", err
		}
		audio, size = bytes.NewReader(data), int64(len(data))
	}
	if model.Unpriced {
		usd := speechPrice * float64(size) / (1 << 20)
		if err := cfg.Agent.Charge(ctx, job, model.Name, agent.ForSpeech, usd); err != nil {
			return "", err
		}
	}
	return cfg.Speech.Transcribe(ctx, model.Name, name, audio, size)
}
