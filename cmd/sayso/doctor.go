package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools/skills"
)

// checkTime limits one check against a service.
const checkTime = 30 * time.Second

// A checker is a platform that can try its settings.
type checker interface {
	Check(ctx context.Context) (name string, warnings []string, err error)
}

// A report prints findings, and remembers whether one was a fault.
type report struct {
	out    io.Writer
	faulty bool
}

func (r *report) line(mark, topic, text string) {
	fmt.Fprintf(r.out, "%s %s: %s\n", mark, topic, strings.ReplaceAll(text, "\n", "\n    "))
}

func (r *report) warn(topic, text string) { r.line("!", topic, text) }

// check prints err, or else fine, and reports whether all was well.
func (r *report) check(topic string, err error, fine string) bool {
	if err != nil {
		r.faulty = true
		r.line("✗", topic, err.Error())
		return false
	}
	r.line("✓", topic, fine)
	return true
}

func (r *report) platform(ctx context.Context, topic string, platform checker) bool {
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	name, warnings, err := platform.Check(ctx)
	ok := r.check(topic, err, "connected as "+name)
	for _, warning := range warnings {
		r.warn(topic, warning)
	}
	return ok
}

func (r *report) model(ctx context.Context, a *app, setting, name string) bool {
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	if err := a.models.Probe(ctx, name); err != nil {
		return r.check(setting, err, "")
	}
	_, info, err := a.models.Open(ctx, name)
	ok := r.check(setting, err, fmt.Sprintf("%s answers, with a window of %s tokens", name, clip.Count(info.Window)))
	if ok && !info.Tools && setting != "SAYSO_HELPER_MODEL" {
		r.warn(setting, "this model cannot use tools, so it can only talk")
	}
	if ok && info.Price == nil && a.DailyCap != nil {
		r.warn(setting, "this model has no known price, so SAYSO_DAILY_COST_CAP_USD does not limit it")
	}
	return ok
}

// transcriber sends half a second of silence, since no listing says that a model transcribes.
func (r *report) transcriber(ctx context.Context, a *app) {
	// That of a WAV file with 16,000 bytes of 16-bit mono at 16 kHz.
	const header = "RIFF\xa4\x3e\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x80\x3e\x00\x00\x00\x7d\x00\x00\x02\x00\x10\x00data\x80\x3e\x00\x00"
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	_, err := a.models.Transcribe(ctx, a.TranscribeModel, "silence.wav", append([]byte(header), make([]byte, 16000)...))
	r.check("SAYSO_TRANSCRIBE_MODEL", err, a.TranscribeModel+" transcribes")
}

func (p process) doctor(ctx context.Context) error {
	a, err := p.load(noLog)
	r := &report{out: &logSink{out: p.stdout, secrets: a.logs.secrets}}
	r.check("Settings", errors.Join(err, a.checkModels(ctx)), "all are valid")

	if stop, err := a.open(ctx, ""); err != nil {
		r.check("SAYSO_DATA_DIR", err, "")
		defer background(ctx, a.models.Run)() // the models' checks still need the catalog
	} else {
		defer stop()
		if a.volatile {
			r.warn("SAYSO_DATA_DIR", "read-only, so a restart loses conversations, cards and reminders")
		} else {
			r.check("SAYSO_DATA_DIR", a.store.Probe(), a.DataDir)
		}
		if _, err := a.agent(nil); err != nil {
			r.check("Tools", err, "")
		}
	}
	if a.Workspace != "" {
		r.check("SAYSO_WORKSPACE", os.MkdirAll(a.Workspace, 0o700), a.Workspace)
	}
	a.checkPlatforms(ctx, r)
	settings := append([]string{"SAYSO_MODEL", "SAYSO_HELPER_MODEL"}, slices.Repeat([]string{"SAYSO_FALLBACK_MODELS"}, len(a.FallbackModels))...)
	for i, name := range append([]string{a.Model, a.HelperModel}, a.FallbackModels...) {
		if a.models.Check(name) == nil {
			r.model(ctx, a, settings[i], name)
		}
	}
	if a.models.Check(a.TranscribeModel) == nil {
		r.transcriber(ctx, a)
	}
	if err := a.shell.Confinement(); err != nil {
		r.warn("SAYSO_SANDBOX", "commands are not confined, so each one asks: "+err.Error())
	} else {
		r.check("SAYSO_SANDBOX", nil, "the kernel confines commands")
	}
	for _, problem := range skills.Open(a.SkillsDir, a.log).Problems() {
		r.warn("SAYSO_SKILLS_DIR", problem.Error())
	}
	if cmp.Or(a.BraveKey, a.TavilyKey, a.SearxngURL) == "" {
		r.warn("Web search", "off; set BRAVE_API_KEY, TAVILY_API_KEY or SEARXNG_URL")
	}
	if r.faulty {
		return errReported
	}
	return nil
}

func (a *app) checkPlatforms(ctx context.Context, r *report) {
	if a.Telegram.Token != "" {
		r.platform(ctx, "Telegram", a.telegram(a.Telegram.Token))
	}
	if a.Discord.Token != "" {
		r.platform(ctx, "Discord", a.discord(a.Discord.Token))
	}
	if a.Telegram.Token+a.Discord.Token == "" {
		r.warn("Platforms", "none; sayso serve needs TELEGRAM_BOT_TOKEN or DISCORD_BOT_TOKEN")
	}
}
