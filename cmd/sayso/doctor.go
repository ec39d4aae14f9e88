package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/sayso/sayso/cmd/sayso/settings"
)

// checkTime limits one check against a service.
const checkTime = 30 * time.Second

// A report prints findings, and remembers whether one was a fault.
type report struct {
	out    *logSink
	faulty bool
}

func (r *report) line(mark, topic, text string) {
	fmt.Fprintf(r.out, "%s %s: %s\n", mark, topic, strings.ReplaceAll(r.out.secrets.Hide(text), "\n", "\n    "))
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

// files says where the settings came from.
func (r *report) files(s settings.Settings) {
	r.check("Settings files", nil, cmp.Or(strings.Join(s.Files, ", "), "none, so only the environment counts"))
}

func (p process) doctor(ctx context.Context) error {
	a, err := p.load(noLog)
	r := &report{out: a.logs.to(p.stdout)}
	if a.Untrusted != nil {
		r.check("Settings files", err, "")
		return errReported
	}
	r.files(a.Settings)
	r.check("Settings", errors.Join(err, a.checkModels(ctx)), "all are valid")

	if stop, err := a.open(ctx, ""); err != nil {
		r.check("SAYSO_DATA_DIR", err, "")
		defer background(ctx, a.models.Run)() // the models' checks still need the catalog
	} else {
		defer stop()
		if a.volatile {
			r.warn("SAYSO_DATA_DIR", "read-only, so a restart loses conversations, cards and reminders")
		} else {
			r.check("SAYSO_DATA_DIR", cmp.Or(a.store.Verify(), a.store.Probe()), a.DataDir)
		}
		a.reportAgent(r)
	}
	if a.Workspace != "" {
		r.check("SAYSO_WORKSPACE", os.MkdirAll(a.Workspace, 0o700), a.Workspace)
	}
	a.checkPlatforms(ctx, r)
	a.reportModels(ctx, r)
	a.reportCommands(r)
	a.reportConnections(r)
	a.reportToolbox(r)
	if r.faulty {
		return errReported
	}
	return nil
}
