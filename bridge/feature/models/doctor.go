package models

import (
	"bytes"
	"context"
	"fmt"

	"github.com/sayso/sayso/internal/doctor"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/providers"
)

// Doctor tries each model that is set. Settle has named those that cannot work.
func (c *Choice) Doctor(ctx context.Context, r *doctor.Report) {
	try := func(setting string, names ...string) {
		for _, name := range names {
			if c.Directory.Check(name) == nil {
				c.Try(ctx, r, setting, name)
			}
		}
	}
	try("SAYSO_MODEL", c.Model)
	try("SAYSO_HELPER_MODEL", c.Helper)
	try("SAYSO_FALLBACK_MODELS", c.Fallbacks...)
	if c.Directory.Check(c.Transcribe) == nil {
		c.tryTranscriber(ctx, r)
	}
}

// Try reports whether a model answers, under the name of the setting that it is for.
func (c *Choice) Try(ctx context.Context, r *doctor.Report, setting, name string) bool {
	ctx, cancel := context.WithTimeout(ctx, doctor.CheckTime)
	defer cancel()
	if err := c.Directory.Probe(ctx, name); err != nil {
		return r.Check(setting, err, "")
	}
	_, info, err := c.Directory.Open(ctx, name)
	ok := r.Check(setting, err, fmt.Sprintf("%s answers, with a window of %s tokens", name, human.Count(info.Window)))
	if ok && !info.Tools && setting != "SAYSO_HELPER_MODEL" {
		r.Warn(setting, "this model cannot use tools, so it can only talk")
	}
	if cautious := providers.CautiousPrice(); ok && info.Unpriced {
		r.Warn(setting, fmt.Sprintf("this model has no known price, so the cap and allowances count %s in and %s out "+
			"for a million tokens", human.Dollars(cautious.Input), human.Dollars(cautious.Output)))
	}
	return ok
}

// tryTranscriber sends half a second of silence, since no listing says that a model transcribes.
func (c *Choice) tryTranscriber(ctx context.Context, r *doctor.Report) {
	// This is the header of a WAV file with 16,000 bytes of 16-bit mono at 16 kHz.
	const header = "RIFF\xa4\x3e\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00" +
		"\x80\x3e\x00\x00\x00\x7d\x00\x00\x02\x00\x10\x00data\x80\x3e\x00\x00"
	ctx, cancel := context.WithTimeout(ctx, doctor.CheckTime)
	defer cancel()
	silence := bytes.NewReader(append([]byte(header), make([]byte, 16000)...))
	_, err := c.Directory.Transcribe(ctx, c.Transcribe, "silence.wav", silence, silence.Size())
	r.Check("SAYSO_TRANSCRIBE_MODEL", err, c.Transcribe+" transcribes")
}
