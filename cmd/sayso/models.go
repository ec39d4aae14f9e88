package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/directory"
)

// modelParts is how the app reaches models.
type modelParts struct {
	models *directory.Directory
}

// loadModels sets models even when it returns an error.
func (a *app) loadModels() (err error) {
	a.models, err = directory.New(directory.Config{Getenv: a.Getenv, Client: a.client, Log: a.log,
		CatalogURL: a.CatalogURL, Offline: a.Offline, SnapshotDir: a.DataDir, ReadOnly: a.ReadOnlyFS, ProvidersFile: a.ProvidersConfig})
	return err
}

// checkModels names each model setting that cannot work. With no model set, it picks one.
func (a *app) checkModels(ctx context.Context) (err error) {
	if a.Untrusted != nil {
		return nil
	}
	check := func(setting string, names ...string) {
		for _, name := range names {
			if fault := a.models.Check(name); name != "" && fault != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", setting, fault))
			}
		}
	}
	if a.Model == "" {
		a.Model, err = a.models.Default(ctx)
	}
	check("SAYSO_MODEL", a.Model)
	check("SAYSO_HELPER_MODEL", a.HelperModel)
	check("SAYSO_FALLBACK_MODELS", a.FallbackModels...)
	check("SAYSO_TRANSCRIBE_MODEL", a.TranscribeModel)
	return err
}

// reportModels tries each configured model, for sayso doctor.
func (a *app) reportModels(ctx context.Context, r *report) {
	settings := append([]string{"SAYSO_MODEL", "SAYSO_HELPER_MODEL"}, slices.Repeat([]string{"SAYSO_FALLBACK_MODELS"}, len(a.FallbackModels))...)
	for i, name := range append([]string{a.Model, a.HelperModel}, a.FallbackModels...) {
		if a.models.Check(name) == nil {
			r.model(ctx, a, settings[i], name)
		}
	}
	if a.models.Check(a.TranscribeModel) == nil {
		r.transcriber(ctx, a)
	}
}

func (r *report) model(ctx context.Context, a *app, setting, name string) bool {
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	if err := a.models.Probe(ctx, name); err != nil {
		return r.check(setting, err, "")
	}
	_, info, err := a.models.Open(ctx, name)
	ok := r.check(setting, err, fmt.Sprintf("%s answers, with a window of %s tokens", name, human.Count(info.Window)))
	if ok && !info.Tools && setting != "SAYSO_HELPER_MODEL" {
		r.warn(setting, "this model cannot use tools, so it can only talk")
	}
	if cautious := providers.CautiousPrice(); ok && info.Unpriced {
		r.warn(setting, fmt.Sprintf("this model has no known price, so the cap and allowances count %s in and %s out "+
			"for a million tokens", human.Dollars(cautious.Input), human.Dollars(cautious.Output)))
	}
	return ok
}

// transcriber sends half a second of silence, since no listing says that a model transcribes.
func (r *report) transcriber(ctx context.Context, a *app) {
	// That of a WAV file with 16,000 bytes of 16-bit mono at 16 kHz.
	const header = "RIFF\xa4\x3e\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x80\x3e\x00\x00\x00\x7d\x00\x00\x02\x00\x10\x00data\x80\x3e\x00\x00"
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	silence := bytes.NewReader(append([]byte(header), make([]byte, 16000)...))
	_, err := a.models.Transcribe(ctx, a.TranscribeModel, "silence.wav", silence, silence.Size())
	r.check("SAYSO_TRANSCRIBE_MODEL", err, a.TranscribeModel+" transcribes")
}
